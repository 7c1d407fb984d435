package dev.millrace.replicate;

import dev.millrace.api.Target;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.replicate.TableMark.Phase;
import dev.millrace.replicate.conflict.Lane;
import dev.millrace.replicate.conflict.Referee;
import dev.millrace.replicate.extension.Agent;
import dev.millrace.replicate.extension.Redo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;

/** One connection's work for one assignment. It holds nothing that must outlive a failure. */
final class Session implements AutoCloseable {
    private final Source source;
    private final ChangeQueue queue;
    private final long replqLsn;
    private final Link link;
    private final Routes routes;
    private final Feed feed;
    private final Planner planner;
    private final Differ differ;
    private final Differ stillDiffer;
    private final Passes passes;
    private final Patches patches;
    private final Extensions extensions;
    private final Resender resender;
    private final Activity activity;
    private final Lane lane;
    private final Referee referee;
    private boolean resumed;
    private boolean changesWaited;
    private long reviewedLsn = -1;
    private boolean allAdopted;
    private boolean refereeIsBusy;

    Session(
            Upstream upstream,
            Assignment assignment,
            Target target,
            DecisionLog decisions,
            Referees referees,
            Agent agent,
            Shapes shapes,
            Activity activity) {
        source = upstream.source();
        queue = upstream.queue();
        this.activity = activity;
        replqLsn = assignment.subscription().replqLsn();
        link = Link.open(target, queue);
        routes = new Routes(assignment, target);
        patches = new Patches(link, routes);
        extensions = new Extensions(agent, link, source, routes);
        resender = new Resender(link, extensions);
        referees.askOnConflict(extensions::resolve);
        feed = new Feed(queue, link, new Delivery(link, routes, decisions, shapes, activity, patches, extensions));
        planner = new Planner(source, queue, link, routes, shapes, extensions);
        differ = new Differ(source, link, resender, feed::drainTo);
        stillDiffer = new Differ(
                source,
                link,
                resender,
                lsn -> changesWaited |= lsn > link.position().lsn());
        passes = new Passes(source, link, routes, differ, extensions, activity);
        lane = new SessionLane(source, link, routes, feed);
        referee = referees.open(lane, assignment);
        link.admit(referee);
    }

    /** Does work, and again for as long as an extension's answer has its transaction undone. */
    <T> T persevering(Function<Session, T> work) {
        while (true) {
            try {
                return work.apply(this);
            } catch (Redo redo) {
                feed.rewind();
                redo.prepare();
            }
        }
    }

    Lane lane() {
        return lane;
    }

    /** Takes up the target's position, which must come before anything is written outside a step. */
    Session resumed() {
        if (!resumed) {
            link.resume();
        }
        return this;
    }

    Link link() {
        return link;
    }

    Routes routes() {
        return routes;
    }

    /** Whether the link's position is the target's, and not just the queue's head. */
    boolean isResumed() {
        return resumed;
    }

    boolean isInStep() {
        return passes.allFollow() && !refereeIsBusy;
    }

    /** Applies a batch or, if that reaches the head, a stretch of a pass. Returns whether either is unfinished. */
    boolean step(Tally tally) {
        // The head is read first, so that the review sees any gap in the changes up to it.
        Commit head = queue.head();
        if (link.isNew()) {
            begin(head);
        } else if (!resumed) {
            link.resume();
            resumed = true;
            planner.review();
            lookForDamage();
        }
        if (reviewedLsn != head.lsn() || !allAdopted) {
            planner.review();
            reviewedLsn = head.lsn();
        }
        Map<Route, TableSchema> newcomers = allAdopted ? Map.of() : planner.newcomers();
        boolean more = referee.beforeBatch();
        if (link.position().lsn() < head.lsn()) {
            feed.advance(head.lsn());
            if (link.position().lsn() < head.lsn()) {
                return true;
            }
        }
        if (!allAdopted) {
            planner.adopt(newcomers);
            allAdopted = routes.all().stream().allMatch(route -> link.marks().containsKey(route.name()));
        }
        patches.apply(this::reconcile);
        if (passes.pending()) {
            passes.step(tally);
        }
        refereeIsBusy = referee.atHead();
        return refereeIsBusy || more || passes.pending() || patches.pending();
    }

    /** Whether the target still answers with our checkpoint. If so, it is also asked about its tables. */
    boolean ping() {
        if (!link.isCurrent()) {
            return false;
        }
        if (resumed && !link.isNew()) {
            planner.verifyDisturbed();
            reviewedLsn = -1;
        }
        return true;
    }

    /** One stretch of a compare, which applies changes on its way only if it may. Returns false at the end. */
    boolean compare(Comparison comparison, boolean mayApply) {
        if (!resumed && !link.isNew()) {
            isResumable();
        }
        return comparison.step(source, routes.all(), mayApply ? differ : stillDiffer, activity);
    }

    /** Whether a compare found changes in the queue that it could not apply. It forgets once asked. */
    boolean takeChangesWaited() {
        boolean waited = changesWaited;
        changesWaited = false;
        return waited;
    }

    /** Starts all tables afresh. It passes over the queue's backlog if told to, or if the target cannot go on from it. */
    void restart(Phase phase, boolean jump) {
        boolean jumped = jump || link.isNew() || !(resumed || isResumable());
        if (jumped) {
            feed.rewind();
            link.startAt(queue.head());
        }
        resumed = true;
        boolean afresh = phase == Phase.LOAD;
        // Emptying a table would be an edit like any other there, and would take its unsent rows with it.
        planner.restart(afresh && referee.isTwoWay() ? Phase.RESCUE : phase, jumped);
        referee.restarted(afresh);
        allAdopted = true;
    }

    /** Makes the rows that these changes name what they now are in the source. */
    void reconcile(List<Change> changes) {
        for (Route route : routes.all()) {
            List<Row> keys = changes.stream()
                    .filter(change -> routes.of(change.table()).contains(route))
                    .flatMap(change -> Changes.rowsOf(change).stream())
                    .toList();
            if (!keys.isEmpty()) {
                reconcile(route, keys);
            }
        }
    }

    private void reconcile(Route route, List<Row> keys) {
        Source.Chunk chunk = differ.find(route, keys);
        TableMark mark = link.marks().get(route.name());
        if (mark != null && mark.awaitsFullPass()) {
            return;
        }
        Map<RowKey, Change> outcome = new LinkedHashMap<>();
        for (Row key : keys) {
            Row mapped = route.mapping(key.schema()).key(key);
            outcome.put(RowKey.of(mapped), new Change.Delete(mapped));
        }
        Differ.mapped(route, chunk).forEach(row -> outcome.put(RowKey.of(row), new Change.Insert(row)));
        link.write(_ -> {
            if (resender.isNeeded()) {
                resender.merge(route, chunk, outcome.values());
                return;
            }
            ChangeBuffer buffer = new ChangeBuffer(link);
            outcome.values().forEach(change -> buffer.add(change, Leniency.ALL, 0));
            buffer.send();
        });
    }

    @Override
    public void close() {
        try (link) {
            referee.close();
        }
    }

    private void lookForDamage() {
        planner.recreateVanished();
        planner.verifyDisturbed();
    }

    /** A target with no checkpoint starts at the head, unless it has still to get a backlog from OpenADS's queue. */
    private void begin(Commit head) {
        link.startAt(head);
        Map<Route, TableSchema> newcomers = planner.newcomers();
        OptionalLong backlog = newcomers.isEmpty() ? OptionalLong.empty() : source.backlogAfter(replqLsn);
        if (backlog.isPresent() && backlog.getAsLong() >= queue.oldest().lsn() && needsBacklog(newcomers)) {
            link.startAt(queue.commitAt(backlog.getAsLong()).orElseThrow());
        }
        planner.adopt(newcomers);
        resumed = true;
    }

    /** A target that was copied from the source since then has the backlog already, and would clash with it. */
    private boolean needsBacklog(Map<Route, TableSchema> tables) {
        List<Route> populated = tables.keySet().stream()
                .filter(route ->
                        route.fit(Objects.requireNonNull(tables.get(route))).presence() == Target.Presence.POPULATED)
                .toList();
        if (!source.health().troubles().isEmpty()) {
            return !populated.isEmpty();
        }
        Comparison comparison = new Comparison();
        while (comparison.step(source, populated, stillDiffer, activity)) {
            if (comparison.tally().hasDifferences()) {
                return true;
            }
        }
        return false;
    }

    private boolean isResumable() {
        try {
            link.resume();
            return true;
        } catch (ProblemException unfit) {
            return false;
        }
    }
}
