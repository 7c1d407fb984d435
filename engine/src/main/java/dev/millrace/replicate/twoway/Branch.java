package dev.millrace.replicate.twoway;

import dev.millrace.api.Article;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Target;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.replicate.Source;
import dev.millrace.replicate.Upstream;
import dev.millrace.replicate.conflict.Judge;
import dev.millrace.replicate.conflict.Lane;
import dev.millrace.replicate.conflict.Referee;
import dev.millrace.replicate.conflict.RowFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A two-way subscription's target as a source, with a queue of its own. It outlives connections, and opens when first
 * used. The subscription's thread uses it; any thread may ask for {@link #trouble}, {@link #owed} and {@link #moves}.
 */
public final class Branch implements AutoCloseable {
    private final Upstream hub;
    private final Path folder;
    private final Sites sites;
    private final CounterCheck counters;
    private final AtomicLong moves = new AtomicLong();
    private @Nullable ChangeQueue queue;
    private volatile @Nullable Source source;
    private volatile long owed;
    private boolean published;

    public Branch(Upstream hub, Path subscriptionFolder, Sites sites) {
        this.hub = hub;
        this.sites = sites;
        folder = subscriptionFolder.resolve("two-way");
        counters = new CounterCheck(
                hub.disk(), subscriptionFolder, folder.getFileName().toString());
    }

    public Referee referee(Lane lane, Judge judge, List<Article> articles) {
        return new Pair(this, lane, judge, articles);
    }

    /** What holds up the capture of the branch. */
    public Optional<Problem> trouble() {
        Source open = source;
        List<SourceHealth.Trouble> troubles =
                open == null ? List.of() : open.health().troubles();
        return troubles.stream()
                .map(SourceHealth.Trouble::problem)
                .min(Comparator.comparing(problem -> problem.code().effect() == Code.Effect.PASSES))
                .map(Branch::atBranch);
    }

    /** How many of the branch's changes, and of the hub's answers to them, have yet to arrive. */
    public long owed() {
        return owed;
    }

    /** Rises with each write at either side, whose capture may call for more. */
    public long moves() {
        return moves.get();
    }

    public Duration rest(Duration interval) {
        Source open = source;
        return open == null ? interval : open.rest(interval);
    }

    /** Queues the branch's changes while none may be sent, so that its server need not keep them. True if more may come at once. */
    public boolean keepCapturing() {
        if (!publishKnownTables()) {
            return false;
        }
        capture(false);
        return rest(Duration.ofSeconds(1)).isZero();
    }

    /** Answers yes to the questions that the branch's capture holds, and returns them. */
    public List<Problem> approve() {
        // A question that an earlier process put is known again once its table is published.
        if (!publishKnownTables()) {
            return List.of();
        }
        Source open = source();
        List<SourceHealth.Trouble> questions = open.health().troubles().stream()
                .filter(trouble -> trouble.problem().code().yieldsToApproval())
                .toList();
        questions.forEach(question -> open.approve(question.table()));
        return questions.stream().map(question -> atBranch(question.problem())).toList();
    }

    /** Accepts the counters that were last found to collide. */
    public void acceptCounters() {
        counters.accept();
    }

    /** Finishes a write to the hub that a crash broke off, before a sweep can find it half done. */
    public void recoverHub() {
        if (exists()) {
            try (Target target = openHub()) {
                target.checkpoint();
            }
        }
    }

    /** Whether the subscription has been two-way, and still has that state. */
    public boolean exists() {
        return !new RowFiles(hub.disk()).list(folder).isEmpty();
    }

    /** Ends the way back for good. A server keeps no more log for it, and what the branch has not sent stays there. */
    public void release() {
        if (exists()) {
            recoverHub();
            source().release();
            close();
            try {
                deleteTree(folder);
            } catch (IOException e) {
                throw ProblemException.io("delete " + folder, e);
            }
        }
    }

    @Override
    public void close() {
        try (ChangeQueue _ = queue;
                Source _ = source) {
            source = null;
            queue = null;
            published = false;
            owed = 0;
        }
    }

    static Problem atBranch(Problem problem) {
        return new Problem(problem.code(), "At the branch: " + problem.message(), problem.remedy());
    }

    Upstream hub() {
        return hub;
    }

    Path folder() {
        return folder;
    }

    Sites sites() {
        return sites;
    }

    CounterCheck counters() {
        return counters;
    }

    Target openHub() {
        return sites.openHub(folder.resolve("hub"));
    }

    ChangeQueue queue() {
        if (queue == null) {
            queue = ChangeQueue.open(hub.disk(), hub.clock(), folder.resolve("queue"));
        }
        return queue;
    }

    Source source() {
        Source open = source;
        if (open == null) {
            open = sites.openBranch(folder, queue());
            source = open;
        }
        return open;
    }

    void publish(List<Source.Published> tables) {
        source().publish(tables);
        published = !tables.isEmpty();
    }

    void capture(boolean thorough) {
        boolean more = true;
        while (more) {
            more = source().capture(thorough);
        }
    }

    void owe(long count) {
        owed = count;
    }

    void moved() {
        moves.incrementAndGet();
    }

    /** False if no table has joined. */
    private boolean publishKnownTables() {
        if (!published) {
            List<Source.Published> tables =
                    new Ledger(hub.disk(), folder).settled().tables();
            if (!tables.isEmpty()) {
                publish(tables);
            }
        }
        return published;
    }

    private void deleteTree(Path path) throws IOException {
        if (hub.disk().stat(path).filter(Disk.Stamp::folder).isPresent()) {
            for (Path entry : hub.disk().list(path)) {
                deleteTree(entry);
            }
        }
        hub.disk().delete(path);
    }
}
