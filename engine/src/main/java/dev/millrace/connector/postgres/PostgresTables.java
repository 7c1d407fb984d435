package dev.millrace.connector.postgres;

import dev.millrace.api.Definitions;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.api.TableSurvey;
import dev.millrace.api.Tables;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A database's tables for pickers and previews. Each call connects anew. Writing is left to the database's own clients. */
public record PostgresTables(String address, String password, Supplier<Definitions> definitions) implements Tables {
    /** Needs no definitions, so it serves while they are being edited. */
    public static TableSchema schemaOf(String address, String password, TableEntry table) {
        try (PostgresSurvey survey = PostgresSurvey.open(address, password)) {
            return Objects.requireNonNull(survey.table(table).schema());
        }
    }

    @Override
    public TableReader reader(String table) {
        TableEntry entry = entry(table);
        TableSchema schema = schemaOf(address, password, entry);
        return new TableReader() {
            @Override
            public TableSchema schema() {
                return schema;
            }

            @Override
            public long recordCount() {
                return surveying(survey -> survey.count(entry));
            }

            // A row's number is its place in the order of the key.
            @Override
            public List<Entry> read(long firstNumber, int count) {
                List<Row> rows = surveying(survey -> survey.rows(entry, Math.max(0, firstNumber - 1), count));
                return IntStream.range(0, rows.size())
                        .mapToObj(i -> new Entry(firstNumber + i, false, rows.get(i)))
                        .toList();
            }
        };
    }

    @Override
    public TableSurvey survey(String table) {
        return surveying(survey -> survey.table(entry(table)));
    }

    @Override
    public TableSession session() {
        throw Code.NOT_SUPPORTED.exception(
                "Millrace does not write to a source that is a PostgreSQL database.",
                "Use psql or another of its clients.");
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return address;
    }

    private TableEntry entry(String table) {
        return definitions
                .get()
                .table(table)
                .orElseThrow(() -> Code.NO_SUCH_TABLE.exception(
                        "The dictionary has no table %s.".formatted(table),
                        "Run mirror again to list the database's new tables."));
    }

    private <T> T surveying(Function<PostgresSurvey, T> work) {
        try (PostgresSurvey survey = PostgresSurvey.open(address, password)) {
            return work.apply(survey);
        }
    }
}
