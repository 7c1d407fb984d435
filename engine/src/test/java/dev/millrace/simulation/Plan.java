package dev.millrace.simulation;

import dev.millrace.connector.folder.sweep.SweepLimits;
import dev.millrace.simulation.disk.Machine;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that decides a schedule. Each has only some of the faults and actors, since a few often go deeper than all.
 *
 * @param sqlite whether the first target is an SQLite database, and not a folder
 * @param strike one fault at one I/O, in place of faults by chance
 * @param syncLeftOut the files and folders whose syncs do nothing, to show that the simulator notices
 */
record Plan(
        long seed,
        int steps,
        List<SourceTable> tables,
        boolean hasReplq,
        boolean sqlite,
        Set<Fault> faults,
        Set<Action> actions,
        @Nullable Strike strike,
        Predicate<Path> syncLeftOut) {

    /** {@code io} counts the writes and syncs of our processes from 0. */
    record Strike(Fault fault, int io) {}

    private static final int SHORT_STEPS = 8;

    static Plan of(long seed) {
        Random random = random(seed, 0);
        Random atSource = random(seed, 11);
        Set<Fault> faults = EnumSet.noneOf(Fault.class);
        for (Fault fault : Fault.values()) {
            if ((Fault.AT_SOURCE.contains(fault) ? atSource : random).nextInt(Fault.AT_IO.contains(fault) ? 2 : 5)
                    == 0) {
                faults.add(fault);
            }
        }
        List<SourceTable> tables = switch (random.nextInt(6)) {
            case 0, 1 -> List.of(SourceTable.ITEMS);
            case 2 -> List.of(SourceTable.ORDERS);
            case 3 -> List.of(SourceTable.LINES);
            case 4 -> List.of(SourceTable.ORDERS, SourceTable.LINES);
            default -> List.of(SourceTable.ITEMS, SourceTable.LINES);
        };
        boolean hasReplq = faults.contains(Fault.LOSSY_REPLQ) || random.nextInt(8) == 0;
        return new Plan(
                seed,
                random.nextInt(50) == 0 ? 120 : random.nextInt(6, 22),
                tables,
                hasReplq,
                random(seed, 13).nextInt(8) == 0,
                faults,
                actions(random(seed, 14), faults),
                null,
                _ -> false);
    }

    /** The same actors in a short script, with at most one fault. */
    Plan shortened(@Nullable Strike only) {
        return new Plan(seed, SHORT_STEPS, tables, hasReplq, sqlite, Set.of(), actions, only, syncLeftOut);
    }

    Plan withoutSyncOf(Predicate<Path> files) {
        return new Plan(seed, steps, tables, hasReplq, sqlite, faults, actions, strike, files);
    }

    Plan withoutDba() {
        return new Plan(seed, steps, tables, hasReplq, false, faults, Set.of(), strike, syncLeftOut);
    }

    Plan withOnly(Fault fault) {
        return new Plan(seed, steps, tables, hasReplq, sqlite, Set.of(fault), actions, strike, syncLeftOut);
    }

    boolean has(Fault fault) {
        return faults.contains(fault);
    }

    boolean has(Action action) {
        return actions.contains(action);
    }

    /**
     * In half of the plans the tables count as large, so that they are read in parts. Times that lie are mostly known
     * to, and times that do not are sometimes distrusted.
     */
    void equip(Machine machine) {
        Random random = random(seed, 15);
        machine.tellSweeps(
                random.nextInt(4) < (has(Fault.LYING_TIMES) ? 1 : 3),
                random.nextBoolean()
                        ? new SweepLimits(1, random.nextLong(20, 400), random.nextLong(5, 100))
                        : SweepLimits.ofBlock(64 << 10));
    }

    String firstTarget() {
        return Copies.address(sqlite, 0);
    }

    /** Each actor has a stream of its own, so that a script stays the same up to the fault that is put into it. */
    Random random(int stream) {
        return random(seed, stream);
    }

    private static Set<Action> actions(Random random, Set<Fault> faults) {
        Set<Action> actions = EnumSet.noneOf(Action.class);
        if (random.nextInt(3) > 0) {
            Stream.of(Action.values())
                    .filter(action -> random.nextInt(action == Action.REPLAY ? 2 : 3) == 0)
                    .forEach(actions::add);
        }
        // A restored target would meet a skip again, and a rival knows of none.
        if (faults.contains(Fault.RESTORE) || faults.contains(Fault.SECOND_OWNER)) {
            actions.remove(Action.REPLAY);
        }
        return actions;
    }

    private static Random random(long seed, int stream) {
        return new Random(new SplittableRandom(seed * 16 + stream).nextLong());
    }
}
