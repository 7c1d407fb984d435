package dev.millrace.schema;

import dev.millrace.api.NotCopied;
import dev.millrace.api.Subscription;
import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.schema.CopiedTable.Creation;
import dev.millrace.spi.SchemaTarget;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.SchemaObject;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SchemaStatement.Stage;
import dev.millrace.spi.inventory.SourceSchema;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives the tables that a subscription makes their schema, over one connection: some of it before the load, and indexes
 * after it. A statement that the target refuses stops nothing. The cutover tries it again, and lists it.
 */
public final class SchemaSync implements ChangeInterceptor {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaSync.class);

    private final Source source;
    private final Subscription subscription;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final SchemaState state;
    private final CoverageCheck coverage;
    private final @Nullable SchemaTarget target;
    private @Nullable SourceDump liveDump;
    private @Nullable Deque<List<SchemaStatement>> afterLoad;

    public SchemaSync(
            Source source,
            Subscription subscription,
            TargetConnection connection,
            TableRoutes routes,
            SchemaState state,
            CoverageCheck coverage) {
        this.source = source;
        this.subscription = subscription;
        this.connection = connection;
        this.routes = routes;
        this.state = state;
        this.coverage = coverage;
        target = connection.target().schemaObjects().orElse(null);
        if (connection.isNew()) {
            state.startOver();
            coverage.startOver();
        }
    }

    @Override
    public void beforeCreate(List<TableSchema> tables) {
        if (target == null) {
            return;
        }
        if (!tables.isEmpty()) {
            state.beginCreating(
                    tables.stream().map(table -> lower(table.name())).toList());
        }
        if (!state.creating().isEmpty()) {
            create(target);
        }
        if (tables.isEmpty()) {
            admitMaskedValues(target);
        }
    }

    /** A table may get a mask after the dump has made it, and its constraints would then refuse every row. */
    private void admitMaskedValues(SchemaTarget target) {
        for (CopiedTable table : tables(state.dumped())) {
            List<String> masked = table.source().columnNames().stream()
                    .filter(table::isMasked)
                    .map(table.mapping()::nameInTarget)
                    .toList();
            if (table.creation() == Creation.DUMP && !masked.isEmpty()) {
                target.dropConstraints(table.target(), masked);
            }
        }
    }

    /** A new column may bring a default or an index, which follow once its values are filled in. */
    @Override
    public boolean allowsAlter(TableRoute route, TableSchema before, TableSchema after) {
        TableSyncState synced = connection.states().get(route.name());
        if (synced != null && synced.ours() && state.isEnabled()) {
            state.reopen(route.name());
            if (!after.columnNames().containsAll(before.columnNames())) {
                // The target itself adjusts what names a column that is renamed or dropped.
                state.definitions()
                        .forget(object ->
                                object.table().equalsIgnoreCase(route.article().table()));
            }
            afterLoad = null;
            liveDump = null;
        }
        return true;
    }

    /** A table is back after a hold, during which the others may have got their indexes without it. */
    public void reopen(TableRoute route) {
        TableSyncState synced = connection.states().get(route.name());
        if (synced != null && synced.ours() && state.isEnabled()) {
            state.reopen(route.name());
        }
    }

    /**
     * Does a piece of work while the subscription is at the head of the queue. Returns whether there is more.
     *
     * @param loaded whether every table follows the queue
     */
    public boolean step(boolean loaded) {
        coverage.runIfDue();
        if (!loaded || state.isFinished()) {
            return false;
        }
        if (target != null && !state.unfinished().isEmpty() && buildNext(target)) {
            return true;
        }
        coverage.noteGenerated(generatedNotCarried());
        state.finish();
        afterLoad = null;
        liveDump = null;
        return false;
    }

    public CoverageCheck coverage() {
        return coverage;
    }

    /** Reads the source's schema afresh, for a cutover. */
    public SchemaCutover cutover() {
        SourceSchema declared = source.declaredSchema();
        SourceDump dump = target == null ? SourceDump.NONE : SourceDump.read(source, target);
        return new SchemaCutover(declared, dump, state.definitions(), subscription.twoWay());
    }

    /** Its statements are for this connection alone. */
    SchemaPlan plan(SourceSchema declared, SourceDump dump) {
        return new SchemaPlan(declared, dump, tables(state.dumped()), target);
    }

    /** The rows of the target that these changes name, each as its table and its key as a compare shows them. */
    public List<List<String>> rowsNamedBy(List<Change> changes) {
        return changes.stream()
                .flatMap(change -> switch (change) {
                    case Change.Insert(Row after) -> Stream.of(after);
                    case Change.Update(Row before, Row after) -> Stream.of(before, after);
                    case Change.Delete(Row before) -> Stream.of(before);
                    case Change.Truncate _, Change.Alter _ -> Stream.<Row>empty();
                })
                .flatMap(row -> routes.of(row.schema()).stream()
                        .map(route ->
                                List.of(route.article().nameInTarget(), Values.displayKey(route.unnarrowed(row)))))
                .toList();
    }

    /** The triggers and rules that act on our writes, each as {@code TABLE.NAME}. */
    public List<String> triggers() {
        List<String> names = new ArrayList<>();
        if (target != null) {
            for (CopiedTable table : tables(Set.of())) {
                target.triggers(table.target())
                        .forEach(name -> names.add(table.target().name() + "." + name));
            }
        }
        return names;
    }

    List<SchemaObject> missingTags() {
        return connection
                .target()
                .missingTags(tables(Set.of()).stream().map(CopiedTable::target).toList());
    }

    @Nullable
    SchemaTarget target() {
        return target;
    }

    /** A table whose own statement is refused is left for the plain {@code create} that follows. */
    private void create(SchemaTarget target) {
        afterLoad = null;
        SourceDump dump = liveDump(target);
        Set<String> dumpable = dump.tables();
        Set<String> fromDump = new HashSet<>();
        for (CopiedTable table : tables(Set.of())) {
            String name = lower(table.target().name());
            if (state.creating().contains(name) && table.isWhole() && dumpable.contains(name)) {
                fromDump.add(name);
            }
        }
        Set<String> dumped = new HashSet<>(state.dumped());
        dumped.removeAll(state.creating());
        dumped.addAll(fromDump);
        SchemaPlan plan = new SchemaPlan(declaredOrNothing(), dump, tables(dumped), target);
        List<SchemaStatement> due = due(target, plan, Stage.BEFORE_LOAD, state.creating());
        // Defaults and checks come inside their table's statement.
        Stream<SchemaStatement> inside = dump.statements().stream()
                .filter(statement -> fromDump.contains(lower(statement.object().table())));
        state.definitions().note(dump, Stream.concat(due.stream(), inside).toList());
        run(target, due).stream()
                .filter(ObjectKinds::isTable)
                .forEach(refused -> fromDump.remove(lower(refused.object().table())));
        state.endCreating(fromDump);
    }

    /** Runs one batch of the statements that follow the load, so that changes flow in between. Returns whether more are left. */
    private boolean buildNext(SchemaTarget target) {
        if (afterLoad == null) {
            SchemaPlan plan = plan(declaredOrNothing(), liveDump(target));
            List<SchemaStatement> due = due(target, plan, Stage.AFTER_LOAD, state.unfinished());
            state.definitions().note(liveDump(target), due);
            afterLoad = new ArrayDeque<>(StatementRunner.batches(due));
        }
        if (!afterLoad.isEmpty()) {
            run(target, afterLoad.getFirst());
            afterLoad.removeFirst();
        }
        return !afterLoad.isEmpty();
    }

    private List<NotCopied> generatedNotCarried() {
        List<SchemaObject> generated = declaredOrNothing().others().stream()
                .filter(object -> object.kind().equals(ObjectKinds.GENERATED_COLUMN))
                .toList();
        return generated.isEmpty()
                ? List.of()
                : plan(new SourceSchema(List.of(), List.of(), List.of(), generated), SourceDump.NONE)
                        .notCarried();
    }

    private static List<SchemaStatement> due(SchemaTarget target, SchemaPlan plan, Stage stage, Set<String> tables) {
        List<SchemaStatement> statements = plan.statements().stream()
                .filter(statement -> statement.stage() == stage)
                .filter(statement -> statement.object().table().isEmpty()
                        || tables.contains(lower(statement.object().table())))
                .toList();
        return statements.isEmpty() ? statements : target.missing(statements);
    }

    private Set<SchemaStatement> run(SchemaTarget target, List<SchemaStatement> statements) {
        Map<SchemaStatement, Problem> refused = StatementRunner.run(target, statements);
        refused.forEach((statement, problem) -> LOG.warn(
                "{} goes on without the {} {}. {}",
                subscription.name(),
                statement.object().kind(),
                statement.object().name(),
                problem));
        return refused.keySet();
    }

    /** The source's own constraints and counters suit a copy only while nobody else writes or changes its rows. */
    private SourceDump liveDump(SchemaTarget target) {
        if (liveDump == null) {
            boolean exact = !subscription.twoWay() && subscription.extensions().isEmpty();
            liveDump = exact ? SourceDump.read(source, target) : SourceDump.NONE;
            if (liveDump.failure() != null) {
                LOG.warn("{} gets a plain copy of the tables. {}", subscription.name(), liveDump.failure());
            }
        }
        return liveDump;
    }

    private SourceSchema declaredOrNothing() {
        try {
            return source.declaredSchema();
        } catch (ProblemException failure) {
            if (failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            LOG.warn("{} goes on without the source's indexes. {}", subscription.name(), failure.problem());
            return SourceSchema.EMPTY;
        }
    }

    /** The tables that the target has met. */
    private List<CopiedTable> tables(Set<String> dumped) {
        List<CopiedTable> tables = new ArrayList<>();
        for (TableRoute route : routes.all()) {
            TableSyncState synced = connection.states().get(route.name());
            TableSchema schema = source.schema(route.article().table()).orElse(null);
            if (synced != null && schema != null) {
                Creation creation = !synced.ours()
                        ? Creation.PREPARED
                        : dumped.contains(route.name()) ? Creation.DUMP : Creation.PLAIN;
                tables.add(new CopiedTable(route.article(), schema, route.wantedMapping(schema), creation));
            }
        }
        return tables;
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
