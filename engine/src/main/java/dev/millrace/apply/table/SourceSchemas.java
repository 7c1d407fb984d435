package dev.millrace.apply.table;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import java.util.List;

/** Asks the source for a table's schema where nothing can be done without it. */
public final class SourceSchemas {
    private SourceSchemas() {}

    public static TableSchema require(Source source, TableRoute route) {
        String table = route.article().table();
        return source.schema(table)
                .orElseThrow(() -> new ProblemException(source.health()
                                .troubleWith(List.of(table))
                                .orElse(Code.TABLE_UNAVAILABLE.problem(
                                        "Table %s has not been captured yet.".formatted(table),
                                        "Process the queues first.")))
                        .inTable(table));
    }
}
