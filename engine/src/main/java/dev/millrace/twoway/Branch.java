package dev.millrace.twoway;

import dev.millrace.api.Article;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictHandler;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.RowStateFiles;
import dev.millrace.disk.FileTrees;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueLimits;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.twoway.inflight.InFlightRows;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A two-way subscription's target as a source, with a queue of its own. It outlives connections, and opens when first
 * used. The subscription's thread uses it; any thread may ask for {@link #trouble}, {@link #questions}, {@link #owed} and {@link #moves}.
 */
public final class Branch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Branch.class);

    private final SourceContext hub;
    private final Path folder;
    private final SiteConnector sites;
    private final CounterCheck counters;
    private final AtomicLong moves = new AtomicLong();
    private @Nullable ChangeQueue queue;
    private volatile @Nullable Source source;
    private volatile long owed;
    private volatile @Nullable Problem orphans;
    // The last status is written after the branch has closed, and must still show them.
    private volatile List<SourceHealth.Trouble> lastTroubles = List.of();
    private boolean published;
    private boolean targetChecked;
    private boolean hubRecovered;

    public Branch(SourceContext hub, Path subscriptionFolder, SiteConnector sites) {
        this.hub = hub;
        this.sites = sites;
        folder = subscriptionFolder.resolve("two-way");
        counters = new CounterCheck(
                hub.disk(), subscriptionFolder, folder.getFileName().toString());
    }

    public ConflictHandler conflictHandler(ApplyContext context, ConflictResolver resolver, List<Article> articles) {
        return new TwoWaySession(this, context, resolver, articles);
    }

    /** Whether {@link HoldAnswer#BRING_FORWARD} answers a question about a table of either site. */
    public static boolean canBringForward(Code question) {
        return question == Code.TABLE_RESTORED || question == Code.MASS_DELETE || question == Code.RECORDS_ZEROED;
    }

    /** What holds up the branch's changes. */
    public Optional<Problem> trouble() {
        return troubles().stream()
                .map(SourceHealth.Trouble::problem)
                .min(Comparator.comparing(problem -> problem.code().effect() == Code.Effect.PASSES))
                .or(() -> Optional.ofNullable(orphans))
                .map(Branch::atBranch);
    }

    /** The questions that the branch's capture holds. */
    public List<Hold> questions() {
        return troubles().stream()
                .filter(trouble -> trouble.problem().code().yieldsToApproval())
                .map(trouble -> new Hold(
                        trouble.table(),
                        Hold.Site.TARGET,
                        atBranch(trouble.problem()),
                        answersTo(trouble.problem().code())))
                .toList();
    }

    /** Passes an answer on to the branch's capture. Bringing a table forward is {@link ConflictHandler#bringForward}. */
    public void answer(String table, HoldAnswer answer) {
        publishKnownTables();
        switch (answer) {
            case APPROVE -> source().approve(table);
            case IGNORE -> source().ignore(table);
            case BRING_FORWARD, KEEP_COLUMNS, RENAME, BRING_BACK ->
                throw new IllegalArgumentException("A capture takes no such answer");
        }
    }

    /** Releases a branch that is no longer the subscription's target. Its unsent edits stay there. */
    public void followTarget() {
        if (!targetChecked && sites.isRetargeted(folder)) {
            recoverHub();
            try {
                source().release();
            } catch (ProblemException failure) {
                // The old server may be gone for good, which must not keep the new one from being served.
                LOG.warn(
                        "Could not release the former branch. Drop its replication slot there by hand. {}",
                        failure.problem());
            }
            forget();
        }
        targetChecked = true;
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
        List<Hold> questions = questions();
        questions.forEach(question -> answer(question.table(), HoldAnswer.APPROVE));
        return questions.stream().map(Hold::question).toList();
    }

    /** Accepts the counters that were last found to collide. */
    public void acceptCounters() {
        counters.accept();
    }

    /** Finishes a write to the hub that an earlier process broke off. Any thread may call it. */
    public synchronized void recoverHub() {
        if (!hubRecovered && exists()) {
            try (TwoWayTarget target = sites.openHub(hubState())) {
                target.checkpoint();
            }
        }
        hubRecovered = true;
    }

    /** What keeps {@link #recoverHub} from its work. Until that is done the hub may hold torn records, and must not be swept. */
    public Optional<Problem> unfinishedHubWrite() {
        try {
            recoverHub();
            return Optional.empty();
        } catch (ProblemException obstacle) {
            return Optional.of(obstacle.problem());
        }
    }

    /** Whether the subscription has been two-way, and still has that state. */
    public boolean exists() {
        return !new RowStateFiles(hub.disk()).list(folder).isEmpty();
    }

    /** Ends the way back for good. A server keeps no more log for it, and what the branch has not sent stays there. */
    public void release() {
        if (exists()) {
            recoverHub();
            source().release();
            forget();
        }
    }

    /** Captures the branch, and counts its edited rows that the hub has not got. Throws if that cannot be known. */
    public long unsentEdits() {
        if (!exists() || !publishKnownTables()) {
            return 0;
        }
        capture(true);
        Optional<Problem> trouble = trouble();
        if (trouble.isPresent()) {
            throw new ProblemException(trouble.get());
        }
        InFlightRows stored = new InFlightRows(hub.disk(), folder);
        stored.loadSettled();
        return UnsentRows.count(this, stored, _ -> true);
    }

    /** As {@link #release}, and removes the way back's checkpoint from the hub. */
    public void remove() {
        if (exists()) {
            try (TwoWayTarget target = openHub()) {
                target.removeCheckpoint();
            }
            release();
        }
    }

    @Override
    public void close() {
        try (ChangeQueue _ = queue;
                Source _ = source) {
            lastTroubles = troubles();
            source = null;
            queue = null;
            published = false;
            targetChecked = false;
            owed = 0;
        }
    }

    static Problem atBranch(Problem problem) {
        String remedy = canBringForward(problem.code())
                ? "Bring the table forward to write its lost rows back, or put the newer table back yourself. Approve only if the hub is to lose them too."
                : problem.remedy();
        return new Problem(problem.code(), "At the branch: " + problem.message(), remedy);
    }

    SourceContext hub() {
        return hub;
    }

    Path folder() {
        return folder;
    }

    SiteConnector sites() {
        return sites;
    }

    CounterCheck counters() {
        return counters;
    }

    TwoWayTarget openHub() {
        recoverHub();
        return sites.openHub(hubState());
    }

    ChangeQueue queue() {
        if (queue == null) {
            queue = ChangeQueue.open(hub.disk(), hub.clock(), folder.resolve("queue"), QueueLimits.configured());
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

    /** Says why some of the branch's rows wait for their parents, or that none does. */
    void showOrphans(@Nullable Problem waiting) {
        orphans = waiting;
    }

    void moved() {
        moves.incrementAndGet();
    }

    /** False if no table has joined. */
    private boolean publishKnownTables() {
        followTarget();
        if (!published) {
            List<Source.Published> tables =
                    new InFlightRows(hub.disk(), folder).settled().tables();
            if (!tables.isEmpty()) {
                publish(tables);
            }
        }
        return published;
    }

    private List<SourceHealth.Trouble> troubles() {
        Source open = source;
        return open == null ? lastTroubles : open.health().troubles();
    }

    private static List<HoldAnswer> answersTo(Code question) {
        if (canBringForward(question)) {
            return List.of(HoldAnswer.BRING_FORWARD, HoldAnswer.APPROVE);
        }
        return question == Code.UNCOUNTED_RECORDS
                ? List.of(HoldAnswer.APPROVE, HoldAnswer.IGNORE)
                : List.of(HoldAnswer.APPROVE);
    }

    private Path hubState() {
        return folder.resolve("hub");
    }

    /** The address goes last, so that state which a crash leaves half deleted is still known for what it is. */
    private void forget() {
        close();
        lastTroubles = List.of();
        orphans = null;
        try {
            for (Path entry : hub.disk().list(folder)) {
                if (!entry.endsWith("source.json")) {
                    FileTrees.delete(hub.disk(), entry);
                }
            }
            FileTrees.delete(hub.disk(), folder);
        } catch (IOException e) {
            throw ProblemException.io("delete " + folder, e);
        }
    }
}
