package dev.millrace.simulation;

import dev.millrace.disk.Disk;
import dev.millrace.simulation.disk.Machine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What all the actors of one schedule share. */
final class World implements InstantSource {
    interface Io<T> {
        T run() throws IOException;
    }

    static final Path ROOT = Path.of("/simulated").toAbsolutePath();
    static final Path SOURCE = ROOT.resolve(Owner.SOURCE);
    static final Path QUEUE = ROOT.resolve(Owner.STATE).resolve("queue");
    static final Path TARGET = ROOT.resolve(Owner.TARGET);

    final Plan plan;
    final Machine machine;
    /** For the oracle and the DBA, to whom nothing happens. */
    final Disk outside;

    final Truth truth;
    final Set<Fault> struck = EnumSet.noneOf(Fault.class);
    final List<String> trace = new ArrayList<>();

    private Instant now = Instant.parse("2027-01-01T00:00:00Z");

    World(Plan plan) throws IOException {
        this.plan = plan;
        this.machine = new Machine(this, plan.random(1));
        this.outside = machine.mount();
        this.truth = new Truth(plan.tables(), plan.random(2));
        Map<Path, byte[]> files = new TreeMap<>();
        plan.tables().forEach(table -> files.putAll(table.firstFiles()));
        new Backup(SOURCE, files).restore(outside);
    }

    @Override
    public Instant instant() {
        return now;
    }

    void pass(Duration time) {
        now = now.plus(time);
    }

    void note(String event) {
        trace.add(event);
    }

    void strike(Fault fault, String where) {
        struck.add(fault);
        note("  !! " + fault + " " + where);
    }

    static void require(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise.get());
        }
    }

    static <T> T unchecked(Io<T> work) {
        try {
            return work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
