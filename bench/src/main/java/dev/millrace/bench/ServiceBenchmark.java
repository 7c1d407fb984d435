package dev.millrace.bench;

import dev.millrace.testing.TestTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A service that watches 200 tables in which nothing happens: what it costs, and how soon a command tells its status. */
final class ServiceBenchmark implements Benchmark {
    private static final int TABLES = 200;
    private static final int ROWS = 1000;
    private static final int RUNS = 9;
    private static final Duration WARM_UP = Duration.ofMinutes(2);
    private static final Duration WATCHED = Duration.ofMinutes(1);

    @Override
    public void run(Path folder, Report report) throws Exception {
        Programs.prepareMillrace(folder);
        Path source = Files.createDirectory(folder.resolve("source"));
        List<List<Object>> rows = IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> List.<Object>of(id, "Name " + id))
                .toList();
        for (int table = 0; table < TABLES; table++) {
            TestTables.create(source.resolve("t" + table + ".dbf"), "ID N10, NAME C60")
                    .appendAll(rows);
        }
        String dictionary = folder.resolve("idle.add").toString();
        Programs.millrace(
                folder,
                "mirror",
                source.toString(),
                "sqlite:" + folder.resolve("copy.db"),
                "--dictionary",
                dictionary,
                "--once");

        Process service = new ProcessBuilder(Programs.launcher(folder, "serve", dictionary))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            Thread.sleep(WARM_UP);
            Duration before = cpuOf(service);
            Thread.sleep(WATCHED);
            double percent = 100.0 * cpuOf(service).minus(before).toMillis() / WATCHED.toMillis();
            report.figure(
                    "A service with 200 idle tables, share of a core",
                    String.format(Locale.ROOT, "%.2f%%", percent),
                    "1%, " + (percent < 1 ? "met" : "MISSED"));

            Timings status = new Timings();
            for (int run = 0; run < RUNS; run++) {
                status.time(() -> Programs.millrace(folder, "status", dictionary));
            }
            report.figure(
                    "millrace status beside it",
                    Report.seconds(status),
                    "0.5 s, " + (status.medianSeconds() < 0.5 ? "met" : "MISSED"));
        } finally {
            service.destroy();
            service.waitFor();
        }
    }

    private static Duration cpuOf(Process process) {
        return process.info().totalCpuDuration().orElseThrow();
    }
}
