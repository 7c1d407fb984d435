package dev.millrace.change;

import java.time.Instant;

/**
 * The end of a transaction in the queue.
 *
 * @param hash a running hash of the queue up to here, by which a checkpoint proves that it belongs to this history
 * @param origin where the change was first made, or empty for this source
 * @param sourcePosition the source's own bookmark after this transaction, in a form that only the source reads
 * @param changeCount how many changes the queue has ever held, up to and including this transaction
 */
public record Commit(long lsn, long hash, Instant time, String origin, String sourcePosition, long changeCount) {}
