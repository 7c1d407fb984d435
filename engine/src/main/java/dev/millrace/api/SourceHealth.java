package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How capture is doing.
 *
 * @param checkedAt when every published table was last looked at, or null if never
 * @param failures how often a write through the table API could not be queued, and was left to the sweep
 */
public record SourceHealth(@Nullable Instant checkedAt, long failures, List<Trouble> troubles) {
    /** A problem that holds up one table or, where {@code table} is empty, the whole source. */
    public record Trouble(String table, Problem problem) {}
}
