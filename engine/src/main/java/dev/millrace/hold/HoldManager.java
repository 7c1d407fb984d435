package dev.millrace.hold;

import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.Subscription;
import dev.millrace.apply.ClashException;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.SourceSchemas;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.decision.ChangeEdits;
import dev.millrace.hold.HeldTable.Stage;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.TableChoice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Holds and releases tables over one connection. The core knows nothing of it: a held table is left out of the articles
 * that the connection serves, so its changes pass by, and on its return a pass makes up for them. Whenever the set of
 * held tables changes, the caller must connect anew.
 */
public final class HoldManager {

    private final Source source;
    private final ChangeQueue queue;
    private final SubscribedArticles subscribed;
    private final TargetConnection connection;
    private final TargetSchemas targetSchemas;
    private final TableHolds holds;
    private final TargetTables target;
    private final HoldGroups groups;
    private final HoldQuestions questions;
    private final Map<String, TableSchema> judged = new HashMap<>();

    public HoldManager(
            SourceContext context,
            SubscribedArticles subscribed,
            TargetConnection connection,
            TargetSchemas targetSchemas,
            TableHolds holds) {
        source = context.source();
        queue = context.queue();
        this.subscribed = subscribed;
        this.connection = connection;
        this.targetSchemas = targetSchemas;
        this.holds = holds;
        target = new TargetTables(subscribed, connection);
        groups = new HoldGroups(context, connection, target, targetSchemas, holds);
        questions = new HoldQuestions(target, connection.target());
        holds.removeIf(table -> target.find(table.name()).isEmpty());
        if (connection.isNew()) {
            // What was asked about another target's table says nothing of this one's.
            Set<String> setAside = holds.all().stream()
                    .filter(table -> table.stage() == Stage.SET_ASIDE)
                    .map(HeldTable::group)
                    .collect(Collectors.toSet());
            holds.removeIf(table -> !setAside.contains(table.group()));
            holds.put(holds.all().stream().map(table -> table.alteredTo(null)).toList());
        }
    }

    /** The articles whose tables get changes. */
    public SubscribedArticles flowing() {
        return new SubscribedArticles(
                subscribed.subscription(),
                subscribed.articles().stream()
                        .filter(article -> !holds.waits(TableRoute.nameOf(article)))
                        .toList());
    }

    /** The routes of the tables that get none. */
    public List<TableRoute> waiting() {
        return target.routes().stream()
                .filter(route -> holds.waits(route.name()))
                .toList();
    }

    /** Lets the pass after a release delete the rows that the source removed meanwhile. */
    public RepairWriter repairsThrough(RepairWriter writer) {
        return new RemovedRows(writer, queue, holds, target);
    }

    /** Holds the tables that alone have made a step fail. Returns false if the whole subscription must stop. */
    public boolean holdTablesOf(ProblemException failure) {
        if (!connection.isPlaced() || connection.isNew()) {
            return false;
        }
        return switch (failure.code()) {
            case UNKNOWN_CODE_PAGE ->
                holdAtFault(
                        failure,
                        Stage.NO_CODE_PAGE,
                        route -> Stream.of(route.article().table(), route.name())
                                        .anyMatch(failure.table()::equalsIgnoreCase)
                                && lacksCodePage(route));
            // Any other table that differs raises doubt about the whole target.
            case TARGET_DIFFERS ->
                holdAtFault(
                        failure,
                        Stage.DIFFERS,
                        route -> route.name().equals(failure.table())
                                && (subscribed.subscription().keepExtra() || holds.get(route.name()) != null));
            default -> holdRestructured(failure);
        };
    }

    private boolean holdAtFault(ProblemException failure, Stage stage, Predicate<TableRoute> atFault) {
        List<TableRoute> named = target.routes().stream()
                .filter(route -> !holds.waits(route.name())
                        && connection.states().containsKey(route.name())
                        && atFault.test(route))
                .toList();
        Map<String, HeldTable> tables = named.isEmpty() ? Map.of() : groups.groupOf(named, groups.queuedAlters());
        boolean notYetLoaded = !subscribed.subscription().twoWay()
                && tables.keySet().stream()
                        .allMatch(name -> connection.states().containsKey(name)
                                && connection
                                        .stateOf(target.route(name))
                                        .phase()
                                        .isLoad());
        if (tables.isEmpty()
                || (needsEveryChange() && !notYetLoaded)
                || groups.followsChangesOnly(tables.keySet()).isPresent()) {
            return false;
        }
        for (TableRoute route : named) {
            HeldTable table = Objects.requireNonNull(tables.get(route.name()));
            tables.put(route.name(), table.at(stage, questions.failed(table, failure.problem(), tables.values())));
        }
        holds.put(tables.values());
        return true;
    }

    private boolean lacksCodePage(TableRoute route) {
        return source.schema(route.article().table())
                .map(schema -> schema.charset().isEmpty())
                .orElse(true);
    }

    private boolean holdRestructured(ProblemException failure) {
        boolean asks = failure.code() == Code.SCHEMA_CHANGED && failure instanceof ClashException;
        boolean outgrown = failure.code() == Code.NO_SUCH_COLUMN || failure.code() == Code.BAD_EXPRESSION;
        if (!asks && !outgrown) {
            return false;
        }
        NavigableMap<Long, Change.Alter> queued = groups.queuedAlters();
        Change.Alter blamed = failure instanceof ClashException clash
                ? queued.get(clash.stop().lsn())
                : null;
        List<TableRoute> restructured = target.routes().stream()
                .filter(route ->
                        !holds.waits(route.name()) && connection.states().containsKey(route.name()))
                .filter(route -> asks
                        ? blamed != null && TargetTables.isFor(route, blamed) && target.destroys(route, blamed)
                        : queued.values().stream()
                                .anyMatch(alter -> TargetTables.isFor(route, alter)
                                        && !route.hasOutgrown(alter.before())
                                        && route.hasOutgrown(alter.table())))
                .toList();
        Map<String, HeldTable> tables =
                restructured.isEmpty() || needsEveryChange() ? Map.of() : groups.groupOf(restructured, queued);
        if (tables.isEmpty() || groups.followsChangesOnly(tables.keySet()).isPresent()) {
            if (asks && blamed != null) {
                holds.noteStop(new Hold(
                        "",
                        Hold.Site.TARGET,
                        failure.problem(),
                        List.copyOf(
                                SchemaAnswers.of(blamed, connection.target()).keySet())));
            }
            return false;
        }
        for (TableRoute route : restructured) {
            HeldTable table = Objects.requireNonNull(tables.get(route.name()));
            tables.put(
                    route.name(),
                    table.at(
                            Stage.RESTRUCTURED,
                            questions.ask(table, SourceSchemas.require(source, route), tables.values())));
        }
        holds.put(tables.values());
        return true;
    }

    /** Returns the tables that wait with it. */
    public List<String> setAside(String name) {
        TableRoute route = target.route(name);
        String shown = route.article().nameInTarget();
        if (subscribed.subscription().twoWay()) {
            throw Code.NOT_SUPPORTED.exception(
                    "Table %s travels both ways, so what the branch wrote while it was set aside would be lost."
                            .formatted(shown),
                    "Pause the whole subscription, which keeps both sites' changes.");
        }
        Map<String, HeldTable> tables = groups.groupOf(List.of(route), groups.queuedAlters());
        groups.followsChangesOnly(tables.keySet()).ifPresent(other -> {
            throw Code.NOT_SUPPORTED.exception(
                    "Table %s follows changes only, so nothing could make up for the changes that it would miss."
                            .formatted(other),
                    "Pause the whole subscription, or repair that table first.");
        });
        HeldTable table = Objects.requireNonNull(tables.get(name));
        tables.put(name, table.at(Stage.SET_ASIDE, questions.setAside(table, tables.values())));
        holds.put(tables.values());
        return questions.tiedTo(table, tables.values());
    }

    /** Takes the answer to a table's own question. It may write to the target. */
    public void answer(Hold hold, HoldAnswer answer) {
        HeldTable table = stillAsking(hold);
        if (table.stage() == Stage.RESTRUCTURED) {
            Change.Alter alter = alterOf(table);
            Map<String, String> edits = Objects.requireNonNull(
                    SchemaAnswers.of(alter, connection.target()).get(answer));
            table = alterTarget(table, ChangeEdits.sparing(alter, edits), alter.table(), !edits.isEmpty());
        }
        holds.put(List.of(table.at(Stage.TIED, null)));
    }

    /** Ends those holds of the chosen tables whose end destroys nothing. A table that was set aside must be named. */
    public void releaseForRepair(TableChoice chosen) {
        holds.put(holds.all().stream()
                .filter(table -> chosen.includes(table.name()))
                .filter(table -> switch (table.stage()) {
                    case RESTRUCTURED ->
                        !questions.needsAnswer(table, SourceSchemas.require(source, target.route(table.name())));
                    case SET_ASIDE -> !chosen.isAll();
                    case NO_CODE_PAGE, DIFFERS -> true;
                    case TIED, RELEASED -> false;
                })
                .map(table -> table.at(Stage.TIED, null))
                .toList());
    }

    /** Empty unless the hold asks what to do about a restructure. */
    public Optional<SchemaChange> schemaChange(Hold hold) {
        HeldTable table = stillAsking(hold);
        return table.stage() != Stage.RESTRUCTURED || hold.answers().isEmpty()
                ? Optional.empty()
                : Optional.of(SchemaAnswers.describe(
                        alterOf(table),
                        alter -> alter,
                        connection.target(),
                        target.countRows(table.before()),
                        subscribed.subscription().keepExtra()));
    }

    /** For a queued restructure at which the whole subscription has stopped. */
    public Optional<SchemaChange> schemaChange(Change.Alter queued) {
        return target.routes().stream()
                .filter(route -> TargetTables.isFor(route, queued) && target.destroys(route, queued))
                .findFirst()
                .map(route -> SchemaAnswers.describe(
                        queued,
                        alter -> target.inTarget(route, alter),
                        connection.target(),
                        target.countRows(target.inTarget(route, queued).before()),
                        subscribed.subscription().keepExtra()));
    }

    /** The edits of the decision that gives this answer to such a restructure. */
    public Map<String, String> editsFor(Change.Alter queued, HoldAnswer answer) {
        return SchemaAnswers.of(queued, connection.target()).getOrDefault(answer, Map.of());
    }

    /**
     * At the head of the queue: brings the questions up to date, and releases the groups that have none left.
     *
     * @return the tables released
     */
    public List<TableRoute> step() {
        if (holds.all().isEmpty()) {
            return List.of();
        }
        holds.removeIf(table -> !table.waits() && hasCaughtUp(table));
        holds.put(holds.all().stream().map(this::reconsidered).toList());
        Set<String> asking = holds.groupsWithQuestions();
        List<HeldTable> released = new ArrayList<>();
        for (HeldTable table : holds.all()) {
            if (table.waits() && !asking.contains(table.group())) {
                TableSchema schema = judged.get(table.name());
                Change.Alter alter = schema == null ? null : target.alterOf(table, schema);
                released.add((alter == null ? table : alterTarget(table, alter, alter.table(), false))
                        .at(Stage.RELEASED, null));
            }
        }
        holds.put(released);
        return released.stream().map(table -> target.route(table.name())).toList();
    }

    /** The source may restructure a table again while it waits, and the DBA may edit its article. */
    private HeldTable reconsidered(HeldTable table) {
        TableRoute route = target.route(table.name());
        TableSchema schema = source.schema(route.article().table()).orElse(null);
        if (table.stage() == Stage.NO_CODE_PAGE
                && schema != null
                && (!lacksCodePage(route) || isRedefined(route, schema))) {
            return reconsidered(table.at(Stage.TIED, null));
        }
        if (schema == null
                || table.before() == null
                || !(table.stage() == Stage.RESTRUCTURED || table.stage() == Stage.TIED)
                || schema.equals(judged.put(table.name(), schema))) {
            return table;
        }
        boolean settled =
                !questions.needsAnswer(table, schema) && (table.stage() == Stage.TIED || isRedefined(route, schema));
        return settled
                ? table.at(Stage.TIED, null)
                : table.at(Stage.RESTRUCTURED, questions.ask(table, schema, holds.all()));
    }

    private boolean isRedefined(TableRoute route, TableSchema schema) {
        TableSyncState state = connection.states().get(route.name());
        return state == null || route.hasOutgrown(schema) || !state.definition().equals(route.definition(schema));
    }

    /** An answer must not pass for one to a question that nobody has seen. */
    private HeldTable stillAsking(Hold hold) {
        HeldTable stored = holds.get(hold.table().toLowerCase(Locale.ROOT));
        HeldTable table = stored == null ? null : reconsidered(stored);
        if (table != null) {
            holds.put(List.of(table));
        }
        if (table == null || !hold.equals(table.question())) {
            throw Code.NOT_FOUND.exception(
                    "That question is no longer open, or has changed.", "Look at the subscription's status again.");
        }
        return table;
    }

    /** To the schema for which the table's question was put. */
    private Change.Alter alterOf(HeldTable table) {
        return target.alterOf(table, Objects.requireNonNull(judged.get(table.name())));
    }

    private HeldTable alterTarget(HeldTable table, Change.Alter alter, TableSchema result, boolean edited) {
        TableRoute route = target.route(table.name());
        if ((edited || !SchemaDifference.sameColumns(alter.before(), alter.table()))
                && target.fitOf(alter.before()).presence() != Target.Presence.ABSENT) {
            connection.write(_ -> {
                if (connection.interceptor().allowsAlter(route, alter.before(), alter.table())) {
                    connection.target().apply(List.of(alter));
                }
            });
        }
        targetSchemas.note(table.name(), result);
        targetSchemas.save();
        return table.alteredTo(result);
    }

    private boolean hasCaughtUp(HeldTable table) {
        TableSyncState state = connection.states().get(table.name());
        return state == null || (!state.phase().needsPass() && !state.epoch().isEmpty());
    }

    /** Events, extensions and a two-way branch act on each change in its order, for which no pass can make up. */
    private boolean needsEveryChange() {
        Subscription subscription = subscribed.subscription();
        return !connection.isReadable()
                || subscription.twoWay()
                || !subscription.extensions().isEmpty();
    }
}
