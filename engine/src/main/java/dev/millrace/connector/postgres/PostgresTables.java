package dev.millrace.connector.postgres;

import dev.millrace.api.Definitions;
import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.api.TableSurvey;
import dev.millrace.api.Tables;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.postgres.connection.SourceAddress;
import dev.millrace.connector.postgres.connection.SourceConnection;
import dev.millrace.spi.BrowsableTable;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A database's tables for pickers and previews. Each call connects anew. Writing is left to the database's own clients. */
public record PostgresTables(Supplier<TargetAddress> login, Supplier<Definitions> definitions) implements Tables {
    private static final String INDEXES = """
            SELECT c.relname AS name,
                   (SELECT string_agg(pg_get_indexdef(i.indexrelid, n, true), ', ' ORDER BY n)
                    FROM generate_series(1, i.indnkeyatts) n) AS key,
                   coalesce(pg_get_expr(i.indpred, i.indrelid, true), '') AS condition,
                   CASE WHEN i.indisprimary THEN 'primary key' WHEN i.indisunique THEN 'unique' ELSE '' END AS kind,
                   '' AS file
            FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
            WHERE i.indrelid = to_regclass(?) ORDER BY i.indisprimary DESC, c.relname""";

    @Override
    public TableReader reader(String table) {
        TableEntry entry = entry(table);
        TableSchema schema = Objects.requireNonNull(survey(table).schema());
        return new BrowsableTable() {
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

            // One query, since each read by number counts the rows before it.
            @Override
            public void readAll(Consumer<Entry> entries) {
                AtomicLong number = new AtomicLong();
                try (PostgresSurvey survey = open()) {
                    survey.scan(entry, schema, row -> entries.accept(new Entry(number.incrementAndGet(), false, row)));
                }
            }

            @Override
            public List<TableBrowser.Index> indexes() {
                try (SourceConnection server = SourceConnection.connect(
                        SourceAddress.parse(login.get().address(), login.get().password()))) {
                    return server.records(TableBrowser.Index.class, INDEXES, entry.path());
                }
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

    private PostgresSurvey open() {
        return PostgresSurvey.open(login.get().address(), login.get().password());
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
        try (PostgresSurvey survey = open()) {
            return work.apply(survey);
        }
    }
}
