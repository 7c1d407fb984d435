package dev.millrace.bench;

import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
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
        builders.getLast().redirectOutput(ProcessBuilder.Redirect.DISCARD);
        for (Process process : ProcessBuilder.startPipeline(builders)) {
            if (process.waitFor() != 0) {
                throw new IllegalStateException(commands + " failed");
            }
        }
    }

    /** Runs the command line with the launcher's own options, less those for the window, and a heap of 256 MB. */
    static void millrace(Path home, String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        Files.readAllLines(Shared.checkout().resolve("installer/jvm.options")).stream()
                .filter(option -> option.startsWith("-X"))
                .forEach(command::add);
        command.addAll(List.of(
                "-Xmx256m",
                "-Dmillrace.home=" + home,
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.millrace.app.Main"));
        command.addAll(List.of(arguments));
        run(List.of(command));
    }
}
