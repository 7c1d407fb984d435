package dev.millrace.platform;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The running Wine that {@code platforms/windows/prove.sh} has named in the environment. */
final class Wine {
    private static final int PATIENCE_MINUTES = 10;

    /** Its output goes to a file, since Wine's own processes would keep a pipe open. */
    record Program(Process process, Path log) {
        String output() throws IOException {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        }

        int exitCode() throws InterruptedException {
            assertThat(process.waitFor(PATIENCE_MINUTES, TimeUnit.MINUTES))
                    .as("the end of %s", log)
                    .isTrue();
            return process.exitValue();
        }

        String succeed() throws IOException, InterruptedException {
            assertThat(exitCode()).as("%s:%n%s", log, output()).isZero();
            return output();
        }
    }

    final Map<String, String> environment = new HashMap<>();
    private final Path logs;
    private int started;

    Wine(Path logs) {
        this.logs = logs;
    }

    static String variable(String name) {
        return Objects.requireNonNull(System.getenv(name), name);
    }

    /** Where a path that begins with a drive or a server lies. */
    static Path file(String path) {
        String device = path.startsWith("\\\\") ? "unc" + path.substring(1) : "c:" + path.substring(2);
        return Path.of(variable("WINEPREFIX"), "dosdevices", device.replace('\\', '/'));
    }

    Program start(String... command) throws IOException {
        return startHere(Stream.concat(Stream.of(variable("WINELOADER")), Stream.of(command))
                .toList());
    }

    String run(String... command) throws IOException, InterruptedException {
        return start(command).succeed();
    }

    /** Ends every program as a power cut would, and starts Windows again. */
    void reboot() throws IOException, InterruptedException {
        for (String step : List.of("-k", "-w", "-p")) {
            startHere(List.of(variable("WINESERVER"), step)).succeed();
        }
        run("wineboot");
    }

    /** A program of this machine's own. */
    Program startHere(List<String> command) throws IOException {
        Path log = logs.resolve("%02d.log".formatted(++started));
        Files.writeString(log, String.join(" ", command) + "\n");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(file("C:\\").toFile())
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().putAll(environment);
        return new Program(builder.start(), log);
    }
}
