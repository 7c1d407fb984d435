package dev.millrace.simulation;

import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.subscription.SubscriptionConfig;
import dev.millrace.runtime.subscription.SubscriptionFeatures;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.simulation.SteppedScheduler.SteppedWorker;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.spi.SourceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays one plan: steps of every actor in an order that the seed decides, then calm until all has settled. */
final class Schedule implements SourceIncidents.Stage {
    private static final int MAX_ROUNDS_TO_SETTLE = 30;
    private static final int SHORT_ROUNDS = 20;

    private final World world;
    private final Plan plan;
    private final Random random;
    private final LegacyWriter legacy;
    private final ApiWriter api;
    private final BranchProgram branch;
    private final Hazards hazards;
    private final Oracle oracle;
    private final Mishaps mishaps;
    private final Dba dba;
    private @Nullable Owner owner;
    private SimulatedDisk process;
    private FaultyConnectors connectors;
    // How many requests are waiting for a turn.
    private int nesting;
    private boolean loaded;

    Schedule(Plan plan) {
        this.plan = plan;
        this.world = World.unchecked(() -> new World(plan));
        this.random = plan.random(7);
        this.legacy = new LegacyWriter(world);
        this.api = new ApiWriter(world);
        this.hazards = new Hazards(world, legacy);
        this.branch = new BranchProgram(world);
        this.oracle = new Oracle(world, branch);
        this.mishaps = new Mishaps(world);
        this.dba = new Dba(world, legacy, oracle);
    }

    /** Throws if the oracle objects. */
    void run() throws IOException {
        try (Copies _ = world.copies) {
            try {
                play();
            } catch (IOException | RuntimeException | AssertionError failure) {
                noteTables();
                throw failure;
            } finally {
                if (connectors != null) {
                    connectors.closeDatabases();
                }
            }
        }
    }

    private void play() throws IOException {
        if (plan.has(Fault.LYING_TIMES)) {
            world.strike(Fault.LYING_TIMES, "from the start");
            world.machine.setTimesLie(true);
        }
        // Most schedules get to a loaded target early, since most of the code runs only after that.
        if (random.nextInt(4) > 0) {
            asOwner(live -> capture(live, false));
            asOwner(this::apply);
        }
        for (int step = 0; step < plan.steps(); step++) {
            world.pass(Duration.ofMillis(random.nextInt(4) == 0 ? random.nextInt(5000) : random.nextInt(100)));
            step();
            if (!plan.actions().isEmpty() && random.nextInt(3) == 0) {
                actAsDba();
            }
            if (loaded && random.nextInt(isUp() ? 8 : 2) == 0) {
                branch.act();
            }
        }
        asOwner(live -> capture(live, false));
        asOwner(this::apply);
        if (!plan.actions().isEmpty() && random.nextBoolean()) {
            // A long request seldom gets far among faults, and races need none.
            hazards.suspendedFor(() -> IntStream.range(0, random.nextInt(2, 7)).forEach(_ -> actAsDba()));
        }
        hazards.end();
        legacy.finish();
        settle();
        new SourceIncidents(world, legacy, oracle, this).happen();
        // What seemed settled must also have been durable.
        if (plan.has(Fault.POWER_CUT) || plan.strike() != null) {
            world.strike(Fault.POWER_CUT, "at rest");
            world.machine.cutPower();
            settle();
        }
    }

    @Override
    public void runWithNothingQueued() {
        hazards.resumedFor(() -> {
            for (int steps = random.nextInt(6); steps > 0; steps--) {
                world.pass(Duration.ofMillis(random.nextInt(5000)));
                if (plan.has(Fault.KILL) && random.nextInt(3) == 0) {
                    process.kill();
                }
                asOwner(live -> capture(live, random.nextInt(4) == 0));
                asOwner(this::apply);
                World.require(oracle.hasCapturedAll(), () -> "Queued what should have waited");
            }
        });
    }

    @Override
    public Owner captureCalmly() {
        asOwner(live -> capture(live, true));
        return Objects.requireNonNull(owner);
    }

    List<String> trace() {
        return World.withoutIds(world.trace);
    }

    /** Ends the trace of a failure with what the files hold. */
    private void noteTables() {
        List<Path> folders = Stream.concat(
                        Stream.of(World.SOURCE),
                        dba.targets().stream()
                                .filter(target -> !Copies.isSqlite(target))
                                .map(Copies::pathOf))
                .toList();
        for (SourceTable table : plan.tables()) {
            for (Path folder : folders) {
                world.note(folder.resolve(table.fileName()) + " holds " + table.describe(world.outside, folder));
            }
        }
    }

    Set<Fault> struck() {
        return world.struck;
    }

    Set<Action> acted() {
        return world.acted;
    }

    int replays() {
        return world.replays;
    }

    List<SimulatedDisk.Io> writes() {
        return hazards.writes();
    }

    private void step() throws IOException {
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> IntStream.range(0, random.nextInt(1, 20)).forEach(_ -> legacy.step());
            case 3 -> legacy.step();
            case 4, 5, 6, 7 -> asOwner(live -> capture(live, random.nextInt(4) == 0));
            case 8, 9, 10 -> asOwner(this::apply);
            case 11, 12 -> asOwner(live -> api.transact(live.engine.tables()));
            case 13 -> asOwner(this::upkeep);
            case 14 -> asOwner(plan.has(Fault.SECOND_OWNER) ? this::applyAsRival : this::apply);
            default -> mishaps.happen(isUp());
        }
    }

    private void actAsDba() {
        asOwner(live -> {
            try {
                dba.act(live, nesting > 0);
            } finally {
                if (live.isClosed()) {
                    process.kill();
                }
            }
        });
    }

    /** What the timer, the legacy program and a second DBA do while a request waits for its turn. */
    private void interleave() {
        if (nesting > 0 || hazards.haveEnded() || random.nextInt(3) > 0) {
            return;
        }
        observe();
        nesting++;
        world.note("meanwhile {");
        for (int steps = random.nextInt(1, 5); steps > 0 && isUp(); steps--) {
            switch (random.nextInt(6)) {
                case 0, 1 -> {
                    IntStream.range(0, random.nextInt(1, 20)).forEach(_ -> legacy.step());
                    asOwner(live -> capture(live, random.nextBoolean()));
                }
                case 2 -> asOwner(this::apply);
                case 3 -> asOwner(this::upkeep);
                default -> actAsDba();
            }
        }
        world.note("}");
        nesting--;
        if (!isUp()) {
            throw new Killed();
        }
    }

    /** Starts the owner if it is down. It may die or fail at any point. */
    private void asOwner(Consumer<Owner> work) {
        if (!isUp()) {
            start();
        }
        Owner live = owner;
        if (live != null) {
            survive(() -> work.accept(live));
            observe();
        }
    }

    private void start() {
        world.note("start");
        owner = null;
        if (connectors != null) {
            connectors.closeDatabases();
        }
        process = hazards.startProcess();
        connectors = new FaultyConnectors(process, world.copies::realAddress, hazards::isReplyLost, dba::beforeCommit);
        survive(() -> owner = new Owner(process, world, World.DICTIONARY, connectors));
        if (owner == null) {
            process.kill();
        } else {
            owner.scheduler.betweenTurns(this::interleave);
        }
        observe();
    }

    private boolean isUp() {
        return owner != null && !process.isDead();
    }

    private void observe() {
        world.requireNoObjection();
        if (isUp()) {
            hazards.suspendedFor(() -> oracle.followQueue(owner));
        }
    }

    private void survive(Runnable work) {
        try {
            work.run();
        } catch (Killed _) {
            world.note("  died");
        } catch (ProblemException e) {
            World.require(
                    e.code().effect() == Code.Effect.PASSES || process.isDead() || oracle.isJustified(e.code()),
                    () -> "Failed for good: " + e.code() + " " + e.getMessage());
            world.note("  failed: " + e.getMessage());
        }
    }

    private void capture(Owner live, boolean thorough) {
        world.note(thorough ? "capture thoroughly" : "capture");
        for (Problem trouble : live.capture(thorough)) {
            world.note("  trouble: " + trouble.message());
            World.require(
                    trouble.code().effect() != Code.Effect.STOPS
                            && !trouble.message().contains("internal error"),
                    () -> "Capture stopped: " + trouble.code() + " " + trouble);
        }
    }

    private void upkeep(Owner live) {
        world.note("upkeep");
        live.upkeep();
    }

    private void apply(Owner live) {
        if (live.source.health().checkedAt() == null) {
            // The timer applies nothing before it has captured.
            capture(live, false);
            observe();
        }
        for (SubscriptionRunner runner : live.runners()) {
            apply(runner.task(), runner.config(), live.appliers().getFirst()::runRound);
        }
    }

    private void apply(SubscriptionTask task, SubscriptionConfig config, Runnable step) {
        world.note("apply");
        SubscriptionTask.View before = task.view();
        step.run();
        observe();
        SubscriptionTask.View view = task.view();
        loaded |= Oracle.isInStep(task);
        world.note("  at " + (view.position() == null ? null : view.position().lsn())
                + (view.waitingFor() == null ? "" : ", " + view.waitingFor().message()));
        // Where others change the target, a view is only as good as its last commit.
        boolean committed = before.position() != null && !before.position().equals(view.position());
        if (committed || !(world.struck.contains(Fault.RESTORE) || world.struck.contains(Fault.SECOND_OWNER))) {
            oracle.checkTarget(task, config);
        }
    }

    /** It shares our queue, as if it ran from a copy of it, and keeps its own state. */
    private void applyAsRival(Owner live) {
        if (live.runners().isEmpty() || live.source.health().checkedAt() == null) {
            return;
        }
        world.strike(Fault.SECOND_OWNER, "applies");
        SubscriptionConfig config = live.runners().getFirst().config();
        SimulatedDisk other = hazards.startProcess();
        FaultyConnectors its = new FaultyConnectors(other, world.copies::realAddress, hazards::isReplyLost, _ -> {});
        SourceContext context = new SourceContext(other, world, live.source, live.queue);
        Path folder = World.ROOT
                .resolve("rival")
                .resolve(Copies.pathOf(config.target().address()).getFileName());
        try {
            SubscriptionTask rival = new SubscriptionTask(
                    context,
                    folder,
                    config.assignment(),
                    new SubscriptionFeatures(
                            context, folder, World.DICTIONARY, config.subscription(), null, (_, _) -> {}),
                    () -> its.open(context, config.target(), folder.resolve("target.json")));
            rival.retry();
            apply(rival, config, rival::step);
            rival.close();
        } finally {
            other.kill();
            its.closeDatabases();
        }
    }

    /** Time alone must bring the target level, but for stops that the faults justify, which the DBA repairs. */
    @Override
    public void settle() throws IOException {
        for (int round = 0; !isSettled(round); round++) {
            World.require(
                    round < MAX_ROUNDS_TO_SETTLE,
                    () -> "It does not settle"
                            + (oracle.hasCapturedAll() ? ": apply is stuck" : ": capture misses a change"));
            // At a budget of a few bytes a second, a table that was held rests for an hour before it is read again.
            world.pass(round < SHORT_ROUNDS ? Duration.ofSeconds(30) : Duration.ofMinutes(30));
            asOwner(this::upkeep);
            asOwner(live -> {
                if (live.source.health().troubles().stream()
                        .anyMatch(trouble -> trouble.problem().code() == Code.MASS_DELETE)) {
                    live.engine.replication().approve("");
                }
                capture(live, false);
            });
            asOwner(dba::tidyUp);
            asOwner(live -> {
                // A worker that nobody wakes must not be helped along.
                if (live.appliers().stream().allMatch(SteppedWorker::isDue)) {
                    apply(live);
                }
            });
            oracle.checkSource();
        }
        oracle.checkConverged(owner.runners().getFirst().config());
    }

    private boolean isSettled(int rounds) {
        return rounds > 0
                && owner != null
                && !owner.runners().isEmpty()
                && oracle.hasCapturedAll()
                && owner.source.health().troubles().isEmpty()
                && owner.isLevel()
                && owner.engine
                                .replication()
                                .status()
                                .subscriptions()
                                .getFirst()
                                .state()
                        == SubscriptionStatus.State.CAUGHT_UP
                && !oracle.hasClashingRows(owner.runners().getFirst().config());
    }
}
