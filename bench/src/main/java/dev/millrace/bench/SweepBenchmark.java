package dev.millrace.bench;

import dev.millrace.testing.PostgresServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;

/** A whole pass over a table in which nothing has changed, against {@code cmp} of the table and a copy. */
final class SweepBenchmark implements Benchmark {
    private static final int RUNS = 9;

    @Override
    public void run(Path folder, Report report) throws Exception {
        Customers source = new Customers(folder.resolve("source"), 1_000_000);
        Path copy = Files.copy(source.file(), folder.resolve("copy.dbf"));
        Timings ours = new Timings();
        Timings peer = new Timings();
        try (Replica replica = new Replica(
                folder, source, PostgresServer.shared().newDatabase().address())) {
            replica.process();
            for (int run = 0; run < RUNS; run++) {
                // A new time makes sure that the contents are read.
                Files.setLastModifiedTime(source.file(), FileTime.from(Instant.now()));
                ours.time(replica::process);
                peer.time(
                        () -> Programs.run(List.of(List.of("cmp", source.file().toString(), copy.toString()))));
            }
            replica.compare();
        }
        report.ratio("Sweep of 1M rows with no changes", ours, "cmp", peer, 0.5);
    }
}
