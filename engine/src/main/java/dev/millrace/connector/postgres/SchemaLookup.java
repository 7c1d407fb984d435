package dev.millrace.connector.postgres;

import dev.millrace.api.TableEntry;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The schemas that one batch of edits asks for. A batch that asks for many gets them all on one connection. */
final class SchemaLookup implements Function<TableEntry, TableSchema> {
    private static final int ONE_BY_ONE = 4;

    private final TargetAddress source;
    private final Map<String, TableSchema> byPath = new HashMap<>();
    private int asked;

    SchemaLookup(TargetAddress source) {
        this.source = source;
    }

    @Override
    public TableSchema apply(TableEntry table) {
        if (asked++ == ONE_BY_ONE) {
            try (PostgresSurvey survey = open()) {
                survey.tables(_ -> List.of())
                        .forEach(found -> byPath.put(
                                found.entry().path(),
                                Objects.requireNonNull(found.survey().schema())));
            }
        }
        TableSchema known = byPath.get(table.path());
        if (known != null && known.name().equals(table.name())) {
            return known;
        }
        try (PostgresSurvey survey = open()) {
            return Objects.requireNonNull(survey.table(table).schema());
        }
    }

    private PostgresSurvey open() {
        return PostgresSurvey.open(source.address(), source.password());
    }
}
