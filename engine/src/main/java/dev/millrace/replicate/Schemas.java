package dev.millrace.replicate;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import java.util.List;

/** Asks the source for a table's shape where nothing can be done without it. */
final class Schemas {
    private Schemas() {}

    static TableSchema require(Source source, Route route) {
        String table = route.article().table();
        return source.schema(table)
                .orElseThrow(() -> new ProblemException(source.health()
                        .troubleWith(List.of(table))
                        .orElse(Code.TABLE_UNAVAILABLE.problem(
                                "Table %s has not been captured yet.".formatted(table), "Process the queues first."))));
    }
}
