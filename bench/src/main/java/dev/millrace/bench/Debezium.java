package dev.millrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Embedded Debezium with a consumer that does nothing. It runs in a process of its own from {@code bench/debezium},
 * which is no module, so that no build fetches its libraries. The process lives for all rounds, as ours does.
 */
final class Debezium implements AutoCloseable {
    private final Process process;
    private final Writer requests;
    private final BufferedReader answers;

    Debezium(Path folder) throws IOException, InterruptedException {
        Path project = Shared.checkout().resolve("bench/debezium");
        Path classPath = folder.resolve("debezium.classpath");
        // Its chatter is shown only if it fails.
        Programs.run(List.of(List.of(
                "sh",
                "-c",
                "mvn \"$@\" 2>&1",
                "mvn",
                "-B",
                "-q",
                "-f",
                project.toString(),
                "dependency:build-classpath",
                "-Dmdep.outputFile=" + classPath)));
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseParallelGC",
                        "-cp",
                        Files.readString(classPath),
                        project.resolve("java/IdleConsumer.java").toString(),
                        folder.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = process.outputWriter(UTF_8);
        answers = process.inputReader(UTF_8);
        answer();
    }

    /** Has it make its slot and store a position, without which it would pass over the first backlog. */
    void subscribe(TestDatabase source) throws IOException {
        ask(source.address() + " subscribe");
    }

    /** Reads the backlog up to the row that ends it. */
    Duration follow(TestDatabase source, int round) throws IOException {
        return ask(source.address() + " " + round);
    }

    /** Reads all tables. */
    Duration copy(TestDatabase source) throws IOException {
        return ask(source.address() + " copy");
    }

    void unsubscribe(TestDatabase source) {
        source.execute("SELECT pg_drop_replication_slot('debezium')");
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private Duration ask(String request) throws IOException {
        requests.write(request + "\n");
        requests.flush();
        return Duration.parse(answer());
    }

    private String answer() throws IOException {
        String line = answers.readLine();
        if (line == null) {
            throw new IllegalStateException("Debezium has failed");
        }
        return line;
    }
}
