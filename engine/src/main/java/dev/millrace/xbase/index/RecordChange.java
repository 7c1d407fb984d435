package dev.millrace.xbase.index;

import org.jspecify.annotations.Nullable;

/**
 * A record as it lies in the table file before and after a write. The memos of both must be readable.
 *
 * @param before null for a record that is appended
 */
@SuppressWarnings("ArrayRecordComponent")
public record RecordChange(long number, byte @Nullable [] before, byte[] after) {}
