package dev.millrace.runtime.subscription;

import dev.millrace.api.Subscription;
import dev.millrace.api.extension.Resolution;
import dev.millrace.apply.CommitParticipant;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.catalog.StateFolder;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictHandler;
import dev.millrace.conflict.ConflictLog;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.OneWayConflictHandler;
import dev.millrace.decision.DecisionInterceptor;
import dev.millrace.decision.DecisionLog;
import dev.millrace.extension.ExtensionHost;
import dev.millrace.extension.ExtensionInterceptor;
import dev.millrace.extension.ExtensionRepairWriter;
import dev.millrace.hold.HoldManager;
import dev.millrace.hold.TableHolds;
import dev.millrace.keepextra.CopiedKeys;
import dev.millrace.keepextra.OwnRows;
import dev.millrace.schema.Coverage;
import dev.millrace.schema.CoverageCheck;
import dev.millrace.schema.SchemaChangeRecorder;
import dev.millrace.schema.SchemaState;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.TableSelection;
import dev.millrace.spi.Target;
import dev.millrace.sync.PlainRepairWriter;
import dev.millrace.sync.RepairWriter;
import dev.millrace.twoway.Branch;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** What one subscription's features keep from one connection to the next, and how they plug into each. */
public final class SubscriptionFeatures {
    /**
     * What was chosen for one connection.
     *
     * @param review runs before changes are applied, and again before a pass
     */
    record Plugged(ConflictHandler conflicts, RepairWriter repairs, SchemaSync schema, Runnable review) {}

    private final SourceContext sourceContext;
    private final Source source;
    private final DecisionLog decisions;
    private final ConflictLog conflicts;
    private final ExtensionHost extensions;
    private final SchemaState schemaState;
    private final Coverage coverage;
    private final TableHolds holds;
    private final CopiedKeys copiedKeys;
    private final Path stateFolder;
    private final Branch branch;
    private final BiConsumer<SubscribedArticles, Target> guard;

    /**
     * @param folder keeps the subscription's own state
     * @param dictionary where the paths of its jars start
     * @param branch is used while the subscription is two-way
     * @param guard may refuse each step, and any other write, by throwing
     */
    public SubscriptionFeatures(
            SourceContext context,
            Path folder,
            Path dictionary,
            Subscription subscription,
            Branch branch,
            BiConsumer<SubscribedArticles, Target> guard) {
        sourceContext = context;
        source = context.source();
        decisions = new DecisionLog(context.disk(), context.clock(), folder, context.queue());
        conflicts = new ConflictLog(context.disk(), context.clock(), folder);
        extensions = new ExtensionHost(context, folder, dictionary, subscription);
        schemaState = new SchemaState(context.disk(), folder);
        coverage = new Coverage(context.disk(), context.clock(), folder);
        holds = new TableHolds(context.disk(), folder);
        copiedKeys = new CopiedKeys(context.disk(), folder);
        stateFolder = StateFolder.of(dictionary);
        this.branch = branch;
        this.guard = guard;
    }

    public DecisionLog decisions() {
        return decisions;
    }

    /** Any thread may read it. */
    public ConflictLog conflicts() {
        return conflicts;
    }

    public ExtensionHost extensions() {
        return extensions;
    }

    public Coverage coverage() {
        return coverage;
    }

    /** Any thread may read it. */
    public TableHolds holds() {
        return holds;
    }

    void guard(SubscribedArticles subscribed, Target target) {
        guard.accept(subscribed, target);
    }

    Plugged plugInto(
            TargetConnection connection,
            SubscribedArticles subscribed,
            TableRoutes routes,
            ApplyContext context,
            HoldManager held) {
        connection.addParticipant(new CommitParticipant() {
            @Override
            public void begin() {
                guard(subscribed, connection.target());
            }
        });
        connection.addInterceptor(new DecisionInterceptor(decisions));

        ExtensionInterceptor running =
                extensions.isRunning() ? new ExtensionInterceptor(extensions, connection, source, routes) : null;
        Subscription subscription = subscribed.subscription();
        ConflictResolver resolver = new ConflictResolver(
                conflicts, subscription, running == null ? _ -> Resolution.UNDECIDED : running::resolve);
        ConflictHandler handler = subscription.twoWay()
                ? branch.conflictHandler(context, resolver, subscribed.articles())
                : new OneWayConflictHandler(context, resolver, subscribed.articles());
        connection.addParticipant(handler);
        connection.addInterceptor(handler);

        RepairWriter repairs = new PlainRepairWriter(connection);
        if (running != null) {
            connection.addParticipant(running);
            connection.addInterceptor(running);
            repairs = new ExtensionRepairWriter(connection, running);
        }
        repairs = handler.repairsThrough(repairs);
        Runnable review = () -> {};
        if (subscription.keepExtra() && connection.isReadable()) {
            OwnRows ownRows = new OwnRows(source, connection, routes, copiedKeys);
            connection.addParticipant(ownRows);
            connection.addInterceptor(ownRows);
            handler.reportOrigins(ownRows::noteCopied, ownRows::noteGone);
            repairs = ownRows.repairsThrough(repairs);
            review = ownRows::review;
        } else {
            connection.addParticipant(copiedKeys.abandonedAtFirstWrite());
        }
        SchemaSync schema = new SchemaSync(
                source,
                subscription,
                connection,
                routes,
                schemaState,
                new CoverageCheck(
                        sourceContext, connection, routes, coverage, () -> leftOutOnPurpose(subscription, held)));
        connection.addInterceptor(schema);
        SchemaChangeRecorder recorder = new SchemaChangeRecorder(sourceContext.events(), subscription.name());
        connection.addParticipant(recorder);
        connection.addInterceptor(recorder);
        return new Plugged(handler, held.repairsThrough(repairs), schema, review);
    }

    /** A held table shows as held, and not as one that nobody copies. */
    private Predicate<String> leftOutOnPurpose(Subscription subscription, HoldManager held) {
        TableSelection selection = TableSelection.read(sourceContext.disk(), stateFolder, subscription.publication());
        Set<String> waiting = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        held.waiting().forEach(route -> waiting.add(route.article().table()));
        return table -> selection.excludes(table) || waiting.contains(table);
    }
}
