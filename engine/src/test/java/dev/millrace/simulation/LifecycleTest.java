package dev.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Article;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.TargetConnectors;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Scripts for faults that random schedules have found, since a seed holds only as long as the code does. */
class LifecycleTest extends WithSilentLog {
    private static final String NAME = "branch";
    private static final SourceTable TABLE = SourceTable.ORDERS;
    private static final Path COPY = World.TARGET.resolve(TABLE.fileName());

    private World world;
    private SimulatedDisk process;
    private SimulatedDisk.Interference interference = (_, _) -> Outcome.SUCCEEDS;
    private Owner owner;

    @Test
    void aRowWhoseKeyChangeIsQueuedWhenAFilterComesToHideItLeavesTheTarget() throws IOException {
        load(1);
        source().update(1, "ID", 10);
        owner.capture(true);

        Article article = TABLE.article().withFilter("ID > 3");
        owner.engine.setup().apply(new Edit.AlterArticle(article.name(), article));
        owner.engine.replication().process();

        assertThat(keysIn(World.TARGET)).containsExactlyInAnyOrder("4", "5", "6", "10");
    }

    @Test
    void aReloadEmptiesNothingOnceAPauseHasReturned() throws IOException {
        int refused = 0;
        for (int turn = 0; turn < 4; turn++) {
            load(1);
            AtomicInteger left = new AtomicInteger(turn);
            owner.scheduler.betweenTurns(() -> {
                if (left.getAndDecrement() == 0) {
                    owner.engine.replication().pause(NAME);
                }
            });
            try {
                owner.engine.repairs().reload(NAME);
            } catch (ProblemException paused) {
                refused++;
            }
            assertThat(keysIn(World.TARGET)).hasSize(left.get() < 0 ? SourceTable.FIRST_ROWS : 0);
        }
        assertThat(refused).isGreaterThan(1);
    }

    @Test
    void aTargetThatAReloadHasEmptiedIsNotCaughtUp() throws IOException {
        load(1);

        owner.engine.repairs().reload(NAME);

        assertThat(keysIn(World.TARGET)).isEmpty();
        assertThat(state()).isNotEqualTo(State.CAUGHT_UP);
    }

    @Test
    void aSubscriptionThatHasJustBeenGivenAnotherTargetIsNotCaughtUp() throws IOException {
        load(1);

        Subscription moved = Subscription.of(NAME, Dictionaries.PUBLICATION, Copies.address(false, 1));
        owner.engine.setup().apply(new Edit.AlterSubscription(NAME, moved));

        assertThat(state()).isNotEqualTo(State.CAUGHT_UP);
    }

    @Test
    void theQueueIsKeptForACheckpointThatOnlyTheTargetKnows() throws IOException {
        open(1);
        owner.capture(false);
        owner.runners().getFirst().drain();
        process.kill();
        start();
        for (int id = 10; id < 60; id++) {
            append(id);
            owner.capture(true);
            world.pass(Duration.ofSeconds(2));
            owner.upkeep();
        }

        owner.engine.replication().process();

        assertThat(state()).isEqualTo(State.CAUGHT_UP);
        assertThat(keysIn(World.TARGET)).isEqualTo(keysIn(World.SOURCE));
    }

    @Test
    void theTimerAppliesThoughARequestWasTheFirstToCapture() throws IOException {
        open(1);
        owner.appliers().getFirst().runRound();

        owner.capture(true);
        owner.capture(false);

        assertThat(owner.appliers().getFirst().isDue()).isTrue();
    }

    @Test
    void aNewSubscriptionFinishesTheCommitThatADroppedOneLeftHalfWritten() throws IOException {
        load(1);
        append(10);
        interference = (io, path) -> {
            if (io == Io.GROW && path.equals(COPY)) {
                process.kill();
            }
            return Outcome.SUCCEEDS;
        };
        assertThatThrownBy(owner.engine.replication()::process).isInstanceOf(Killed.class);
        AtomicBoolean unreachable = new AtomicBoolean(true);
        interference =
                (_, path) -> unreachable.get() && path.startsWith(World.TARGET) ? Outcome.FAILS : Outcome.SUCCEEDS;
        start();
        owner.engine.setup().apply(new Edit.DropSubscription(NAME));
        unreachable.set(false);

        Subscription next = Subscription.of(NAME, Dictionaries.PUBLICATION, World.TARGET.toString());
        owner.engine.setup().apply(new Edit.CreateSubscription(next));
        owner.engine.replication().process();

        assertThat(state()).isEqualTo(State.CAUGHT_UP);
        assertThat(keysIn(World.TARGET)).contains("10");
    }

    @Test
    void aRenameWhoseSaveWasKilledBeforeItsSyncSurvivesAPowerCutOnceItWasSeen() throws IOException {
        for (int seed = 1; seed <= 6; seed++) {
            load(seed);
            interference = (io, path) -> {
                if (io == Io.SYNC && path.equals(World.SOURCE) && wasJustRenamed()) {
                    process.kill();
                }
                return Outcome.SUCCEEDS;
            };
            Subscription renamed = Subscription.of("outlet", Dictionaries.PUBLICATION, World.TARGET.toString());
            assertThatThrownBy(() -> owner.engine.setup().apply(new Edit.AlterSubscription(NAME, renamed)))
                    .isInstanceOf(Killed.class);
            interference = (_, _) -> Outcome.SUCCEEDS;
            start();
            world.machine.cutPower();
            start();

            assertThat(owner.engine.setup().definitions().problems()).isEmpty();
            assertThat(owner.runners().getFirst().name()).isEqualTo("outlet");
        }
    }

    @Test
    void theChangesThatARequestAppliesOnItsWayShowInThePosition() throws IOException {
        load(1);
        TestTables.open(world.outside, COPY, "")
                .append(TABLE.firstRow(10).values().toArray());
        append(10);
        owner.engine.replication().process();
        long lsn = owner.engine
                .repairs()
                .stoppedChange(NAME)
                .orElseThrow()
                .change()
                .lsn();
        owner.engine.repairs().resolve(NAME, Decision.of(lsn, Decision.Kind.SKIP));
        append(11);
        owner.capture(true);
        SubscriptionRunner runner = owner.runners().getFirst();
        runner.run(() -> runner.stopDecisions().replay(lsn));

        assertThat(keysIn(World.TARGET)).contains("11");
        assertThat(runner.task().view().position()).isEqualTo(owner.queue.head());
    }

    @Test
    void aRepairAfterWhichChangesCannotBeAppliedIsNotSaidToHaveFailed() throws IOException {
        int waited = 0;
        for (int turn = 0; turn < 14; turn++) {
            interference = (_, _) -> Outcome.SUCCEEDS;
            load(1);
            TestTables.open(world.outside, COPY, "")
                    .append(TABLE.firstRow(20).values().toArray());
            AtomicInteger left = new AtomicInteger(turn);
            owner.scheduler.betweenTurns(() -> {
                if (left.getAndDecrement() == 0) {
                    interference = (io, path) ->
                            io != Io.READ && path.endsWith("journal.0") ? Outcome.FAILS : Outcome.SUCCEEDS;
                    append(10);
                    owner.capture(true);
                }
            });
            try {
                owner.engine.repairs().repair(NAME);
            } catch (ProblemException e) {
                waited++;
                assertThat(e.code()).isEqualTo(Code.IO_FAILED);
            }
        }
        assertThat(waited).isPositive();
    }

    @Test
    void anIndexThatAppearsWhileFolderTimesLieIsKeptUp() throws IOException {
        SourceTable items = SourceTable.ITEMS;
        world = new World(new Plan(1, 0, List.of(items), false, false, Set.of(), Set.of(), null, _ -> false));
        world.machine.setTimesLie(true);
        AtomicBoolean full = new AtomicBoolean(true);
        interference = (io, path) ->
                full.get() && io == Io.GROW && path.endsWith("items.cdx.draft") ? Outcome.FAILS : Outcome.SUCCEEDS;
        start();
        owner.engine.replication().process();
        full.set(false);
        // The next subscription meets the table before the dropped one has built its index.
        owner.scheduler.betweenTurns(() -> {
            if (owner.runners().isEmpty()) {
                Subscription next = Subscription.of(NAME, Dictionaries.PUBLICATION, World.TARGET.toString());
                owner.engine.setup().apply(new Edit.CreateSubscription(next));
                owner.engine.replication().process();
            }
        });
        owner.engine.setup().apply(new Edit.DropSubscription(NAME));
        TestTables.open(world.outside, World.SOURCE.resolve(items.fileName()), "")
                .append(items.firstRow(10).values().toArray());
        owner.capture(true);
        owner.runners().getFirst().drain();

        assertThat(items.rows(world.outside, World.TARGET)).hasSize(SourceTable.FIRST_ROWS + 1);
        items.requireSoundIndex(world.outside, World.TARGET, false);
    }

    @Test
    void aNewSubscriptionDoesNotInheritThePositionOfADroppedOneOfItsName() throws IOException {
        load(1);
        append(10);
        owner.engine.replication().process();
        interference =
                (io, path) -> io != Io.READ && path.endsWith("status.json.draft") ? Outcome.FAILS : Outcome.SUCCEEDS;
        owner.engine.setup().apply(new Edit.DropSubscription(NAME));
        Subscription next = Subscription.of(NAME, Dictionaries.PUBLICATION, Copies.address(false, 1));
        owner.engine.setup().apply(new Edit.CreateSubscription(next));
        process.kill();
        interference = (_, _) -> Outcome.SUCCEEDS;
        start();

        SubscriptionStatus status =
                owner.engine.replication().status().subscriptions().getFirst();
        assertThat(status.lsn()).isZero();
        assertThat(status.contactAt()).isNull();
    }

    @Test
    void aReloadThatFailsLeavesThePositionAtTheTargetsCheckpoint() throws IOException {
        load(1);
        Commit stored = owner.queue.head();
        append(10);
        owner.capture(true);
        // A new connection makes sure of the commit marker, and the next write of it is the reload's.
        AtomicInteger syncs = new AtomicInteger();
        interference = (io, path) -> {
            boolean marker = path.getFileName().toString().startsWith("ledger.");
            boolean fails = marker && io != Io.READ && syncs.get() > 0;
            syncs.addAndGet(marker && io == Io.SYNC ? 1 : 0);
            return fails ? Outcome.FAILS : Outcome.SUCCEEDS;
        };

        assertThatThrownBy(() -> owner.engine.repairs().reload(NAME)).isInstanceOf(ProblemException.class);

        assertThat(owner.runners().getFirst().task().view().position()).isEqualTo(stored);
    }

    @Test
    void aRowThatACommitDeletedAndAddedAgainOutlastsAPackBeforeRecovery() throws IOException {
        load(1);
        source().delete(2);
        owner.capture(true);
        append(10);
        append(11);
        owner.capture(true);
        source().recall(2);
        owner.capture(true);
        interference = (io, path) -> {
            if (io == Io.SYNC && path.equals(COPY)) {
                process.kill();
            }
            return Outcome.SUCCEEDS;
        };
        assertThatThrownBy(owner.engine.replication()::process).isInstanceOf(Killed.class);
        TestTables.open(world.outside, COPY, "").pack();

        interference = (_, _) -> Outcome.SUCCEEDS;
        start();
        owner.engine.replication().process();

        assertThat(keysIn(World.TARGET)).containsExactlyInAnyOrderElementsOf(keysIn(World.SOURCE));
        assertThat(state()).isEqualTo(State.CAUGHT_UP);
    }

    /** Whether the dictionary's own file has its new name, and its memo file not yet. */
    private boolean wasJustRenamed() {
        return World.unchecked(() -> world.outside.exists(World.SOURCE.resolve("shop.am.new"))
                && !world.outside.exists(World.SOURCE.resolve("shop.add.new")));
    }

    private void open(long seed) throws IOException {
        world = new World(new Plan(seed, 0, List.of(TABLE), false, false, Set.of(), Set.of(), null, _ -> false));
        start();
    }

    private void load(long seed) throws IOException {
        open(seed);
        owner.engine.replication().process();
        assertThat(state()).isEqualTo(State.CAUGHT_UP);
    }

    private void start() {
        process = world.machine.start((io, path) -> interference.before(io, path));
        owner = new Owner(process, world, World.DICTIONARY, TargetConnectors.DIRECT);
    }

    private State state() {
        return owner.engine.replication().status().subscriptions().getFirst().state();
    }

    private TestTables source() {
        return TestTables.open(world.outside, World.SOURCE.resolve(TABLE.fileName()), "");
    }

    private void append(int id) {
        source().append(TABLE.firstRow(id).values().toArray());
    }

    private List<String> keysIn(Path folder) {
        return TABLE.rows(world.outside, folder).stream()
                .map(row -> row.substring(0, row.indexOf('|')))
                .toList();
    }
}
