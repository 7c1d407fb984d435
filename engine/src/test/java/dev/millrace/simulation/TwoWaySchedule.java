package dev.millrace.simulation;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plays one seed with a hub and three branches: edits everywhere, outages and crashes, then calm until all has settled. */
final class TwoWaySchedule implements InstantSource {
    private static final int MAX_ROUNDS_TO_SETTLE = 60;
    private static final int FIRST_KEY_AFTER_BACKUP = 900_000;
    private static final List<String> RULES = List.of("stop", "source_wins", "target_wins", "newest:STAMP", "merge");

    final Set<Fault> struck = EnumSet.noneOf(Fault.class);
    final Set<ConflictRecord.Kind> conflictKinds = EnumSet.noneOf(ConflictRecord.Kind.class);

    private final List<String> trace = new ArrayList<>();
    private final Plan plan;
    private final Random random;
    private final Machine machine;
    private final Clerks clerks;
    private final TwoWayOracle oracle;
    private final List<Article> articles;
    private final boolean mayStop;
    private final int writesPerFault;
    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private @Nullable Owner owner;
    private SimulatedDisk process;
    private int unreachableSite;
    private int fullFor;
    private boolean calm;
    private boolean open;
    private boolean mayBeTorn;

    TwoWaySchedule(Plan plan) {
        this.plan = plan;
        random = plan.random(10);
        machine = new Machine(this, plan.random(11));
        plan.equip(machine);
        boolean keepApart = random.nextInt(5) == 0;
        boolean filtered = random.nextBoolean();
        ConflictRule rule = ConflictRule.parse(RULES.get(random.nextInt(RULES.size())));
        mayStop = !keepApart && (rule.kind() == ConflictRule.Kind.STOP || rule.kind() == ConflictRule.Kind.MERGE);
        clerks = new Clerks(machine.mount(), plan.random(12), keepApart, trace::add);
        oracle = new TwoWayOracle(clerks, keepApart, filtered);
        articles = IntStream.range(1, Clerks.SITES)
                .mapToObj(site -> Article.of("all", "items", List.of("ID"))
                        .withConflicts(rule)
                        .withFilter(filtered ? "ZONE = 0 OR ZONE = " + site : ""))
                .toList();
        writesPerFault = random.nextInt(40, 400);
        trace.add("rule %s, filtered %s, apart %s".formatted(rule.text(), filtered, keepApart));
    }

    @Override
    public Instant instant() {
        return now;
    }

    /** Throws if the oracle objects. */
    void run() throws IOException {
        clerks.createAtHub();
        Dictionaries.createHub(machine.mount(), articles);
        machine.setTimesLie(plan.has(Fault.LYING_TIMES));
        // The load and the joining meet faults too, but the branches open only once they are over.
        for (int site = 1; site < Clerks.SITES; site++) {
            step(site);
        }
        settle();
        open = true;
        oracle.look();
        calm = false;
        for (int step = 0; step < 4 * plan.steps(); step++) {
            now = now.plusMillis(random.nextInt(4) == 0 ? random.nextInt(5000) : random.nextInt(100));
            act();
        }
        settle();
        if (plan.has(Fault.POWER_CUT)) {
            cutPower("at rest");
            settle();
        }
        List<ConflictRecord> conflicts = conflictsOf(owner);
        conflicts.forEach(conflict -> conflictKinds.add(conflict.kind()));
        oracle.checkAtRest(conflicts);
        if (plan.has(Fault.SOURCE_RESTORE) && !plan.has(Fault.LYING_TIMES)) {
            restoreOneTable(random.nextInt(Clerks.SITES));
        }
    }

    /** Whatever strikes before or while the DBA brings it forward, no site ends without a newer row. */
    private void restoreOneTable(int site) throws IOException {
        open = false;
        Disk disk = machine.mount();
        Path table = Clerks.fileAt(site);
        Map<Path, byte[]> backup = new TreeMap<>();
        for (Path file : List.of(table, table.resolveSibling("items.fpt"))) {
            backup.put(file, disk.readAll(file));
        }
        long backedUpNanos = disk.stat(table).orElseThrow().modifiedNanos();
        for (int key = FIRST_KEY_AFTER_BACKUP; key < FIRST_KEY_AFTER_BACKUP + 2; key++) {
            now = now.plusSeconds(30);
            TestTables.open(disk, Clerks.fileAt(random.nextInt(Clerks.SITES)), "")
                    .append(key, 0, "newer", 1, 1, "newer");
            settle();
        }
        Map<Long, Map<String, String>> newer = clerks.rowsAt(0);
        for (Map.Entry<Path, byte[]> file : backup.entrySet()) {
            disk.replace(file.getKey(), file.getValue());
        }
        machine.setTime(table, backedUpNanos);
        strike(Fault.SOURCE_RESTORE, "of site " + site);
        for (int round = 0; round < MAX_ROUNDS_TO_SETTLE && (round < 4 || !oracle.areEqual()); round++) {
            calm = round >= 4;
            now = now.plusSeconds(30);
            asOwner("capture at the hub", live -> live.capture(false));
            IntStream.range(1, Clerks.SITES).forEach(this::step);
            asOwner("the DBA brings site " + site + " forward", TwoWaySchedule::bringForward);
        }
        settle();
        World.require(clerks.rowsAt(0).equals(newer), () -> "A restore has cost rows: " + clerks.rowsAt(0));
    }

    List<String> trace() {
        return World.withoutIds(trace);
    }

    void noteTables() {
        try {
            calm = true;
            for (int site = 0; site < Clerks.SITES; site++) {
                trace.add("site " + site + " holds " + clerks.rowsAt(site).values());
            }
            if (owner != null && !process.isDead()) {
                conflictsOf(owner).forEach(conflict -> trace.add(conflict.toString()));
            }
        } catch (ProblemException | AssertionError unreadable) {
            trace.add(unreadable.getMessage());
        }
    }

    private void act() {
        int site = random.nextInt(1, Clerks.SITES);
        int dice = random.nextInt(26);
        if (dice < 9) {
            IntStream.range(0, random.nextInt(1, 4)).forEach(_ -> letClerkAct(random.nextInt(Clerks.SITES), false));
        } else if (dice < 13) {
            asOwner("capture at the hub", live -> live.capture(random.nextInt(4) == 0));
        } else if (dice < 21) {
            step(site);
        } else if (dice == 21) {
            unreachableSite = unreachableSite == 0 ? site : 0;
            trace.add("unreachable: site " + unreachableSite);
        } else if (dice == 22) {
            asOwner(
                    "the DBA looks at site " + site,
                    live -> audit(live, live.runners().get(site - 1)));
        } else if (dice == 23) {
            asOwner("upkeep", Owner::upkeep);
        } else if (dice == 24) {
            asOwner(
                    "the DBA pauses or resumes site " + site,
                    live -> pauseOrResume(live, live.runners().get(site - 1)));
        } else {
            asOwner(
                    "the DBA overturns at site " + site,
                    live -> overturn(live, live.runners().get(site - 1)));
        }
    }

    private void step(int site) {
        asOwner("step of site " + site, live -> {
            SubscriptionRunner runner = live.runners().get(site - 1);
            SubscriptionTask task = runner.task();
            if (task.state().isPaused() && (calm || random.nextInt(3) == 0)) {
                live.engine.replication().resume(runner.name());
            }
            decideIfStopped(live, runner);
            live.appliers().get(site - 1).runRound();
            Problem problem = task.state().stoppedBy() == null
                    ? task.view().waitingFor()
                    : task.state().stoppedBy();
            if (problem != null) {
                trace.add("  " + problem.message());
            }
        });
    }

    private void decideIfStopped(Owner live, SubscriptionRunner runner) {
        Problem stop = runner.task().state().stoppedBy();
        if (stop == null || !runner.mayApply()) {
            return;
        }
        World.require(stop.code() == Code.CONFLICT, () -> "Stopped: " + stop.code() + " " + stop);
        List<ConflictRecord> newest = live.engine.conflicts().list(runner.name(), 1);
        if (newest.isEmpty() || newest.getFirst().outcome() != ConflictRecord.Outcome.OPEN) {
            live.engine.replication().resume(runner.name());
            return;
        }
        ConflictRecord conflict = newest.getFirst();
        Conflicts.Side side = conflict.kind() == ConflictRecord.Kind.REFUSED ? Conflicts.Side.SOURCE : anySide();
        trace.add("  the DBA keeps the %s of conflict %d".formatted(side, conflict.id()));
        live.engine.conflicts().keep(runner.name(), conflict.id(), side, false);
    }

    private static void pauseOrResume(Owner live, SubscriptionRunner runner) {
        if (runner.mayApply()) {
            live.engine.replication().pause(runner.name());
        } else {
            live.engine.replication().resume(runner.name());
        }
    }

    /** Whatever is on its way, a compare finds nothing and a repair overwrites nothing. */
    private void audit(Owner live, SubscriptionRunner runner) {
        if (!runner.mayApply()) {
            return;
        }
        if (runner.task().state().stoppedBy() == null && random.nextBoolean()) {
            if (mayStop) {
                // The whole request would meet a conflict on its way, and free the stop by overwriting.
                runner.locked(runner.auditor()::startRepair);
            } else {
                live.engine.repairs().repair(runner.name());
            }
            return;
        }
        CompareReport report = live.engine.repairs().compare(runner.name());
        World.require(
                !report.drained() || report.differenceCount() == 0, () -> "A false alarm: " + report.differences());
    }

    private void overturn(Owner live, SubscriptionRunner runner) {
        List<ConflictRecord> decided = live.engine.conflicts().list(runner.name(), 5);
        if (runner.mayApply() && Oracle.isInStep(runner.task()) && !decided.isEmpty()) {
            long id = decided.get(random.nextInt(decided.size())).id();
            try {
                live.engine.conflicts().keep(runner.name(), id, anySide(), random.nextBoolean());
            } catch (ProblemException pending) {
                if (pending.code() != Code.NOT_FOUND) {
                    throw pending;
                }
            }
        }
    }

    /** Answers the first question about a restore. */
    private static void bringForward(Owner live) {
        for (SubscriptionStatus status : live.engine.replication().status().subscriptions()) {
            for (Hold hold : status.holds()) {
                if (hold.question().code() == Code.TABLE_RESTORED) {
                    live.engine.replication().answer(status.name(), hold, HoldAnswer.BRING_FORWARD);
                    return;
                }
            }
        }
    }

    /** Every conflict of every subscription. */
    static List<ConflictRecord> conflictsOf(Owner owner) {
        return owner.runners().stream()
                .flatMap(runner -> owner.engine.conflicts().list(runner.name(), Integer.MAX_VALUE).stream())
                .toList();
    }

    private long moves() {
        return owner.runners().stream()
                .mapToLong(runner -> runner.branch().moves())
                .sum();
    }

    private Conflicts.Side anySide() {
        return random.nextBoolean() ? Conflicts.Side.SOURCE : Conflicts.Side.TARGET;
    }

    /** Nobody edits a record that a power cut tore before we have repaired it, which nobody could help. */
    private void letClerkAct(int site, boolean hurried) {
        if (open && !mayBeTorn) {
            oracle.lookAtOurWrites();
            // A row of an unfinished commit that is both deleted and moved by a PACK is added again.
            clerks.act(site, hurried, !hurried && !process.isDead() && owner != null && hasRecovered());
            oracle.look();
        }
    }

    /** Starts the owner if it is down. It may die or fail at any point. */
    private void asOwner(String what, Consumer<Owner> work) {
        if (owner == null || process.isDead()) {
            trace.add("start");
            owner = null;
            process = machine.start(this::before);
            FaultyConnectors connectors = new FaultyConnectors(process, address -> address, this::isReplyLost, _ -> {});
            survive(() -> {
                Owner started = new Owner(process, this, Clerks.DICTIONARY, connectors);
                started.capture(false);
                owner = started;
            });
            if (owner == null) {
                process.kill();
                return;
            }
        }
        trace.add(what);
        survive(() -> work.accept(owner));
        if (mayBeTorn && !process.isDead()) {
            mayBeTorn = !hasRecovered();
            if (!mayBeTorn && open) {
                oracle.look();
            }
        }
    }

    private boolean hasRecovered() {
        return owner.runners().stream()
                .map(runner -> runner.task().view())
                .allMatch(view -> view.position() != null && view.waitingFor() == null);
    }

    private void survive(Runnable work) {
        try {
            work.run();
        } catch (Killed _) {
            trace.add("  died");
        } catch (ProblemException e) {
            World.require(
                    e.code().effect() == Code.Effect.PASSES
                            || e.code() == Code.CONFLICT
                            || e.code() == Code.CANCELLED
                            || process.isDead(),
                    () -> "Failed for good: " + e.code() + " " + e.getMessage());
            trace.add("  failed: " + e.getMessage());
        }
    }

    /** Time and the DBA's choices alone must make all sites equal, after which nothing more is written. */
    private void settle() {
        calm = true;
        unreachableSite = 0;
        int quiet = 0;
        for (int round = 0; quiet < 2; round++) {
            World.require(round < MAX_ROUNDS_TO_SETTLE, () -> "It does not settle");
            now = now.plusSeconds(30);
            long moves = owner == null || process.isDead() ? -1 : moves();
            asOwner("capture at the hub", live -> live.capture(false));
            IntStream.range(1, Clerks.SITES).forEach(this::step);
            quiet = moves() == moves && owner.isLevel() && oracle.areEqual() ? quiet + 1 : 0;
        }
        if (open) {
            oracle.lookAtOurWrites();
        }
    }

    private boolean isReplyLost() {
        boolean lost = !calm && plan.has(Fault.LOST_REPLY) && random.nextInt(5) == 0;
        if (lost) {
            strike(Fault.LOST_REPLY, "of a commit");
        }
        return lost;
    }

    private Outcome before(Io io, Path path) {
        Outcome outcome = calm ? Outcome.SUCCEEDS : disturb(io, path);
        return io == Io.SYNC && plan.syncLeftOut().test(path) ? Outcome.IS_LEFT_OUT : outcome;
    }

    private Outcome disturb(Io io, Path path) {
        if (unreachableSite > 0
                && path.startsWith(Clerks.fileAt(unreachableSite).getParent())) {
            return Outcome.FAILS;
        }
        for (int site = 0; site < Clerks.SITES; site++) {
            if (path.equals(Clerks.fileAt(site)) && random.nextInt(io == Io.READ ? 150 : 12) == 0) {
                letClerkAct(site, true);
            }
        }
        if (io == Io.READ || io == Io.LOCK) {
            return Outcome.SUCCEEDS;
        }
        List<Fault> faults = Fault.AT_IO.stream().filter(plan::has).toList();
        if (!faults.isEmpty() && random.nextInt(writesPerFault) < (io == Io.SYNC ? 2 : 1)) {
            Fault fault = faults.get(random.nextInt(faults.size()));
            String where = "before " + io + " of " + path;
            if (fault == Fault.POWER_CUT) {
                cutPower(where);
            } else if (fault != Fault.FAILED_SYNC || io == Io.SYNC) {
                strike(fault, where);
                if (fault == Fault.FAILED_SYNC) {
                    return Outcome.FAILS;
                } else if (fault == Fault.KILL) {
                    process.kill();
                } else {
                    fullFor = random.nextInt(1, 30);
                }
            }
        }
        return fullFor > 0 && fullFor-- > 0 && io == Io.GROW ? Outcome.FAILS : Outcome.SUCCEEDS;
    }

    private void cutPower(String where) {
        strike(Fault.POWER_CUT, where);
        mayBeTorn = true;
        machine.cutPower();
    }

    private void strike(Fault fault, String where) {
        struck.add(fault);
        trace.add("  !! " + fault + " " + where);
    }
}
