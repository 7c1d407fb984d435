package dev.millrace.api.extension;

import dev.millrace.change.Change;
import dev.millrace.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * A change that does not find the target's row as the source had it.
 *
 * @param incoming an insert, update or delete, under the target's names
 * @param existing the target's row, with the same columns; null if it has none
 */
public record Conflict(Change incoming, @Nullable Row existing) {}
