package dev.millrace.api;

import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a first look at a table finds.
 *
 * @param file the empty path for a table in a database
 * @param schema null if the file cannot be read, or was not because an earlier run of a mirror had set it up
 * @param key the proposed identity columns, or empty if none was found
 * @param keyReason where the key comes from, such as "index tag ID"
 * @param needsEncoding whether it holds bytes above 127 while nothing states its code page
 * @param problem why it cannot be copied as it is
 * @param rowsEstimated whether {@code rows} is only a server's estimate
 */
public record TableSurvey(
        String name,
        Path file,
        @Nullable TableSchema schema,
        long rows,
        List<String> key,
        String keyReason,
        boolean needsEncoding,
        @Nullable Problem problem,
        boolean rowsEstimated) {
    public TableSurvey(
            String name,
            Path file,
            @Nullable TableSchema schema,
            long rows,
            List<String> key,
            String keyReason,
            boolean needsEncoding,
            @Nullable Problem problem) {
        this(name, file, schema, rows, key, keyReason, needsEncoding, problem, false);
    }

    public TableSurvey withRows(long count, boolean estimated) {
        return new TableSurvey(name, file, schema, count, key, keyReason, needsEncoding, problem, estimated);
    }

    public TableSurvey withName(String other) {
        return new TableSurvey(other, file, schema, rows, key, keyReason, needsEncoding, problem, rowsEstimated);
    }

    public TableSurvey withKey(List<String> columns, String reason) {
        return new TableSurvey(name, file, schema, rows, columns, reason, needsEncoding, problem, rowsEstimated);
    }

    public TableSurvey withProblem(@Nullable Problem other) {
        return new TableSurvey(name, file, schema, rows, key, keyReason, needsEncoding, other, rowsEstimated);
    }
}
