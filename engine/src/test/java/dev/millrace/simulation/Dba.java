package dev.millrace.simulation;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.spi.TargetSpec;
import dev.millrace.testing.TestTables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** Runs the one subscription through the public API, and requires each request to keep its promise. */
final class Dba {
    /** How a request may be turned down, for instance because another came in between. */
    private static final Set<Code> REFUSALS =
            Set.of(Code.CANCELLED, Code.INVALID_ARGUMENT, Code.NOT_FOUND, Code.DUPLICATE_NAME, Code.MASS_DELETE);

    private final World world;
    private final LegacyWriter legacy;
    private final Oracle oracle;
    private final Random random;
    private final List<Action> actions;
    private final List<String> targets = new ArrayList<>();
    // By subscription id, why nothing may be committed for it.
    private final Map<String, String> silenced = new HashMap<>();
    private String target;
    private int requests;

    Dba(World world, LegacyWriter legacy, Oracle oracle) {
        this.world = world;
        this.legacy = legacy;
        this.oracle = oracle;
        random = world.plan.random(12);
        // A replay takes several requests to reach, any of which may fail.
        actions = world.plan.actions().stream()
                .flatMap(action -> Collections.nCopies(action == Action.REPLAY ? 4 : 1, action).stream())
                .toList();
        target = world.plan.firstTarget();
        targets.add(target);
    }

    /** {@code nested} if another request is under way. */
    void act(Owner owner, boolean nested) {
        if (owner.runners().isEmpty()) {
            create(owner);
        } else if (!actions.isEmpty()) {
            Action action = actions.get(random.nextInt(actions.size()));
            SubscriptionRunner runner = owner.runners().getFirst();
            // Most of the code runs only while it may apply.
            if (!runner.mayApply() && random.nextBoolean()) {
                letRun(owner, runner);
            } else if (!nested || (action != Action.RESTART && action != Action.REPLAY)) {
                tolerantly(() -> perform(action, owner, runner));
            } else {
                resume(owner, runner);
            }
        }
    }

    /** Once faults have ended: undoes what holds the subscription, and deals with any stop. */
    void tidyUp(Owner owner) {
        if (owner.runners().isEmpty()) {
            create(owner);
            return;
        }
        SubscriptionRunner runner = owner.runners().getFirst();
        if (!runner.mayApply()) {
            letRun(owner, runner);
        }
        Problem stop = runner.task().state().stoppedBy();
        if (stop != null) {
            oracle.checkTarget(runner.task(), runner.config());
            world.note("the DBA sees " + stop.code());
        }
        tolerantly(() -> {
            if (stop == null) {
                if (owner.isLevel() && oracle.hasClashingRows(runner.config())) {
                    skips(owner, runner).forEach(skip -> replay(owner, runner, skip));
                }
            } else if (stop.code() == Code.ANOTHER_APPLIER) {
                resume(owner, runner);
            } else {
                owner.engine.repairs().repair(runner.name());
                oracle.noteRepair();
            }
        });
    }

    List<String> targets() {
        return targets;
    }

    void beforeCommit(TargetSpec spec) {
        String reason = silenced.get(spec.subscriptionId());
        if (reason != null) {
            world.object("A commit for a subscription that is " + reason);
        }
    }

    private void perform(Action action, Owner owner, SubscriptionRunner runner) {
        String id = runner.config().target().subscriptionId();
        int request = ++requests;
        if (action != Action.REPLAY && action != Action.RESUME) {
            world.act(action, "");
        }
        switch (action) {
            case PAUSE -> {
                owner.engine.replication().pause(runner.name());
                if (request == requests) {
                    silenced.putIfAbsent(id, "paused");
                }
            }
            case RESUME -> resume(owner, runner);
            case EDIT -> edit(owner, runner.config().subscription());
            case RETARGET -> retarget(owner, runner.config().subscription());
            case DROP -> {
                target = runner.config().subscription().target();
                owner.engine.setup().apply(new Edit.DropSubscription(runner.name()));
                silenced.put(id, "dropped");
            }
            case REPAIR -> {
                if (random.nextInt(3) == 0) {
                    owner.engine.repairs().reload(runner.name());
                } else {
                    owner.engine.repairs().repair(runner.name());
                }
            }
            case COMPARE -> compare(owner, runner, request);
            case REPLAY -> skipAndReplay(owner, runner);
            case PROCESS -> owner.engine.replication().process();
            case RESTART -> {
                owner.scheduler.betweenTurns(() -> {});
                owner.close();
            }
        }
    }

    private void create(Owner owner) {
        world.note("the DBA creates a subscription for " + target);
        Subscription subscription = Subscription.of("branch", Dictionaries.PUBLICATION, target);
        tolerantly(() -> owner.engine.setup().apply(new Edit.CreateSubscription(subscription)));
    }

    private void letRun(Owner owner, SubscriptionRunner runner) {
        Subscription now = runner.config().subscription();
        if (now.enabled()) {
            resume(owner, runner);
        } else {
            tolerantly(() -> alter(owner, now, now.toBuilder().enabled(true), "enables"));
        }
    }

    private void resume(Owner owner, SubscriptionRunner runner) {
        world.act(Action.RESUME, "");
        String id = runner.config().target().subscriptionId();
        requests++;
        silenced.remove(id, "paused");
        try {
            tolerantly(() -> owner.engine.replication().resume(runner.name()));
        } finally {
            // It also ends a pause that came while it waited for its turn.
            silenced.remove(id, "paused");
        }
    }

    private void edit(Owner owner, Subscription now) {
        switch (random.nextInt(5)) {
            case 0 ->
                alter(owner, now, now.toBuilder().name(now.name().equals("branch") ? "outlet" : "branch"), "renames");
            case 1 -> alter(owner, now, now.toBuilder().enabled(!now.enabled()), "disables or enables");
            case 2 -> alter(owner, now, now.toBuilder().compareEvery(Duration.ofMinutes(1)), "schedules compares");
            default -> {
                List<Article> articles = owner.engine.setup().definitions().articles();
                Article article = articles.get(random.nextInt(articles.size()));
                String filter = article.filter().isEmpty() ? Oracle.FILTER : "";
                world.note("  filters %s by '%s'".formatted(article.name(), filter));
                owner.engine.setup().apply(new Edit.AlterArticle(article.name(), article.withFilter(filter)));
            }
        }
    }

    private void retarget(Owner owner, Subscription now) {
        // A skip holds for its change at any target, so a former target would lack the row.
        if (world.plan.has(Action.REPLAY) || random.nextBoolean()) {
            targets.add(Copies.address(random.nextInt(4) == 0, targets.size()));
            target = targets.getLast();
        } else {
            target = targets.get(random.nextInt(targets.size()));
        }
        alter(owner, now, now.toBuilder().target(target), "moves to " + target);
    }

    private void alter(Owner owner, Subscription now, Subscription.Builder next, String what) {
        world.note("  the DBA " + what);
        owner.engine.setup().apply(new Edit.AlterSubscription(now.name(), next.build()));
    }

    private void compare(Owner owner, SubscriptionRunner runner, int request) {
        boolean wasEqual = runner.mayApply() && Oracle.isInStep(runner.task()) && oracle.isTargetUndisturbed();
        CompareReport report = owner.engine.repairs().compare(runner.name());
        World.require(
                !wasEqual || request != requests || !report.drained() || report.differenceCount() == 0,
                () -> "A false alarm: " + report.differences());
    }

    /** Goes as far along clash, skip and replay as it gets. */
    private void skipAndReplay(Owner owner, SubscriptionRunner runner) {
        if (runner.task().state().stoppedBy() == null && (skips(owner, runner).isEmpty() || random.nextInt(4) == 0)) {
            owner.engine.replication().process();
            if (clash(owner, runner)) {
                owner.engine.replication().process();
            }
        }
        owner.engine
                .repairs()
                .stoppedChange(runner.name())
                .filter(stopped -> stopped.problem().code() == Code.KEY_EXISTS && oracle.isClash(stopped.change()))
                .ifPresent(stopped -> {
                    world.note("the DBA skips LSN " + stopped.change().lsn());
                    owner.engine
                            .repairs()
                            .resolve(runner.name(), Decision.of(stopped.change().lsn(), Decision.Kind.SKIP));
                });
        List<DecisionRecord> skips = skips(owner, runner);
        for (int times = skips.isEmpty() ? 0 : random.nextInt(4); times > 0; times--) {
            replay(owner, runner, skips.get(random.nextInt(skips.size())));
        }
    }

    /** Has one key entered at both ends. Nobody edits that row again. */
    private boolean clash(Owner owner, SubscriptionRunner runner) {
        String address = runner.config().target().address();
        // The program at the target keeps no index.
        List<SourceTable> tables = world.plan.tables().stream()
                .filter(table -> Copies.isSqlite(address) || !table.indexed)
                .toList();
        if (tables.isEmpty() || !owner.runners().contains(runner) || !runner.mayApply() || !oracle.isLevel(owner)) {
            return false;
        }
        legacy.finish();
        SourceTable table = tables.get(random.nextInt(tables.size()));
        Truth.Edit ours = new Truth.Edit(table, null, world.truth.newRow(table));
        Version theirs = new Version(ours.after().id(), 0, ours.after().memo());
        world.act(Action.REPLAY, "after both ends have entered " + ours);
        world.truth.allow(ours);
        TestTables.open(world.outside, World.SOURCE.resolve(table.fileName()), "")
                .append(ours.after().values().toArray());
        world.truth.done(ours);
        world.truth.freeze(ours.after());
        world.copies.insert(address, table, theirs);
        oracle.noteClash(theirs);
        return true;
    }

    private void replay(Owner owner, SubscriptionRunner runner, DecisionRecord skip) {
        world.note("the DBA replays LSN " + skip.decision().lsn());
        owner.engine.repairs().replay(runner.name(), skip.decision().lsn());
        world.replays++;
    }

    private static List<DecisionRecord> skips(Owner owner, SubscriptionRunner runner) {
        return owner.engine.repairs().decisions(runner.name());
    }

    private void tolerantly(Runnable request) {
        try {
            request.run();
        } catch (ProblemException refused) {
            if (!REFUSALS.contains(refused.code()) && !oracle.isJustified(refused.code())) {
                throw refused;
            }
            world.note("  refused: " + refused.getMessage());
        }
    }
}
