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
    private static final int TABLES = 500;
    private static final int PUBLICATIONS = 10;
    private static final int SUBSCRIPTIONS = 50;
    private static final int CHANGES_PER_SECOND = 100_000;
    private static final int ROWS_PER_WRITE = 1000;
    private static final int STARTS = 5;
    private static final Duration SETTLING = Duration.ofSeconds(20);
    private static final Duration MEASURED = Duration.ofSeconds(20);

    /** A {@link WindowProbe} that has drawn its first frame. */
    private record Probe(Process process) implements AutoCloseable {
        static Probe start(Path folder, String... arguments) throws IOException {
            List<String> command = new ArrayList<>(List.of(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "--enable-native-access=ALL-UNNAMED",
                    "-XX:+UseG1GC",
                    "-XX:MaxGCPauseMillis=40",
                    "-Dmillrace.home=" + folder.resolve("home"),
                    "-cp",
                    System.getProperty("java.class.path"),
                    WindowProbe.class.getName()));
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

        Duration cpu() {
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
        if (!Launcher.hasDisplay()) {
            report.figure("Window", "no display", "");
            return;
        }
        List<Long> starts = new ArrayList<>();
        for (int i = 0; i < STARTS; i++) {
            long before = System.nanoTime();
            try (Probe _ = Probe.start(folder)) {
                starts.add((System.nanoTime() - before) / 1_000_000);
            }
        }
        report.figure(
                "Window: first frame, without the launcher's start cache",
                starts.stream().sorted().toList().get(STARTS / 2) + " ms",
                "1,500 ms");

        Path shop = Files.createDirectory(folder.resolve("shop"));
        List<TestTables> tables = IntStream.range(0, TABLES)
                .mapToObj(i -> TestTables.create(shop.resolve("t" + i + ".dbf"), "ID N9, NAME C20"))
                .toList();
        Path dictionary = setUp(shop);
        try (Probe window = Probe.start(folder, dictionary.toString())) {
            Thread.sleep(SETTLING.dividedBy(4));
            window.ask("Shortcut+2");
            report.figure("Window: stall when the queue viewer first opens", window.ask("5"), "100 ms");
            window.ask("Shortcut+1");
            Thread.sleep(SETTLING);
            Duration before = window.cpu();
            Thread.sleep(MEASURED);
            report.figure(
                    "Window: idle, with 500 tables and 50 subscriptions",
                    String.format(
                            Locale.ROOT,
                            "%.1f%% of a core",
                            100.0 * window.cpu().minus(before).toMillis() / MEASURED.toMillis()),
                    "2%");
            underLoad(window, dictionary, tables, report);
        }
    }

    private static void underLoad(Probe window, Path dictionary, List<TestTables> tables, Report report)
            throws Exception {
        AtomicBoolean writing = new AtomicBoolean(true);
        window.ask("Shortcut+T");
        Thread writer = Thread.ofPlatform().daemon().start(() -> write(tables, writing));
        Thread.sleep(SETTLING);
        for (Map.Entry<String, String> screen :
                List.of(Map.entry("overview", "Shortcut+1"), Map.entry("queue", "Shortcut+2"))) {
            Status before = Millrace.load().status(dictionary);
            window.ask(screen.getValue());
            String stall = window.ask(Long.toString(MEASURED.toSeconds()));
            Status after = Millrace.load().status(dictionary);
            report.figure(
                    String.format(
                            Locale.ROOT,
                            "Window: longest stall of the %s, at %,d changes/s",
                            screen.getKey(),
                            (applied(after) - applied(before)) / MEASURED.toSeconds()),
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
