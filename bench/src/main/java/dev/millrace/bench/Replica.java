package dev.millrace.bench;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.testing.TestFolders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** One mirror of the generated table, with a state folder of its own. */
final class Replica implements AutoCloseable {
    private final Path home;
    private final MirrorPlan plan;
    private @Nullable Mirror mirror;

    Replica(Path folder, Customers source, String target) throws IOException {
        home = Files.createTempDirectory(folder, "state");
        plan = MirrorPlan.of(source.folder(), target).withDictionary(home.resolve("mirror.add"));
    }

    /** Brings the copy up to date through the Java API, setting it up first if need be. */
    void process() {
        for (SubscriptionStatus status : open().engine().replication().process().subscriptions()) {
            if (status.state() != SubscriptionStatus.State.CAUGHT_UP) {
                throw new IllegalStateException(status.state() + ": " + status.problem());
            }
        }
    }

    /** The same through the command line, in a new process. */
    void processByCommand() throws IOException, InterruptedException {
        Programs.millrace(
                home,
                "mirror",
                plan.source().toString(),
                plan.target(),
                "--dictionary",
                String.valueOf(plan.dictionary()),
                "--once");
    }

    /** Fails unless the copy equals the source. */
    void compare() {
        CompareReport report = open().engine().repairs().compare(open().subscription());
        if (report.differenceCount() > 0) {
            throw new IllegalStateException("The copy differs: " + report.tables());
        }
    }

    void compareByCommand() throws IOException, InterruptedException {
        Programs.millrace(home, "compare", String.valueOf(plan.dictionary()));
    }

    @Override
    public void close() {
        if (mirror != null) {
            mirror.engine().close();
        }
        TestFolders.delete(home);
    }

    private Mirror open() {
        if (mirror == null) {
            mirror = Millrace.load().mirror(plan);
        }
        return mirror;
    }
}
