package dev.millrace.flashback.rewind;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.flashback.Past;
import dev.millrace.queue.CommitCodec;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.spi.inventory.TableDetails;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Rebuilt tables as a source that stands still at LSN 0, so that they are loaded like any others. */
public final class RebuiltSource implements Source {
    private final Past past;
    private final Map<String, TableRebuild> tables;
    private @Nullable SourceSchema declared;
    private @Nullable Problem undeclared;

    RebuiltSource(Past past, Map<String, TableRebuild> tables) {
        this.past = past;
        this.tables = tables;
    }

    public long rows(String table) {
        return named(table).rows().rows();
    }

    /** Why a target that asked for the source's indexes got none. */
    public Optional<Problem> undeclared() {
        return Optional.ofNullable(undeclared);
    }

    @Override
    public Optional<TableSchema> schema(String table) {
        return Optional.ofNullable(tables.get(table)).map(TableRebuild::schema);
    }

    @Override
    public Chunk read(String table, String cursor) {
        return named(table).rows().read(named(table).schema(), cursor);
    }

    @Override
    public void readWhole(String table, Consumer<Snapshot> work) {
        work.accept(new Snapshot() {
            @Override
            public TableSchema schema() {
                return named(table).schema();
            }

            @Override
            public long lsn() {
                return 0;
            }

            @Override
            public void scan(Consumer<Chunk> chunks) {
                for (String cursor = ""; cursor != null; ) {
                    Chunk chunk = read(table, cursor);
                    chunks.accept(new Chunk(chunk.schema(), 0, chunk.rows(), null, chunk.done(), chunk.total()));
                    cursor = chunk.next();
                }
            }
        });
    }

    @Override
    public Chunk find(String table, List<Row> keys) {
        Set<RowKey> wanted = keys.stream().map(RowKey::of).collect(Collectors.toSet());
        List<Row> found = new ArrayList<>();
        if (!wanted.isEmpty()) {
            readWhole(
                    table,
                    snapshot -> snapshot.scan(chunk -> chunk.rows().stream()
                            .filter(row -> wanted.contains(RowKey.of(row)))
                            .forEach(found::add)));
        }
        return new Chunk(named(table).schema(), 0, found, null, 0, rows(table));
    }

    /** The latest known indexes and relations of these tables. */
    @Override
    public SourceSchema declaredSchema() {
        if (declared == null) {
            SourceSchema today = declaredToday();
            declared = new SourceSchema(
                    past.declarations().over(today.tables()).stream()
                            .filter(table -> tables.containsKey(table.table()))
                            .map(this::asThen)
                            .toList(),
                    today.relations().stream()
                            .filter(relation ->
                                    tables.containsKey(relation.child()) && tables.containsKey(relation.parent()))
                            .toList(),
                    List.of(),
                    List.of());
            if (declared.tables().size() == tables.size()) {
                undeclared = null;
            }
        }
        return declared;
    }

    private SourceSchema declaredToday() {
        try {
            return past.context().source().declaredSchema();
        } catch (ProblemException lost) {
            undeclared = lost.problem();
            return SourceSchema.EMPTY;
        }
    }

    @Override
    public List<String> tableNames() {
        return List.copyOf(tables.keySet());
    }

    @Override
    public boolean repeats(String table, String cursor) {
        return false;
    }

    @Override
    public SourceHealth health() {
        return new SourceHealth(null, 0, List.of());
    }

    @Override
    public void publish(List<Published> published) {}

    @Override
    public boolean capture(boolean thorough) {
        return false;
    }

    @Override
    public Commit mark() {
        return CommitCodec.NONE;
    }

    @Override
    public void approve(String table) {}

    @Override
    public OptionalLong backlogAfter(long replqLsn) {
        return OptionalLong.empty();
    }

    @Override
    public long replqLsn(Commit commit) {
        return 0;
    }

    @Override
    public void close() {}

    /** With the columns' names of the moment, and without the indexes on columns that came later. */
    private TableDetails asThen(TableDetails today) {
        TableRebuild table = named(today.table());
        List<TableDetails.Index> indexes = new ArrayList<>();
        for (TableDetails.Index index : today.indexes()) {
            List<TableDetails.IndexColumn> columns = index.columns().stream()
                    .flatMap(column -> table.nameThen(column.column()).stream()
                            .map(name -> new TableDetails.IndexColumn(name, column.descending(), column.ignoresCase())))
                    .toList();
            if (columns.size() == index.columns().size()) {
                indexes.add(new TableDetails.Index(index.name(), columns, index.unique()));
            }
        }
        // A column may have become NOT NULL since, which the old rows must not be refused for.
        List<TableDetails.ColumnDetails> columns = today.columns().stream()
                .flatMap(column -> table.nameThen(column.column()).stream()
                        .map(name ->
                                new TableDetails.ColumnDetails(name, column.comment(), false, column.defaultValue())))
                .toList();
        return new TableDetails(today.table(), today.comment(), columns, indexes);
    }

    private TableRebuild named(String table) {
        return Objects.requireNonNull(tables.get(table));
    }
}
