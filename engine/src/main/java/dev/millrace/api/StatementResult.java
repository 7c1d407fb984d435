package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one statement gave.
 *
 * @param line where it starts in the script, from 1
 * @param columns empty if it returns no rows
 * @param rows values as the Java types of {@link ColumnType}
 * @param summary such as "3 rows updated"
 * @param problem why it failed
 */
public record StatementResult(
        int line,
        List<String> columns,
        List<List<@Nullable Object>> rows,
        String summary,
        @Nullable Problem problem) {}
