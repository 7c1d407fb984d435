package dev.millrace.simulation;

import dev.millrace.catalog.StateFolder;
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
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** What all the actors of one schedule share. */
final class World implements InstantSource {
    static final Path ROOT = Path.of("/simulated").toAbsolutePath();
    static final Path SOURCE = ROOT.resolve("shop");
    static final Path DICTIONARY = SOURCE.resolve("shop.add");
    static final Path QUEUE = StateFolder.of(DICTIONARY).resolve("queue");
    static final Path TARGET = ROOT.resolve("branch");

    private static final Map<List<Object>, Backup> FIRST_FILES = new ConcurrentHashMap<>();

    final Plan plan;
    final Machine machine;
    /** For the oracle and the DBA, to whom nothing happens. */
    final Disk outside;

    final Truth truth;
    final Copies copies;
    final Set<Action> acted = EnumSet.noneOf(Action.class);
    final Set<Fault> struck = EnumSet.noneOf(Fault.class);
    final List<String> trace = new ArrayList<>();

    int replays;

    private @Nullable String objection;
    private Instant now = Instant.parse("2027-01-01T00:00:00Z");

    World(Plan plan) throws IOException {
        this.plan = plan;
        this.machine = new Machine(this, plan.random(1));
        plan.equip(machine);
        this.outside = machine.mount();
        this.truth = new Truth(plan.tables(), plan.random(2));
        this.copies = new Copies(outside);
        FIRST_FILES
                .computeIfAbsent(List.of(plan.tables(), plan.firstTarget()), _ -> unchecked(this::firstFiles))
                .restore(outside);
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

    void act(Action action, String how) {
        acted.add(action);
        note("the DBA: " + action + " " + how);
    }

    /** For use inside the engine, which would take an error for one of its own. */
    void object(String finding) {
        objection = finding;
    }

    void requireNoObjection() {
        require(objection == null, () -> objection);
    }

    private Backup firstFiles() throws IOException {
        Disk disk = new Machine(this, new Random(0)).start();
        Map<Path, byte[]> files = new TreeMap<>();
        plan.tables().forEach(table -> files.putAll(table.firstFiles()));
        new Backup(SOURCE, files).restore(disk);
        Dictionaries.createOneWay(disk, DICTIONARY, plan.tables(), plan.firstTarget());
        return Backup.of(disk, SOURCE);
    }

    /** The ids of subscriptions are not the seed's to choose. */
    static List<String> withoutIds(List<String> trace) {
        return trace.stream()
                .map(line -> line.replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "ID"))
                .toList();
    }

    static void require(boolean holds, Supplier<String> otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise.get());
        }
    }

    static <T> T unchecked(IOSupplier<T> work) {
        try {
            return work.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
