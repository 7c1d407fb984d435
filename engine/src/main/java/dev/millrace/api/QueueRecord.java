package dev.millrace.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One line of the queue viewer.
 *
 * @param type {@code INSERT}, {@code UPDATE}, {@code DELETE}, {@code TX_BEGIN}, {@code TX_COMMIT}, {@code TX_ABORT} or one of ours
 * @param time null in OpenADS's queue, which keeps none
 * @param beyondDamage whether it lies behind a bad record, so that it is not applied though it is intact
 */
public record QueueRecord(
        long position,
        long lsn,
        String type,
        long tx,
        String table,
        String key,
        int bytes,
        @Nullable Instant time,
        boolean crcOk,
        boolean beyondDamage) {}
