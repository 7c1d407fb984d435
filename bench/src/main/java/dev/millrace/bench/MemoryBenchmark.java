package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import java.nio.file.Path;

/** Loads, refreshes and compares 20M rows by the command line, which runs with a heap of 256 MB. Needs 15 GB of disk. */
final class MemoryBenchmark implements Benchmark {
    private static final int ROWS = 20_000_000;

    @Override
    public void run(Path folder, Report report) throws Exception {
        Programs.prepareMillrace(folder);
        Customers source = new Customers(folder.resolve("source"), ROWS);
        try (PostgresServer server = PostgresServer.start(true);
                Replica replica =
                        new Replica(folder, source, server.newDatabase().address())) {
            figure(report, "first load", replica::processByCommand);
            source.change(1000);
            figure(report, "refresh after 1,000 changed rows", replica::processByCommand);
            figure(report, "compare", replica::compareByCommand);
        }
    }

    private static void figure(Report report, String work, Timings.Work command) throws Exception {
        report.figure("20M rows, 256 MB heap: " + work, Report.seconds(new Timings().time(command)), "ends, met");
    }
}
