package dev.millrace.bench.endure;

import dev.millrace.api.Engine;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A {@code millrace serve} process in a heap of 256 MB, whose queues keep two minutes. */
final class Service implements AutoCloseable {
    static final int KEPT_MINUTES = 2;

    private final Path home;
    private final List<Path> dictionaries;
    private final Map<Path, Engine> attachments = new HashMap<>();
    private final Map<Code, Integer> refusals = new TreeMap<>();
    private @Nullable Process process;

    Service(Path home, List<Path> dictionaries) {
        this.home = home;
        this.dictionaries = dictionaries;
    }

    /** Starts the process, and waits until it serves. */
    synchronized void start() throws IOException {
        List<String> command = new ArrayList<>(List.of(
                tool("java"),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseG1GC",
                // Each life would pay for the optimising compiler anew.
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-Dmillrace.home=" + home,
                "-Dorg.sqlite.tmpdir=" + home,
                "-Dmillrace.queue.minutes=" + KEPT_MINUTES,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.millrace.app.Main",
                "serve"));
        dictionaries.forEach(dictionary -> command.add(dictionary.toString()));
        Process started = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.appendTo(
                        home.resolve("errors.txt").toFile()))
                .start();
        process = started;
        BufferedReader output = started.inputReader();
        for (Path dictionary : dictionaries) {
            if (output.readLine() == null) {
                throw new IllegalStateException("The service did not come to serve " + dictionary);
            }
        }
    }

    /** The service's engine. While the service is down, this fails as a lost attachment does. */
    synchronized Engine attached(Path dictionary) {
        if (process == null) {
            throw ProblemException.io("reach the service", new IOException("it is down"));
        }
        requireAlive();
        return attachments.computeIfAbsent(dictionary, Engine::open);
    }

    /** Makes every write fail that would end past this size in its file. */
    void limitFiles(String bytes) throws IOException {
        run("prlimit", "--pid", Long.toString(pid()), "--fsize=" + bytes + ":");
    }

    /** The bytes on the heap after a full collection. */
    long liveHeap() throws IOException {
        String histogram =
                run(tool("jcmd"), Long.toString(pid()), "GC.class_histogram").strip();
        Files.writeString(home.resolve("histogram.txt"), histogram);
        return Long.parseLong(histogram.substring(histogram.lastIndexOf(' ') + 1));
    }

    synchronized long pid() {
        return requireAlive().pid();
    }

    synchronized void noteRefusal(ProblemException refused) {
        refusals.merge(refused.code(), 1, Integer::sum);
    }

    synchronized String refusals() {
        return refusals.toString();
    }

    /** Ends the process as {@code kill -9} does. */
    @Override
    public synchronized void close() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
            process = null;
        }
        attachments.values().forEach(Engine::close);
        attachments.clear();
    }

    private Process requireAlive() {
        if (process == null || !process.isAlive()) {
            throw new IllegalStateException("The service has ended by itself: " + process);
        }
        return process;
    }

    /** Runs a program that must succeed, and returns its output. */
    static String run(String... command) throws IOException {
        Process program = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(program.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (program.onExit().join().exitValue() != 0) {
            throw new IOException(List.of(command) + " failed: " + output);
        }
        return output;
    }

    private static String tool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }
}
