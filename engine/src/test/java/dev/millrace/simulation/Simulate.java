package dev.millrace.simulation;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.millrace.simulation.disk.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * The long run: {@code [--schedules N] [--seed S] [--every-io | --two-way]}. It plays the seeds from S on, prints the first failures
 * of each kind with the command that replays it, and exits with 1 if there was any. One schedule shows its whole trace.
 */
public final class Simulate {
    private static final int PROGRESS_INTERVAL = 500;
    private static final int MAX_PRINTED_OF_A_KIND = 20;

    /** A schedule to which the oracle objected. */
    record Failure(Plan plan, boolean twoWay, Throwable cause, List<String> trace) {
        String kind() {
            return cause.toString().replaceAll("[:(\\[] ?(ITEMS|ORDERS|LINES).*|[{\\[].*|\\d+|items|orders|lines", "");
        }

        @Override
        public String toString() {
            return "%s%n  replay: ./dev simulate --schedules 1 --seed %d%s"
                    .formatted(
                            cause,
                            plan.seed(),
                            twoWay
                                    ? " --two-way"
                                    : plan.strike() == null ? "" : " --every-io   (" + plan.strike() + ")");
        }
    }

    private final List<Failure> failures = new ArrayList<>();
    private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
    private final Map<Action, Integer> acted = new EnumMap<>(Action.class);
    private int schedules;
    private int replays;

    public static void main(String[] arguments) {
        List<String> options = List.of(arguments);
        long count = number(options, "--schedules", 100_000);
        long first = number(options, "--seed", 1);
        setLogLevel(count == 1 ? Level.INFO : Level.OFF);
        Simulate run = new Simulate();
        long started = System.nanoTime();
        Map<String, Integer> kinds = new TreeMap<>();
        for (long seed = first; seed == first || run.schedules < count; seed++) {
            if (options.contains("--every-io")) {
                run.strikeEveryIo(Plan.of(seed));
            } else if (options.contains("--two-way")) {
                run.playTwoWay(Plan.of(seed));
            } else {
                run.play(Plan.of(seed));
            }
            for (Failure failure : run.failures) {
                int ofThisKind = kinds.merge(failure.kind(), 1, Integer::sum);
                if (count == 1 && ofThisKind == 1) {
                    failure.trace().forEach(System.out::println);
                    failure.cause().printStackTrace(System.out);
                }
                // Failures that read alike may have different causes.
                if (ofThisKind <= MAX_PRINTED_OF_A_KIND) {
                    System.out.println(failure);
                }
            }
            run.failures.clear();
            if ((seed - first + 1) % PROGRESS_INTERVAL == 0) {
                System.out.printf(
                        "%d schedules after %d s%n",
                        run.schedules,
                        Duration.ofNanos(System.nanoTime() - started).toSeconds());
            }
        }
        kinds.forEach((kind, times) -> System.out.println(times + " x " + kind));
        System.out.printf(
                "%d schedules in %d s, %d failed. Schedules with each fault: %s, with each action: %s. Replays: %d%n",
                run.schedules,
                Duration.ofNanos(System.nanoTime() - started).toSeconds(),
                kinds.values().stream().mapToInt(times -> times).sum(),
                run.struck,
                run.acted,
                run.replays);
        System.exit(kinds.isEmpty() ? 0 : 1);
    }

    /** Returns the level that it replaces. */
    static Level setLogLevel(Level level) {
        Logger engine = (Logger) LoggerFactory.getLogger("dev.millrace");
        Level old = engine.getLevel();
        engine.setLevel(level);
        return old;
    }

    List<Failure> failures() {
        return failures;
    }

    Set<Fault> struck() {
        return struck.keySet();
    }

    Set<Action> acted() {
        return acted.keySet();
    }

    /** How many replays were completed. */
    int replays() {
        return replays;
    }

    Schedule play(Plan plan) {
        Schedule schedule = new Schedule(plan);
        try {
            schedule.run();
        } catch (IOException | RuntimeException | AssertionError e) {
            failures.add(new Failure(plan, false, e, schedule.trace()));
        }
        schedules++;
        schedule.acted().forEach(action -> acted.merge(action, 1, Integer::sum));
        replays += schedule.replays();
        schedule.struck().forEach(fault -> struck.merge(fault, 1, Integer::sum));
        return schedule;
    }

    TwoWaySchedule playTwoWay(Plan plan) {
        TwoWaySchedule schedule = new TwoWaySchedule(plan);
        try {
            schedule.run();
        } catch (IOException | RuntimeException | AssertionError e) {
            schedule.noteTables();
            failures.add(new Failure(plan, true, e, schedule.trace()));
        }
        schedules++;
        schedule.struck.forEach(fault -> struck.merge(fault, 1, Integer::sum));
        return schedule;
    }

    /** Plays a short script once for each fault at each of its writes and syncs. */
    void strikeEveryIo(Plan plan) {
        List<SimulatedDisk.Io> writes = play(plan.shortened(null)).writes();
        for (int io = 0; io < writes.size(); io++) {
            for (Fault fault : Fault.AT_IO) {
                if (fault.affects(writes.get(io))) {
                    play(plan.shortened(new Plan.Strike(fault, io)));
                }
            }
        }
    }

    public static long number(List<String> options, String name, long otherwise) {
        int at = options.indexOf(name);
        return at < 0 ? otherwise : Long.parseLong(options.get(at + 1));
    }
}
