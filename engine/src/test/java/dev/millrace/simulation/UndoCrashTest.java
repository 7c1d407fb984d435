package dev.millrace.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Flashback.Span;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.Undo;
import dev.millrace.runtime.subscription.TargetConnectors;
import dev.millrace.simulation.disk.Killed;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.simulation.disk.SimulatedDisk.Outcome;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An undo of two tables, one with memos and one with none, that is cut short or overtaken. */
class UndoCrashTest extends WithSilentLog {
    private static final List<SourceTable> TABLES = List.of(SourceTable.ORDERS, SourceTable.LINES);

    private World world;
    private SimulatedDisk process;
    private SimulatedDisk.Interference interference = (_, _) -> Outcome.SUCCEEDS;
    private Owner owner;
    private List<List<String>> original;
    private Span span;

    @ParameterizedTest
    @EnumSource(names = {"KILL", "POWER_CUT"})
    void itTakesEffectWholeOrNotAtAllWhereverItIsCutShort(Fault fault) throws IOException {
        boolean finished = false;
        for (int write = fault == Fault.KILL ? 0 : 1; !finished; write += 3) {
            harm(write);
            List<List<String>> harmed = rowsIn(World.SOURCE);
            AtomicInteger left = new AtomicInteger(write);
            interference = (io, _) -> {
                if (io != Io.READ && io != Io.LOCK && left.getAndDecrement() == 0) {
                    if (fault == Fault.KILL) {
                        process.kill();
                    } else {
                        world.machine.cutPower();
                    }
                }
                return Outcome.SUCCEEDS;
            };
            try {
                undo();
            } catch (Killed _) {
                // Its journal decides.
            }
            finished = left.get() >= 0;
            process.kill();
            start();
            settle();
            assertThat(rowsIn(World.SOURCE)).isIn(harmed, original);

            undo();
            settle();
            assertThat(rowsIn(World.SOURCE)).isEqualTo(original);
        }
    }

    @Test
    void aRowThatAClerkEditsAfterAKillStaysHers() throws IOException {
        harm(1);
        interference = (io, path) -> {
            if (io == Io.WRITE
                    && path.startsWith(World.SOURCE)
                    && path.toString().endsWith(".dbf")) {
                process.kill();
            }
            return Outcome.SUCCEEDS;
        };
        try {
            undo();
        } catch (Killed _) {
            source(SourceTable.LINES).update(1, "STAMP", 77);
        }
        start();
        settle();

        assertThat(undo().left()).singleElement().extracting(Undo.Left::column).isEqualTo("STAMP");
        assertThat(rowsIn(World.SOURCE).getFirst()).isEqualTo(original.getFirst());
    }

    @Test
    void anEditThatOvertakesItIsKept() throws IOException {
        harm(1);
        AtomicBoolean edited = new AtomicBoolean();
        interference = (io, path) -> {
            if (io == Io.LOCK && isStaged() && !edited.getAndSet(true)) {
                source(SourceTable.LINES).update(1, "STAMP", 77);
            }
            return Outcome.SUCCEEDS;
        };

        Undo.Report report = undo();
        settle();

        assertThat(edited).isTrue();
        assertThat(report.left()).singleElement().extracting(Undo.Left::column).isEqualTo("STAMP");
    }

    /** The undo is on record just before it takes its locks. */
    private boolean isStaged() {
        return World.unchecked(() -> new String(
                        world.outside.readAll(World.QUEUE.resolveSibling("events.jsonl")), StandardCharsets.UTF_8)
                .contains("Began to undo"));
    }

    private void harm(long seed) throws IOException {
        world = new World(new Plan(seed, 0, TABLES, false, false, Set.of(), Set.of(), null, _ -> false));
        start();
        long after = settle();
        original = rowsIn(World.SOURCE);
        for (SourceTable table : TABLES) {
            source(table).update(1, "STAMP", 50);
            source(table).update(2, "ID", 20);
            source(table).delete(3);
            source(table).append(table.firstRow(30).values().toArray());
        }
        span = Span.of(after, settle(), List.of());
    }

    private Undo.Report undo() {
        return owner.engine.flashback().undo(span).apply();
    }

    private void start() {
        interference = (_, _) -> Outcome.SUCCEEDS;
        process = world.machine.start((io, path) -> interference.before(io, path));
        owner = new Owner(process, world, World.DICTIONARY, TargetConnectors.DIRECT);
    }

    private long settle() {
        assertThat(owner.engine
                        .replication()
                        .process()
                        .subscriptions()
                        .getFirst()
                        .state())
                .isEqualTo(State.CAUGHT_UP);
        assertThat(rowsIn(World.TARGET)).isEqualTo(rowsIn(World.SOURCE));
        return owner.queue.head().lsn();
    }

    private TestTables source(SourceTable table) {
        return TestTables.open(world.outside, World.SOURCE.resolve(table.fileName()), "");
    }

    private List<List<String>> rowsIn(Path folder) {
        return TABLES.stream()
                .map(table ->
                        table.rows(world.outside, folder).stream().sorted().toList())
                .toList();
    }
}
