package dev.millrace.fuzz;

import dev.millrace.simulation.Simulate;
import dev.millrace.testing.TestFolders;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The long run: {@code [PARSER…] [--seconds N] [--seed S] [--inputs N]}. It plays each parser the seeds from S on, prints
 * the first failure of each kind with the command that replays it, and exits with 1 if there was any.
 */
public final class Fuzz {
    private Fuzz() {}

    public static void main(String[] arguments) throws Exception {
        List<String> options = List.of(arguments);
        List<Parsers> named = Stream.of(Parsers.values())
                .filter(parser -> options.contains(parser.label()))
                .toList();
        Path folder = Files.createTempDirectory("fuzz");
        int failures = 0;
        for (Parsers parser : named.isEmpty() ? List.of(Parsers.values()) : named) {
            try (Trial trial = new Trial(parser.subject.call(), folder.resolve("input"))) {
                failures += run(parser, trial, options);
            }
        }
        TestFolders.delete(folder);
        System.exit(failures == 0 ? 0 : 1);
    }

    private static int run(Parsers parser, Trial trial, List<String> options) throws Exception {
        long first = Simulate.number(options, "--seed", 1);
        long most = Simulate.number(options, "--inputs", Long.MAX_VALUE);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(Simulate.number(options, "--seconds", 40));
        Set<String> kinds = new HashSet<>();
        int failures = 0;
        long played = 0;
        for (; played < most && System.nanoTime() - deadline < 0; played++) {
            String fault = trial.play(first + played).orElse("");
            failures += fault.isEmpty() ? 0 : 1;
            if (!fault.isEmpty() && kinds.add(kindOf(fault))) {
                System.out.printf(
                        "%s%n  replay: %s%n", most == 1 ? fault : gistOf(fault), parser.replay(first + played));
            }
        }
        System.out.printf(
                "%s: %,d inputs, %,d refused, %,d failed%n", parser.label(), played, trial.refusals(), failures);
        return failures;
    }

    private static String kindOf(String fault) {
        return fault.replaceAll("(?s)[:\\n].*|\\d+", "")
                + ourFrames(fault).findFirst().orElse("");
    }

    private static String gistOf(String fault) {
        return "%.200s%n%s"
                .formatted(
                        fault.lines().findFirst().orElse(""),
                        ourFrames(fault).limit(4).collect(Collectors.joining("\n")));
    }

    private static Stream<String> ourFrames(String fault) {
        return fault.lines().filter(line -> line.contains("at dev.millrace"));
    }
}
