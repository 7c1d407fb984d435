package dev.millrace.runtime.subscription;

import dev.millrace.api.Article;
import dev.millrace.api.Conflicts;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Guarantee;
import dev.millrace.api.TableStatus;
import dev.millrace.api.extension.Extension;
import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.ClashException;
import dev.millrace.apply.StopCause;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.extension.ExtensionErrorHandler;
import dev.millrace.extension.ExtensionHost;
import dev.millrace.runtime.subscription.SubscriptionState.TargetFacts;
import dev.millrace.schema.Coverage;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.state.EventLog;
import dev.millrace.state.UnexpectedFailures;
import dev.millrace.sync.DifferenceCounts;
import dev.millrace.sync.SentinelKeys;
import dev.millrace.sync.TableChoice;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subscription's cursor. Each {@link #step} commits a bounded piece of work together with the checkpoint, and
 * after any failure the next one starts from what the target says. One thread calls it at a time; any thread may
 * read {@link #view}, {@link #state} and {@link #progress}, and call {@link #pause}.
 */
public final class SubscriptionTask implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SubscriptionTask.class);
    private static final Duration PING_INTERVAL = Duration.ofSeconds(2);

    /**
     * The subscription as its last step left it.
     *
     * @param position null until the target has been reached
     * @param waitingFor the transient fault that holds it up
     * @param inStep whether every table follows the queue, with no pass to run
     */
    public record View(
            @Nullable Commit position,
            @Nullable Problem waitingFor,
            boolean inStep,
            @Nullable Instant contactAt,
            @Nullable Guarantee guarantee) {}

    private final SourceContext sourceContext;
    private final Path folder;
    private final Supplier<Target> connector;
    private final Runnable requireRunnable;
    private final SubscriptionLifecycle lifecycle;
    private final SubscriptionFeatures features;
    private final ExtensionHost host;
    private final SentinelKeys sentinels;
    private final TableFacts facts;
    private final ApplyProgress progress = new ApplyProgress();
    private SubscribedArticles subscribed;
    private @Nullable SubscriptionSession session;
    private volatile @Nullable Commit resumedAt;
    private Instant pingAt = Instant.MIN;
    private @Nullable DifferenceCounts repairTally;

    /** {@code folder} keeps the subscription's own state. */
    public SubscriptionTask(
            SourceContext sourceContext,
            Path folder,
            SubscribedArticles subscribed,
            SubscriptionFeatures features,
            Supplier<Target> connector) {
        this(sourceContext, folder, subscribed, features, connector, () -> {});
    }

    /** {@code requireRunnable} may refuse a request's write by throwing. */
    SubscriptionTask(
            SourceContext sourceContext,
            Path folder,
            SubscribedArticles subscribed,
            SubscriptionFeatures features,
            Supplier<Target> connector,
            Runnable requireRunnable) {
        this.requireRunnable = requireRunnable;
        this.features = features;
        host = features.extensions();
        this.sourceContext = sourceContext;
        this.folder = folder;
        this.subscribed = subscribed;
        this.connector = connector;
        lifecycle = new SubscriptionLifecycle(sourceContext.disk(), sourceContext.clock(), folder);
        sentinels = new SentinelKeys(sourceContext.disk(), folder);
        facts = new TableFacts(sourceContext.disk(), folder);
    }

    public View view() {
        SubscriptionState state = state();
        TargetFacts target = state.target;
        return new View(target.position(), state.waitingFor(), target.inStep(), target.contactAt(), target.guarantee());
    }

    public SubscriptionState state() {
        return lifecycle.state();
    }

    /** One for each article of the definitions as they now stand. Any thread may ask, and it does no I/O. */
    public List<TableStatus> tables(SubscriptionConfig config) {
        return tables(config.assignment());
    }

    List<TableStatus> tables(SubscribedArticles articles) {
        List<DecisionRecord> decisions = features.decisions().records();
        Coverage coverage = features.coverage();
        return facts.statuses(articles, progress, coverage.skippedByTable(decisions)).stream()
                .map(features.holds()::shownOn)
                .toList();
    }

    public EventLog events() {
        return sourceContext.events();
    }

    public ExtensionHost host() {
        return host;
    }

    public SubscriptionFeatures features() {
        return features;
    }

    /** Writes one side's row in place of what was decided about a conflict, and returns the id of the new record. */
    public long overturn(long conflict, Conflicts.Side side, boolean evenIfChanged) {
        return writing(open -> open.writer().overturn(conflict, side, evenIfChanged));
    }

    /** How much longer the target wants changes gathered before the timer's next step. */
    public Duration gatherTime() {
        return session == null ? Duration.ZERO : session.connection().target().gatherTime();
    }

    /** Gives a table that is held at one site of a two-way subscription its newer rows again. */
    public void bringForward(Conflicts.Side side, String table) {
        writing(open -> {
            open.writer().bringForward(side, table);
            return table;
        });
    }

    /** The position that the latest connection found in the target. Null if it had none that this queue holds. */
    public @Nullable Commit resumedAt() {
        return resumedAt;
    }

    public ApplyProgress progress() {
        return progress;
    }

    /** Takes up edited definitions. */
    public void assign(SubscribedArticles next) {
        close();
        host.assign(next.subscription());
        subscribed = next;
        lifecycle.redefined();
    }

    /** Lifts a stop or cuts a wait short, and looks at the target afresh at the next step. */
    public void retry() {
        disconnect();
        lifecycle.retry();
    }

    /** Takes effect at the next step, and does not wait for the one under way. {@code reason} is null for the DBA. */
    public void pause(@Nullable Problem reason) {
        lifecycle.pause(reason);
    }

    /** Tells the extensions of a pause, and lets go of the target. */
    void afterPause() {
        host.mention("pause", Extension::pause);
        disconnect();
    }

    void resume() {
        lifecycle.unpause();
        retry();
        host.mention("resume", Extension::resume);
    }

    /** Does nothing while stopped, paused or backing off. Never throws. Returns whether it has more to do at once. */
    public boolean step() {
        Instant now = sourceContext.clock().instant();
        if (!state().run.mayStepAt(now)) {
            return false;
        }
        try {
            return host.run(() -> stepAt(now));
        } catch (RuntimeException | Error fault) {
            return fail(UnexpectedFailures.of(fault));
        }
    }

    private boolean stepAt(Instant now) {
        noteSource();
        Instant contactAt = state().target.contactAt();
        if (session != null && !now.isBefore(pingAt)) {
            pingAt = now.plus(PING_INTERVAL);
            contactAt = now;
            if (!session.ping()) {
                disconnect();
            }
        }
        boolean fresh = session == null;
        SubscriptionSession open = session();
        Commit before = open.connection().position();
        boolean more = open.retrying(
                again -> again.writer().step(repairTally == null ? DifferenceCounts.counting() : repairTally));
        publish(
                open,
                fresh || more || !before.equals(open.connection().position())
                        ? sourceContext.clock().instant()
                        : contactAt);
        if (open.isOutdated()) {
            disconnect();
        }
        return more;
    }

    /** Lets go of the target until the next step. */
    public void disconnect() {
        disconnect(null);
    }

    private void disconnect(@Nullable Problem lostTo) {
        SubscriptionSession open = session;
        session = null;
        progress.show(null);
        if (open != null) {
            open.connection().rollBack();
            host.targetLeaves(lostTo);
            open.close();
        }
    }

    /** Also shuts the extensions down. A later step starts them again. */
    @Override
    public void close() {
        disconnect();
        host.end(null, lsnOf(state().target.position()));
    }

    SourceContext sourceContext() {
        return sourceContext;
    }

    Path folder() {
        return folder;
    }

    String name() {
        return subscribed.subscription().name();
    }

    SubscribedArticles subscribed() {
        return subscribed;
    }

    TableFacts facts() {
        return facts;
    }

    /** Starts tables afresh, and lifts any stop. */
    void restart(SyncEvent choice, boolean jump, TableChoice tables) {
        disconnect();
        writing(open -> {
            lifecycle.tablesOutdated();
            open.restart(choice, jump, tables);
            return choice;
        });
        retry();
    }

    /** Does work that may hold or release tables, and lets the subscription go on with those that then flow. */
    <T> T changingHolds(Function<SubscriptionSession, T> work) {
        lifecycle.tablesOutdated();
        T result = using(work);
        retry();
        return result;
    }

    /** Any thread may say that edited definitions are waiting for {@link #assign}. */
    void noteEditPending() {
        lifecycle.tablesOutdated();
    }

    void noteCompared(Instant time, boolean clean) {
        lifecycle.compared(time, clean);
    }

    /** Counts what the passes repair from now on, or stops counting. */
    void collect(@Nullable DifferenceCounts counts) {
        repairTally = counts;
    }

    /** Runs work that the DBA asked for. Its failure goes to the caller, and stops the subscription only if it is a clash. */
    <T> T using(Function<SubscriptionSession, T> work) {
        try {
            return host.run(() -> {
                noteSource();
                T result = session().retrying(work);
                lifecycle.requestEnded(knownPosition(), false);
                return result;
            });
        } catch (ClashException clash) {
            fail(clash);
            throw clash;
        } catch (RuntimeException | Error fault) {
            ProblemException failure = UnexpectedFailures.of(fault);
            if (host.isRunning() && ExtensionErrorHandler.isExtensions(failure)) {
                fail(failure);
            }
            lifecycle.requestEnded(knownPosition(), failure.code().effect() == Code.Effect.PASSES);
            disconnect();
            throw failure;
        }
    }

    /** As {@link #using}, for work that commits. A pause may have come since the request's last turn. */
    <T> T writing(Function<SubscriptionSession, T> work) {
        requireRunnable.run();
        return using(work);
    }

    private SubscriptionSession session() {
        if (session == null) {
            session = new SubscriptionSession(
                    sourceContext,
                    subscribed,
                    host.destination().orElseGet(connector),
                    features,
                    new TargetSchemas(sourceContext.disk(), folder),
                    sentinels,
                    progress);
            pingAt = sourceContext.clock().instant().plus(PING_INTERVAL);
            facts.watch(session.connection());
            resumedAt = session.storedPosition();
            host.targetConnected();
        }
        lifecycle.connected();
        return session;
    }

    private void noteSource() {
        if (host.isRunning()) {
            host.noteSource(sourceContext
                    .source()
                    .health()
                    .troubleWith(
                            subscribed.articles().stream().map(Article::table).toList()));
        }
    }

    private @Nullable Commit knownPosition() {
        return session != null && session.connection().isPositionStored()
                ? session.connection().position()
                : state().target.position();
    }

    private static long lsnOf(@Nullable Commit position) {
        return position == null ? -1 : position.lsn();
    }

    private void publish(SubscriptionSession open, @Nullable Instant contactAt) {
        boolean inStep = open.isInStep();
        facts.noteLoaded(subscribed, progress.takeLoaded());
        if (inStep) {
            facts.save();
        }
        if (inStep && !state().target.inStep()) {
            progress.show(null);
        }
        lifecycle.stepSucceeded(new TargetFacts(
                open.connection().position(),
                inStep,
                contactAt,
                open.connection().target().guarantee()));
    }

    /** Returns whether an extension had the failure ignored, so that there is more to do at once. */
    private boolean fail(ProblemException first) {
        ProblemException failure = first;
        try {
            if (session != null) {
                session.connection().rollBack();
            }
            if (session != null && session.held().holdTablesOf(failure)) {
                LOG.warn("{} holds a table: {}", name(), failure.problem());
                lifecycle.tablesOutdated();
                disconnect();
                return true;
            }
            if (ExtensionErrorHandler.seek(
                    host,
                    failure,
                    sourceContext.queue(),
                    features.decisions(),
                    session == null ? null : session.routes())) {
                disconnect();
                return true;
            }
        } catch (RuntimeException another) {
            failure = UnexpectedFailures.of(another);
        }
        Commit position = knownPosition();
        disconnect(failure.code() == Code.TARGET_UNREACHABLE ? failure.problem() : null);
        boolean isTransient = failure.code().effect() == Code.Effect.PASSES;
        if (!failure.problem().equals(state().waitingFor())) {
            LOG.warn("{} {}: {}", name(), isTransient ? "waits" : "stopped", failure.problem());
        }
        if (isTransient) {
            lifecycle.waitFor(failure.problem(), position);
        } else {
            lifecycle.stop(StopCause.of(failure), position);
            if (failure instanceof ClashException) {
                // The DBA now knows that rows differ, and may decide to leave them so.
                sentinels.clear();
            }
            host.end(failure.problem(), lsnOf(position));
        }
        return false;
    }
}
