package dev.millrace.connector.jdbc;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Guarantee;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Change;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.jdbc.check.AccessCheck;
import dev.millrace.connector.jdbc.check.RowChecks;
import dev.millrace.connector.jdbc.check.TableInspection;
import dev.millrace.connector.jdbc.ddl.JdbcSchemaTarget;
import dev.millrace.connector.jdbc.ddl.TableBuilder;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.dialect.TableDdl;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlFault;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredTable;
import dev.millrace.connector.jdbc.rows.BulkStatements;
import dev.millrace.connector.jdbc.rows.ChangeWriter;
import dev.millrace.connector.jdbc.rows.CheckpointTable;
import dev.millrace.connector.jdbc.rows.KeylessScan;
import dev.millrace.connector.jdbc.rows.StoredTables;
import dev.millrace.connector.jdbc.rows.TableScan;
import dev.millrace.connector.jdbc.rows.TargetRelations;
import dev.millrace.connector.jdbc.rows.WrittenRows;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.LinkSite;
import dev.millrace.spi.SchemaTarget;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.Relation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A SQL database as a target. Rows and checkpoint commit in one transaction. */
final class JdbcTarget implements TwoWayTarget {
    private final JdbcSession session;
    private final Optional<LinkSite> site;
    private final StoredTables tables;
    private final TargetRelations foreignKeys;
    private final CheckpointTable checkpoints;
    private final BulkStatements bulk;
    private final ChangeWriter writer;
    private final WrittenRows withComputed;
    private final TableBuilder builder;
    private final RowChecks checks;
    private final SchemaTarget schemaObjects;
    private final Map<String, TableSchema> inspected = new LinkedHashMap<>();
    private final int foldFrom;
    private @Nullable Checkpoint expected;
    private boolean hasBegun;

    JdbcTarget(JdbcSession session, String subscriptionId, Optional<LinkSite> site, int foldFrom) {
        this.session = session;
        this.site = site;
        this.foldFrom = foldFrom;
        tables = new StoredTables(session);
        foreignKeys = new TargetRelations(session);
        checkpoints = new CheckpointTable(session, subscriptionId);
        bulk = new BulkStatements(session, tables);
        writer = new ChangeWriter(session, tables, bulk, foreignKeys);
        withComputed = new WrittenRows(tables, bulk, TableBinding::computed);
        checks = new RowChecks(session, tables, bulk, foreignKeys);
        builder = new TableBuilder(session, tables);
        schemaObjects = new JdbcSchemaTarget(session, tables::forget);
    }

    @Override
    public Guarantee guarantee() {
        return Guarantee.EXACTLY_ONCE;
    }

    @Override
    public boolean keepsBytes() {
        return false;
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
        beforeReading();
        if (!session.inTransaction()) {
            tables.forget();
        }
        foreignKeys.forget();
        return checkpoints.read();
    }

    @Override
    public Set<String> disturbedTables() {
        return Set.of();
    }

    @Override
    public Fit inspect(TableSchema table) {
        checks.endTable();
        beforeReading();
        if (!session.inTransaction()) {
            tables.outdate(table.name());
        }
        Optional<StoredTable> stored = describe(table);
        inspected.put(table.name(), table);
        Fit fit = new TableInspection(session, table).of(stored);
        checks.expect(table, stored);
        return fit;
    }

    @Override
    public void checkValues(Row row, BiConsumer<String, Problem> misfit) {
        checks.check(row, misfit);
    }

    @Override
    public void finishChecks() {
        checks.flush();
    }

    @Override
    public List<CheckReport.Finding> obstacles() {
        List<CheckReport.Finding> ofRows = checks.finish();
        tables.forget();
        beforeReading();
        List<CheckReport.Finding> ofTables = new AccessCheck(session, tables, foreignKeys).of(inspected.values());
        return Stream.concat(ofTables.stream(), ofRows.stream()).toList();
    }

    @Override
    public void begin(@Nullable Checkpoint expected) {
        discard();
        // A DBA may change a table at any time. Only the first transaction trusts what the inspection has just read.
        if (session.refresh(true) || hasBegun) {
            tables.forget();
        }
        hasBegun = true;
        checkpoints.prepare(expected);
        session.begin();
        checkpoints.expect(expected);
        this.expected = expected;
    }

    @Override
    public void create(TableSchema table) {
        writer.flush();
        builder.create(new TableDdl(table, session.dialect()));
    }

    @Override
    public void load(List<Row> rows) {
        if (!rows.isEmpty()) {
            requireTransaction();
            writer.flush();
            TableBinding binding = tables.bind(rows.getFirst().schema());
            requireWritable(binding.table());
            if (binding.key().size() > 1) {
                rows.forEach(this::admitKey);
            }
            bulk.insert(tables.bind(binding.schema()), rows);
            if (!binding.computed().isEmpty()) {
                rows.forEach(withComputed::add);
                verifyComputed();
            }
        }
    }

    @Override
    public void finishLoad(TableSchema table) {
        writer.flush();
        builder.finish(table);
    }

    @Override
    public void apply(List<Change> changes) {
        requireTransaction();
        boolean fold = changes.size() >= foldFrom;
        for (Change change : changes) {
            switch (change) {
                case Change.Insert(Row after) -> writer.insert(admitKey(keyed(after)), fold);
                case Change.Update(Row before, Row after) -> writer.update(before, admitKey(keyed(after)), fold);
                case Change.Delete(Row before) -> writer.delete(keyed(before), fold);
                case Change.Truncate(TableSchema table) -> empty(table);
                case Change.Alter(TableSchema before, TableSchema after) -> {
                    flush();
                    builder.alter(before, after);
                }
            }
            noteComputed(change);
        }
        if (withComputed.isFull()) {
            flush();
        }
    }

    @Override
    public void emit(Message message) {
        requireTransaction();
        writer.flush();
        session.dialect().emit(session, message);
    }

    @Override
    public void purge(List<Row> keys) {
        if (!keys.isEmpty()) {
            requireTransaction();
            writer.flush();
            keys.stream()
                    .collect(Collectors.groupingBy(row -> row.schema().name(), LinkedHashMap::new, Collectors.toList()))
                    .values()
                    .forEach(rows -> bulk.delete(
                            tables.require(keyed(rows.getFirst()).schema().name()), rows));
        }
    }

    @Override
    public void flush() {
        writer.flush();
        verifyComputed();
        session.finishWaiting();
    }

    @Override
    public void commit(Checkpoint next) {
        requireTransaction();
        flush();
        checkpoints.move(expected, next);
        session.commit();
    }

    @Override
    public void rollback() {
        tables.forget();
        discard();
    }

    private void discard() {
        checks.abandonTable();
        writer.discard();
        withComputed.clear();
        foreignKeys.forget();
        session.rollback();
    }

    @Override
    public List<Row> find(TableSchema table, List<Row> keys) {
        return find(table, keys, "");
    }

    @Override
    public List<Row> unproven(TableSchema table, List<Row> rows) {
        return canRead(table) ? session.unproven(tables.bind(table), rows) : rows;
    }

    @Override
    public List<Row> hold(TableSchema table, List<Row> keys) {
        requireTransaction();
        return find(table, keys, session.dialect().lockingRead());
    }

    @Override
    public boolean isLinked(TableSchema table) {
        return tables.isLinked(tables.require(table));
    }

    /** As they were when first asked for since the last {@link #begin} or {@link #checkpoint}. */
    @Override
    public List<Relation> relations(TableSchema table) {
        return foreignKeys.of(table.name());
    }

    @Override
    public boolean cascadesWithin(TableSchema table) {
        return isLinked(table) && session.dialect().cascadesWithin(session, tables.require(table));
    }

    @Override
    public TableEntry entryOf(TableSchema table) {
        beforeReading();
        return session.dialect()
                .sourcePath(session, tables.require(table))
                .map(path -> new TableEntry(table.name(), path, ""))
                .orElseThrow(TwoWayTarget::notTwoWay);
    }

    @Override
    public void logOldRows(TableSchema table) {
        requireTransaction();
        StoredTable stored = tables.require(table);
        if (stored.isOurs()) {
            session.dialect().logOldRows(session, stored);
        }
    }

    @Override
    public List<Counter> counters(TableSchema schema) {
        return canRead(schema)
                ? tables.require(schema).columns().stream()
                        .filter(StoredColumn::hasCounter)
                        .map(column -> session.dialect().counter(session, column))
                        .toList()
                : List.of();
    }

    private List<Row> find(TableSchema table, List<Row> keys, String locking) {
        if (keys.isEmpty() || !canRead(table)) {
            return List.of();
        }
        if (session.inTransaction()) {
            builder.finish(table);
        }
        return bulk.find(tables.bind(table), keys, locking);
    }

    @Override
    public Page scan(TableSchema table, String cursor) {
        if (!canRead(table)) {
            return new Page(List.of(), null);
        }
        TableBinding binding = tables.bind(table);
        return binding.isKeyless()
                ? new KeylessScan(session, binding).page(cursor)
                : new TableScan(session, binding, cursor).page();
    }

    @Override
    public long count(TableSchema table) {
        if (!canRead(table)) {
            return 0;
        }
        Sql count = new Sql(
                table.name(), "SELECT count(*) FROM " + tables.require(table).rows());
        return session.withoutTimeout(() -> session.number(count));
    }

    @Override
    public List<String> advanceCounters(TableSchema schema) {
        return canRead(schema) ? builder.advanceCounters(schema) : List.of();
    }

    @Override
    public Optional<SchemaTarget> schemaObjects() {
        return Optional.of(schemaObjects);
    }

    @Override
    public Optional<LinkSite> site() {
        return site;
    }

    @Override
    public boolean removeCheckpoint() {
        rollback();
        session.refresh(false);
        site.ifPresent(notes -> notes.putNote(null));
        checkpoints.remove();
        return true;
    }

    @Override
    public void close() {
        rollback();
        session.close();
    }

    /** DELETE, since TRUNCATE would commit in MariaDB, and in PostgreSQL would show a running report an empty table. */
    private void empty(TableSchema schema) {
        writer.flush();
        tables.find(schema).ifPresent(this::requireWritable);
        tables.find(schema)
                .ifPresent(table -> session.withoutTimeout(
                        () -> session.update(new Sql(table.name(), "DELETE FROM " + table.rows()))));
    }

    /** A row that is deleted needs no note: it is not found, or a later insert takes its place. */
    private void noteComputed(Change change) {
        if (change instanceof Change.Insert(Row after)) {
            withComputed.add(after);
        } else if (change instanceof Change.Update(Row before, Row after)) {
            withComputed.add(ChangeWriter.withKey(after, before));
        }
    }

    /** Only the last state of a row counts, since a program may set a total after its parts. */
    private void verifyComputed() {
        withComputed.takeDifferences().stream().findFirst().ifPresent(found -> {
            throw found.field().computedOtherwise(found.row());
        });
    }

    /** Passes a row on once its table has its key. */
    private Row keyed(Row row) {
        requireWritable(tables.require(row.schema()));
        builder.finish(row.schema());
        return row;
    }

    private void requireWritable(StoredTable table) {
        if (table.is(StoredTable.Trait.UNWANTED_TRIGGERS)) {
            throw SqlFault.TRIGGERS_WOULD_FIRE.at(
                    "Table %s in %s".formatted(table.name(), session.dialect().place()), "session_replication_role");
        }
    }

    /** Passes a row on once its table can take its key. */
    private Row admitKey(Row row) {
        TableBinding binding = tables.bind(row.schema());
        if (builder.refusesKeyOf(binding, row)) {
            writer.flush();
            builder.makeKeyNullable(binding);
        }
        return row;
    }

    private boolean canRead(TableSchema table) {
        beforeReading();
        return describe(table).isPresent();
    }

    /** Outside a transaction, a table that is absent is looked for each time. */
    private Optional<StoredTable> describe(TableSchema table) {
        Optional<StoredTable> stored = tables.find(table);
        if (stored.isEmpty() && !session.inTransaction()) {
            tables.outdate(table.name());
        }
        return stored;
    }

    private void beforeReading() {
        writer.flush();
        if (session.refresh(false)) {
            tables.forget();
        }
    }

    private void requireTransaction() {
        if (!session.inTransaction()) {
            throw new IllegalStateException("No transaction is open");
        }
    }
}
