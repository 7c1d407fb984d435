package dev.millrace.connector.jdbc.ddl;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.jdbc.ddl.SchemaSteps.Step;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.SchemaEditor;
import dev.millrace.connector.jdbc.dialect.TableDdl;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlFault;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredTable;
import dev.millrace.connector.jdbc.rows.StoredTables;
import dev.millrace.spi.SchemaTarget;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SchemaObject;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.spi.inventory.TableDetails;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Adds indexes, foreign keys and the like to a SQL database. It reads the database afresh in each call. */
public final class JdbcSchemaTarget implements SchemaTarget {
    private static final Set<SqlFault> TRANSIENT = Set.of(SqlFault.UNREACHABLE, SqlFault.BUSY, SqlFault.FULL);

    private final JdbcSession session;
    private final StoredTables tables;
    private final TableBuilder builder;
    private final SchemaEditor editor;
    private final Runnable beforeChanging;
    private final Map<SchemaStatement, Step> steps = new HashMap<>();
    private final Map<SchemaStatement, Runnable> unvalidated = new HashMap<>();

    /** {@code beforeChanging} lets others forget what they have read of the tables. */
    public JdbcSchemaTarget(JdbcSession session, Runnable beforeChanging) {
        this.beforeChanging = beforeChanging;
        this.session = session;
        tables = new StoredTables(session);
        builder = new TableBuilder(session, tables);
        editor = session.dialect().schemaEditor(session);
    }

    @Override
    public String dialect() {
        return editor.dialectName();
    }

    @Override
    public List<String> statementsFor(Change.Alter alter) {
        refresh(false);
        return TableBuilder.previewAlter(session, alter.before(), alter.table());
    }

    @Override
    public List<SchemaStatement> statementsFor(TableSchema table, TableDetails details, List<Relation> relations) {
        refresh(false);
        SchemaSteps statements =
                new SchemaSteps(editor, tables, builder, new TableDdl(table, session.dialect(), details));
        List<Step> made = statements.steps(relations);
        unvalidated.putAll(statements.unvalidated());
        made.forEach(step -> steps.put(step.statement(), step));
        return made.stream().map(Step::statement).distinct().toList();
    }

    @Override
    public List<SchemaStatement> missing(List<SchemaStatement> statements) {
        refresh(false);
        PresentObjects present = new PresentObjects(session, editor);
        return statements.stream()
                .filter(statement -> {
                    Step step = steps.get(statement);
                    return step == null
                            ? !present.has(statement)
                            : !step.isPresent().test(present);
                })
                .toList();
    }

    @Override
    public List<SchemaStatement> differing(List<SchemaStatement> statements) {
        List<SchemaStatement> dumped = statements.stream()
                .filter(statement -> !steps.containsKey(statement))
                .toList();
        if (dumped.isEmpty()) {
            return List.of();
        }
        refresh(false);
        return dumped.stream().filter(editor.difference()).toList();
    }

    /** Our foreign keys come last, since each needs a unique index of its parent. */
    @Override
    public void execute(List<SchemaStatement> statements) {
        refresh(true);
        List<SchemaStatement> ordered = statements.stream()
                .filter(statement -> !statement.sql().isEmpty())
                .sorted(Comparator.comparing(statement -> steps.containsKey(statement)
                        && statement.object().kind().equals(SchemaSteps.FOREIGN_KEY)))
                .toList();
        inTransaction(() -> ordered.forEach(statement -> {
            Step step = steps.get(statement);
            run(statement.object(), step == null ? () -> editor.runSourceStatement(statement) : step.action());
        }));
    }

    @Override
    public void addUnvalidated(SchemaStatement foreignKey) {
        Runnable action = unvalidated.get(foreignKey);
        if (action == null) {
            throw Code.NOT_SUPPORTED.exception(
                    "The %s %s comes from the source's own statement, which checks every row."
                            .formatted(
                                    foreignKey.object().kind(),
                                    foreignKey.object().name()),
                    "Correct the rows, or make it yourself as NOT VALID.");
        }
        refresh(true);
        inTransaction(() -> run(foreignKey.object(), action));
    }

    @Override
    public void dropConstraints(TableSchema table, List<String> columns) {
        refresh(true);
        tables.find(table)
                .ifPresent(stored -> inTransaction(() -> columns.stream()
                        .flatMap(name -> stored.column(name).stream())
                        .forEach(column -> run(
                                new SchemaObject("change to the constraints on column", column.name(), table.name()),
                                () -> editor.dropConstraints(stored, column)
                                        .forEach(edit -> edit.action().run())))));
    }

    @Override
    public List<Relation> unenforcedKeys(String table) {
        refresh(false);
        return tables.find(table).map(editor::unenforcedKeys).orElse(List.of());
    }

    @Override
    public List<String> triggers(TableSchema table) {
        refresh(false);
        return tables.find(table)
                .map(session.dialect().probe(session)::triggers)
                .orElse(List.of());
    }

    @Override
    public long countOrphans(Relation relation) {
        refresh(false);
        StoredTable child = tables.require(relation.child());
        StoredTable parent = tables.require(relation.parent());
        List<StoredColumn> from = child.require(relation.childColumns());
        List<StoredColumn> to = parent.require(relation.parentColumns());
        String complete = from.stream()
                .map(column -> "c." + column.sql() + " IS NOT NULL")
                .collect(Collectors.joining(" AND "));
        String match = IntStream.range(0, from.size())
                .mapToObj(i -> "p." + to.get(i).sql() + " = c." + from.get(i).sql())
                .collect(Collectors.joining(" AND "));
        // As a join, which SQLite gives an index of its own if the parent has none yet.
        Sql count = new Sql(
                child.name(),
                "SELECT count(*) FROM %s c LEFT JOIN %s p ON %s WHERE %s AND p.%s IS NULL"
                        .formatted(
                                child.rows(),
                                parent.rows(),
                                match,
                                complete,
                                to.getFirst().sql()));
        return session.withoutTimeout(() -> editor.countAll(count));
    }

    @Override
    public List<SchemaObject> setSequences(List<SourceSchema.Sequence> sequences) {
        refresh(false);
        List<SchemaObject> lacking = new ArrayList<>();
        for (SourceSchema.Sequence sequence : sequences) {
            if (!editor.advance(sequence) && !advanceColumn(sequence)) {
                lacking.add(new SchemaObject("sequence", sequence.name(), ""));
            }
        }
        return lacking;
    }

    /** Where the sequence has become its column's counter. */
    private boolean advanceColumn(SourceSchema.Sequence sequence) {
        StoredTable table = sequence.table().isEmpty()
                ? null
                : tables.find(sequence.table()).orElse(null);
        StoredColumn column = table == null
                ? null
                : table.column(sequence.column())
                        .filter(StoredColumn::hasCounter)
                        .orElse(null);
        if (table == null || column == null) {
            return false;
        }
        long used = sequence.used() ? sequence.lastValue() : sequence.lastValue() - 1;
        return used <= 0 || editor.advance(table, column, used);
    }

    private void inTransaction(Runnable edits) {
        session.withoutTimeout(() -> {
            editor.inTransaction(edits);
            return true;
        });
    }

    private void run(SchemaObject object, Runnable action) {
        try {
            action.run();
            tables.forget(object.table());
        } catch (SqlFault.Refusal refusal) {
            throw TRANSIENT.contains(refusal.fault) ? refusal : explain(object, refusal);
        }
    }

    /** The usual words for a fault speak of a row that is being written. */
    private ProblemException explain(SchemaObject object, SqlFault.Refusal refusal) {
        String start = "%s refused the %s %s%s"
                .formatted(
                        session.dialect().place(),
                        object.kind(),
                        object.name(),
                        object.table().isEmpty() || object.name().contains(object.table())
                                ? ""
                                : " of table " + object.table());
        return switch (refusal.fault) {
            case DENIED, READ_ONLY ->
                Code.ACCESS_DENIED.exception(
                        "%s: the user lacks a right (%s).".formatted(start, refusal.detail),
                        "Grant the right, or make the object as an administrator. millrace check --ddl has the statement.");
            case DUPLICATE, FOREIGN_KEY, NOT_NULL, CHECK, MISFIT ->
                Code.TARGET_REFUSED.exception(
                        "%s: some rows do not satisfy it (%s).".formatted(start, refusal.detail),
                        "Correct those rows in the source.");
            default ->
                Code.TARGET_UNFIT.exception(
                        "%s (%s).".formatted(start, refusal.detail),
                        "Give the target what it lacks, or make the object yourself. millrace check --ddl has the statement.");
        };
    }

    private void refresh(boolean toWrite) {
        if (session.inTransaction()) {
            throw new IllegalStateException("A transaction is open");
        }
        tables.forget();
        if (session.refresh(toWrite) || toWrite) {
            beforeChanging.run();
        }
    }
}
