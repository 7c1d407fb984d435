package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the peers, and Millrace's own command line, each as a process whose start counts in its time. */
final class Programs {
    private Programs() {}

    /** Runs commands, each piped to the next, and fails unless all succeed. */
    static void run(List<List<String>> commands) throws IOException, InterruptedException {
        List<ProcessBuilder> builders = commands.stream()
                .map(command -> new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT))
                .toList();
        List<Process> processes = ProcessBuilder.startPipeline(builders);
        String output = new String(processes.getLast().getInputStream().readAllBytes(), UTF_8);
        for (Process process : processes) {
            if (process.waitFor() != 0) {
                throw new IllegalStateException(
                        "%s ended with %d:%n%s".formatted(commands, process.exitValue(), output));
            }
        }
    }

    static void millrace(Path home, String... arguments) throws IOException, InterruptedException {
        run(List.of(launcher(home, arguments)));
    }

    /** The launcher of this checkout, with a heap of 256 MB and its logs in {@code home}. */
    static List<String> launcher(Path home, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                "env",
                "MILLRACE_OPTS=-Xmx256m -Dmillrace.home=" + home,
                Shared.checkout().resolve("millrace").toString()));
        command.addAll(List.of(arguments));
        return command;
    }

    /** Lets the launcher build what it needs, which must not count in any time. */
    static void prepareMillrace(Path home) throws IOException, InterruptedException {
        millrace(home, "--version");
    }
}
