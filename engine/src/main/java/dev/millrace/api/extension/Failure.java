package dev.millrace.api.extension;

import dev.millrace.change.Change;
import dev.millrace.change.Problem;
import org.jspecify.annotations.Nullable;

/**
 * An operation that failed. Its transaction has been rolled back.
 *
 * @param lsn of the change at fault, or 0 if no one change is
 * @param change that change as its article sends it; null if there is none, or its values cannot be read
 * @param skippable whether skip leaves the change out; otherwise skip means proceed
 */
public record Failure(Problem problem, long lsn, @Nullable Change change, boolean skippable) {}
