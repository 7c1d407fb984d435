package dev.millrace.bench;

import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.api.Millrace;
import dev.millrace.api.TableReader;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.disk.LocalDisk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.testing.TestTables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** A rewind of 1M rows over 1M changes against a first load, both by the command line, and the timeline of 10M records. */
final class FlashbackBenchmark implements Benchmark {
    private static final int ROWS = 1_000_000;
    private static final int RUNS = 3;
    private static final int RECORDS = 10_000_000;
    private static final int CHANGES_PER_TRANSACTION = 14;
    private static final int TABLES = 20;

    @Override
    public void run(Path folder, Report report) throws Exception {
        rewind(folder, report);
        timeline(folder, report);
    }

    private static void rewind(Path folder, Report report) throws Exception {
        Programs.prepareMillrace(folder);
        Customers source = new Customers(folder.resolve("source"), ROWS);
        Timings load = new Timings();
        for (int run = 0; run < RUNS; run++) {
            String copy = folder.resolve("copy" + run).toString();
            String dictionary = folder.resolve("shop" + run + ".add").toString();
            load.time(() -> Programs.millrace(
                    folder, "mirror", source.folder().toString(), copy, "--once", "--dictionary", dictionary));
        }
        String dictionary = folder.resolve("shop0.add").toString();
        source.change(ROWS);
        Programs.millrace(folder, "process", dictionary);
        Timings rewind = new Timings();
        for (int run = 0; run < RUNS; run++) {
            Path into = folder.resolve("rewound" + run);
            rewind.time(() -> Programs.millrace(folder, "rewind", dictionary, "--to", "0", "--into", into.toString()));
            require(digestOf(into) == digestOf(folder.resolve("copy1")));
        }
        report.ratio("Rewind 1M rows over 1M changes, 256 MB heap", rewind, "first load", load, 0.5);
    }

    /** A week in which every second has a transaction, which is the most that the timeline can have to sum. */
    private static void timeline(Path folder, Report report) throws Exception {
        Path home = Files.createDirectory(folder.resolve("week"));
        Path dictionary = home.resolve("week.add");
        Millrace.load().create(dictionary, home).close();
        long changes = fill(StateFolder.of(dictionary).resolve("queue"));
        for (String work : List.of("count a queue of 10M records anew", "open on 10M records")) {
            try (Engine engine = Engine.open(dictionary)) {
                Timings opening = new Timings()
                        .time(() -> require(changes
                                == engine.flashback().timeline(null, null, 160).lanes().stream()
                                        .flatMap(lane -> lane.bars().stream())
                                        .mapToLong(Flashback.Bar::total)
                                        .sum()));
                report.figure("Timeline: " + work, Report.seconds(opening), work.startsWith("open") ? "under 1 s" : "");
            }
        }
    }

    private static long fill(Path folder) {
        List<Change.Insert> changes = IntStream.range(0, TABLES)
                .mapToObj(table -> new Change.Insert(Row.of(TestTables.schema("table" + table, "ID N5"), List.of(1))))
                .toList();
        int transactions = RECORDS / (CHANGES_PER_TRANSACTION + 2);
        Duration pause = Duration.ofDays(7).minusHours(1).dividedBy(transactions);
        AtomicReference<Instant> now = new AtomicReference<>(Instant.now().minus(pause.multipliedBy(transactions)));
        Random random = new Random(1);
        try (ChangeQueue queue =
                ChangeQueue.open(new LocalDisk(), () -> now.updateAndGet(time -> time.plus(pause)), folder)) {
            for (int tx = 0; tx < transactions; tx++) {
                queue.begin();
                int first = random.nextInt(TABLES);
                for (int change = 0; change < CHANGES_PER_TRANSACTION; change++) {
                    queue.append(changes.get((first + change % 3) % TABLES));
                }
                queue.commit("", "");
                if (tx % 10_000 == 0) {
                    queue.sync();
                }
            }
            queue.sync();
        }
        return (long) transactions * CHANGES_PER_TRANSACTION;
    }

    /** The same for the same rows in any order. */
    private static long digestOf(Path folder) {
        AtomicLong sum = new AtomicLong();
        TableReader table = Millrace.load().openTable(folder.resolve(Customers.NAME + ".dbf"), "");
        for (long first = 1; first <= table.recordCount(); first += 10_000) {
            table.read(first, 10_000).forEach(entry -> sum.addAndGet(entry.row().hashCode()));
        }
        return sum.get();
    }

    private static void require(boolean right) {
        if (!right) {
            throw new IllegalStateException("History gave a wrong result");
        }
    }
}
