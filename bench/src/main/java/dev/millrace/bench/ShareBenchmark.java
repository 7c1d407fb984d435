package dev.millrace.bench;

import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.testing.DelayingProxy;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.TestFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A table on a Samba server that is 2 ms away, as a source and as a target. The copies are folders. */
final class ShareBenchmark implements Benchmark {
    private static final Duration ROUND_TRIP = Duration.ofMillis(2);
    private static final int LOAD_RUNS = 5;
    private static final int REFRESH_RUNS = 9;
    private static final int LARGE = 1_000_000;
    private static final int ROWS_IN_10_MB = 58_200;
    private static final int CHANGES = 100;

    private Path folder = Path.of("");
    private int port;

    /** One mirror, which is removed when it closes. */
    private record Copy(Mirror mirror, Path home) implements AutoCloseable {
        void process() {
            SubscriptionStatus status =
                    mirror.engine().replication().process().subscriptions().getFirst();
            if (status.state() != SubscriptionStatus.State.CAUGHT_UP) {
                throw new IllegalStateException(status.state() + ": " + status.problem());
            }
        }

        void compare() {
            if (mirror.engine().repairs().compare(mirror.subscription()).differenceCount() > 0) {
                throw new IllegalStateException("The copy differs.");
            }
        }

        @Override
        public void close() {
            mirror.engine().close();
            TestFolders.delete(home);
        }
    }

    @Override
    public void run(Path empty, Report report) throws Exception {
        try (SambaServer server = SambaServer.start();
                DelayingProxy line = new DelayingProxy(":" + server.port(), ROUND_TRIP)) {
            folder = empty;
            port = Integer.parseInt(line.before(":").substring(1));
            refresh(server.newFolder(), report);
            write(server.newFolder(), report);
            load(server.newFolder(), report);
        }
    }

    private void load(SambaServer.Folder share, Report report) throws Exception {
        Customers source = new Customers(share.local(), LARGE);
        Timings ours = new Timings();
        Timings peer = new Timings();
        for (int run = 0; run < LOAD_RUNS; run++) {
            long start = System.nanoTime();
            try (Copy copy = loaded(share.addressAt(port, "data"), "")) {
                ours.add(Duration.ofNanos(System.nanoTime() - start));
                if (run == 0) {
                    copy.compare();
                }
            }
            Path fetched = Files.createTempDirectory(folder, "fetched");
            start = System.nanoTime();
            fetch(share, source, fetched);
            try (Copy _ = loaded(fetched.toString(), "")) {
                peer.add(Duration.ofNanos(System.nanoTime() - start));
            }
            TestFolders.delete(fetched);
        }
        report.ratio("First load of 1M rows from a share, 2 ms away", ours, "smbclient, load", peer, 1 / 1.5);
    }

    private void refresh(SambaServer.Folder share, Report report) throws Exception {
        Customers source = new Customers(share.local(), ROWS_IN_10_MB);
        Timings ours = changes(source, share.addressAt(port, "data"), "");
        report.figure(
                "100 changes in 10 MB from a share, 2 ms away",
                Report.seconds(ours),
                ours.medianSeconds() < 1 ? "1 s, met" : "1 s, MISSED");
    }

    private void write(SambaServer.Folder share, Report report) throws Exception {
        Customers source = new Customers(folder.resolve("source"), ROWS_IN_10_MB);
        Timings ours = changes(source, source.folder().toString(), share.addressAt(port, "data"));
        report.figure("100 changes in 10 MB to a share, 2 ms away", Report.seconds(ours), "");
    }

    private Timings changes(Customers table, String source, String target) throws Exception {
        Timings timings = new Timings();
        try (Copy copy = loaded(source, target)) {
            for (int run = 0; run < REFRESH_RUNS; run++) {
                table.change(CHANGES);
                timings.time(copy::process);
            }
            copy.compare();
        }
        return timings;
    }

    /** An empty target stands for a local folder. */
    private Copy loaded(String source, String target) throws IOException {
        Path home = Files.createTempDirectory(folder, "state");
        MirrorPlan plan = MirrorPlan.of(
                        source, target.isEmpty() ? home.resolve("copy").toString() : target)
                .withDictionary(home.resolve("mirror.add"));
        Copy copy = new Copy(Millrace.load().mirror(plan), home);
        copy.process();
        return copy;
    }

    private void fetch(SambaServer.Folder share, Customers source, Path into) throws Exception {
        Path login = Files.writeString(
                into.resolve("login"), "username=%s%npassword=%s%n".formatted(SambaServer.USER, SambaServer.PASSWORD));
        String file = String.valueOf(source.file().getFileName());
        Programs.run(List.of(List.of(
                SambaServer.program("smbclient"),
                "//127.0.0.1/data",
                "--port=" + port,
                "--configfile=/dev/null",
                "--authentication-file=" + login,
                "--command=get %s/%s \"%s\"".formatted(share.name(), file, into.resolve(file)))));
    }
}
