package dev.millrace.bench;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.Status;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.Launcher;
import dev.millrace.testing.TestTables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** How soon the window draws, what it costs while idle, and how long it stalls under load. It needs a display. */
final class WindowBenchmark implements Benchmark {
    private static final String LAUNCHER = "millrace.launcher";
    private static final int TABLES = 500;
    private static final int PUBLICATIONS = 10;
    private static final int SUBSCRIPTIONS = 50;
    private static final int CHANGES_PER_SECOND = 100_000;
    private static final int ROWS_PER_WRITE = 1000;
    private static final int STARTS = 5;
    private static final int FAR_LSN = 7_654_321;
    private static final Duration OPENING = Duration.ofSeconds(2);
    private static final Duration SETTLING = Duration.ofSeconds(20);
    private static final Duration MEASURED = Duration.ofSeconds(20);

    /** A {@link WindowProbe} that has drawn its first frame. */
    private record Probe(Process process) implements AutoCloseable {
        /** Starts it as the launcher would, whose command ends with the class path. */
        static Probe start(Path folder, List<String> options, String... arguments) throws IOException {
            List<String> command =
                    new ArrayList<>(System.getProperty(LAUNCHER).lines().toList());
            command.add(command.removeLast()
                    + File.pathSeparator
                    + WindowProbe.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .getPath());
            command.addAll(options);
            command.addAll(List.of("-Dmillrace.home=" + folder.resolve("home"), WindowProbe.class.getName()));
            command.addAll(List.of(arguments));
            Probe probe = new Probe(new ProcessBuilder(command)
                    .redirectError(folder.resolve("window.log").toFile())
                    .start());
            probe.answer();
            return probe;
        }

        String ask(String command) throws IOException {
            process.outputWriter().append(command).append('\n').flush();
            return answer();
        }

        /** The longest stall from a key on. */
        String stallAfter(String key, Duration period) throws IOException, InterruptedException {
            ask("watch");
            ask("press " + key);
            Thread.sleep(period);
            return ask("stall");
        }

        String idleCost() throws InterruptedException {
            Thread.sleep(SETTLING);
            Duration before = cpu();
            Thread.sleep(MEASURED);
            return String.format(
                    Locale.ROOT, "%.1f%% of a core", 100.0 * cpu().minus(before).toMillis() / MEASURED.toMillis());
        }

        private Duration cpu() {
            return process.info().totalCpuDuration().orElseThrow();
        }

        private String answer() throws IOException {
            return Objects.requireNonNull(process.inputReader().readLine(), "The window has ended.");
        }

        @Override
        public void close() throws IOException {
            process.outputWriter().close();
            process.onExit().join();
        }
    }

    @Override
    public void run(Path folder, Report report) throws Exception {
        if (!Launcher.hasDisplay() || System.getProperty(LAUNCHER) == null) {
            report.figure("Window", "needs a display, and ./dev bench", "");
            return;
        }
        report.figure("Window: first frame", firstFrame(folder), "1,500 ms");
        report.figure("Window: first frame, without the start cache", firstFrame(folder, "-XX:AOTMode=off"), "");
        longQueue(folder, report);

        Path shop = Files.createDirectory(folder.resolve("shop"));
        List<TestTables> tables = IntStream.range(0, TABLES)
                .mapToObj(i -> TestTables.create(shop.resolve("t" + i + ".dbf"), "ID N9, NAME C20"))
                .toList();
        Path dictionary = setUp(shop);
        try (Probe window = Probe.start(folder, List.of(), dictionary.toString())) {
            window.ask("await s0");
            Thread.sleep(OPENING);
            report.figure("Window: stall when the first dictionary opens", window.ask("stall"), "100 ms");
            report.figure(
                    "Window: stall when the queue viewer first opens",
                    window.stallAfter("Shortcut+2", OPENING),
                    "100 ms");
            window.ask("press Shortcut+1");
            report.figure("Window: idle, with 500 tables and 50 subscriptions", window.idleCost(), "2%");
            window.ask("press Shortcut+T");
            report.figure("Window: the same under the timer, engine included", window.idleCost(), "");
            underLoad(window, dictionary, tables, report);
        }
    }

    private static String firstFrame(Path folder, String... options) throws IOException {
        List<Long> starts = new ArrayList<>();
        for (int i = 0; i < STARTS; i++) {
            long before = System.nanoTime();
            try (Probe _ = Probe.start(folder, List.of(options))) {
                starts.add(millisSince(before));
            }
        }
        return starts.stream().sorted().toList().get(STARTS / 2) + " ms";
    }

    private static void longQueue(Path folder, Report report) throws IOException {
        Path replq = folder.resolve("long.replq");
        QueueBenchmark.writeReplq(replq);
        try (Probe window = Probe.start(folder, List.of("-Xmx256m"), replq.toString())) {
            long drawn = System.nanoTime();
            window.ask("await %,d records".formatted(QueueBenchmark.RECORDS));
            report.figure(
                    "Window: open a .replq of 10M records in a 256 MB heap", millisSince(drawn) + " ms", "500 ms");
            long asked = System.nanoTime();
            window.ask("jump " + FAR_LSN);
            window.ask("await %,d".formatted(FAR_LSN));
            report.figure("Window: jump to an LSN in it", millisSince(asked) + " ms", "at once");
        }
        Files.delete(replq);
    }

    private static long millisSince(long nanos) {
        return (System.nanoTime() - nanos) / 1_000_000;
    }

    private static void underLoad(Probe window, Path dictionary, List<TestTables> tables, Report report)
            throws Exception {
        AtomicBoolean writing = new AtomicBoolean(true);
        Thread writer = Thread.ofPlatform().daemon().start(() -> write(tables, writing));
        Thread.sleep(SETTLING);
        for (Map.Entry<String, String> screen :
                List.of(Map.entry("overview", "Shortcut+1"), Map.entry("queue", "Shortcut+2"))) {
            Status before = Millrace.load().status(dictionary);
            String stall = window.stallAfter(screen.getValue(), MEASURED);
            Status after = Millrace.load().status(dictionary);
            report.figure(
                    String.format(
                            Locale.ROOT,
                            "Window: longest stall of the %s, at %,d changes/s",
                            screen.getKey(),
                            (applied(after) - applied(before))
                                    * 1000
                                    / Duration.between(before.time(), after.time())
                                            .toMillis()),
                    stall,
                    "100 ms");
        }
        writing.set(false);
        writer.join();
    }

    private static long applied(Status status) {
        return status.subscriptions().stream()
                .mapToLong(SubscriptionStatus::applied)
                .sum();
    }

    private static void write(List<TestTables> tables, AtomicBoolean writing) {
        long nanosPerWrite = 1_000_000_000L * ROWS_PER_WRITE * (SUBSCRIPTIONS / PUBLICATIONS) / CHANGES_PER_SECOND;
        long start = System.nanoTime();
        for (int turn = 0; writing.get(); turn++) {
            tables.get(turn % TABLES)
                    .appendAll(IntStream.range(turn * ROWS_PER_WRITE, (turn + 1) * ROWS_PER_WRITE)
                            .mapToObj(id -> List.of(id + 1, "name " + id))
                            .toList());
            LockSupport.parkNanos(start + (turn + 1) * nanosPerWrite - System.nanoTime());
        }
    }

    private static Path setUp(Path shop) {
        List<Edit> edits = new ArrayList<>();
        IntStream.range(0, PUBLICATIONS)
                .forEach(i -> edits.add(new Edit.CreatePublication(new Publication("p" + i, "", true))));
        IntStream.range(0, TABLES)
                .forEach(i ->
                        edits.add(new Edit.CreateArticle(Article.of("p" + i % PUBLICATIONS, "t" + i, List.of("ID")))));
        IntStream.range(0, SUBSCRIPTIONS)
                .forEach(i -> edits.add(new Edit.CreateSubscription(
                        Subscription.of("s" + i, "p" + i % PUBLICATIONS, "sqlite:../s" + i + ".db"))));
        try (Engine engine = Millrace.load().create(shop.resolve("shop.add"), shop)) {
            engine.setup().apply(edits);
            engine.replication().process();
            return engine.dictionary();
        }
    }
}
