package dev.millrace.conflict;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Direction;
import dev.millrace.apply.row.RowId;
import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.state.Actor;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's conflicts. Any thread may read it.
 *
 * <pre>
 * staked.json    the cases of the commit under way, synced before it, so that no row is overwritten unrecorded
 * N.json         those of a commit that took effect, N being no less than any id so far
 * pending.json   the open case, and choices that wait for their transaction
 * </pre>
 */
public final class ConflictLog {
    private static final Pattern SETTLED = Pattern.compile("\\d{12}\\.json");

    private record Batch(PendingCommit stake, long number, List<LoggedConflict> cases) {}

    /**
     * How many conflicts are on record, the open one among them.
     *
     * @param targetKept by table, when the target's row or part of it last prevailed over the source's
     * @param sourceKept the reverse
     */
    public record Tally(long count, Map<String, Instant> targetKept, Map<String, Instant> sourceKept) {
        public static final Tally NONE = new Tally(0, Map.of(), Map.of());

        /** When a conflict last left the two sides with different rows, since the winner does not travel to the loser. */
        public @Nullable Instant keptApartAt(List<Article> articles, boolean twoWay) {
            return (count == 0 ? Stream.<Article>empty() : articles.stream())
                    .flatMap(article -> Stream.ofNullable((switch (twoWay ? article.direction() : Direction.OUTWARD) {
                                case OUTWARD -> targetKept;
                                case INWARD -> sourceKept;
                                case BOTH -> Map.<String, Instant>of();
                            })
                            .get(article.nameInTarget().toLowerCase(Locale.ROOT))))
                    .max(Comparator.naturalOrder())
                    .orElse(null);
        }

        private Tally plus(List<LoggedConflict> cases) {
            return cases.isEmpty()
                    ? this
                    : new Tally(
                            count
                                    + cases.stream()
                                            .filter(each -> each.overturns() == 0)
                                            .count(),
                            latest(targetKept, cases, ConflictRecord.Outcome.TARGET),
                            latest(sourceKept, cases, ConflictRecord.Outcome.SOURCE));
        }

        private static Map<String, Instant> latest(
                Map<String, Instant> known, List<LoggedConflict> cases, ConflictRecord.Outcome winner) {
            Map<String, Instant> times = new HashMap<>(known);
            for (LoggedConflict each : cases) {
                if (each.ruling().outcome() == winner || each.ruling().outcome() == ConflictRecord.Outcome.MERGED) {
                    times.merge(
                            RowId.tableOf(each.dispute().key().schema()),
                            each.time(),
                            BinaryOperator.maxBy(Comparator.<Instant>naturalOrder()));
                }
            }
            return times;
        }
    }

    private record Pending(List<LoggedConflict> cases) {}

    private final RowStateFiles files;
    private final InstantSource clock;
    private final Path folder;
    private final List<LoggedConflict> drafted = new ArrayList<>();
    private @Nullable List<LoggedConflict> pending;
    private @Nullable Batch prepared;
    private @Nullable Tally settledTally;
    private boolean inDoubt = true;
    private long lastId = -1;
    private long lastNumber = -1;

    public ConflictLog(Disk disk, InstantSource clock, Path subscriptionFolder) {
        files = new RowStateFiles(disk);
        this.clock = clock;
        folder = subscriptionFolder.resolve("conflicts");
    }

    /** The latest first. */
    public synchronized List<ConflictRecord> list(int limit) {
        Map<Long, Long> overturnedBy = new HashMap<>();
        return latestFirst()
                .limit(Math.max(0, limit))
                .map(each -> {
                    overturnedBy.put(each.overturns(), each.id());
                    return each.shown(overturnedBy.getOrDefault(each.id(), 0L));
                })
                .toList();
    }

    /** Only the first call reads the record. */
    public synchronized Tally tally() {
        if (settledTally == null) {
            Tally sum = Tally.NONE;
            for (Path file : settledFiles()) {
                sum = sum.plus(files.read(file, Batch.class).orElseThrow().cases());
            }
            settledTally = sum;
        }
        return settledTally.plus(pending());
    }

    public synchronized ConflictRecord get(long id) {
        List<LoggedConflict> history = history(id);
        return history.getFirst().shown(history.size() > 1 ? history.get(1).id() : 0);
    }

    /** Records a user's choice for a case that has yet to take effect. Empty if it is no such case. */
    public synchronized Optional<ConflictRecord> choose(long id, Conflicts.Side side) {
        List<LoggedConflict> cases = new ArrayList<>(pending());
        for (int i = 0; i < cases.size(); i++) {
            RowConflict conflict = cases.get(i).dispute();
            if (cases.get(i).id() == id) {
                if (conflict.kind() == ConflictRecord.Kind.REFUSED && side == Conflicts.Side.TARGET) {
                    throw Code.INVALID_ARGUMENT.exception(
                            "The hub has refused the branch's row of conflict %d.".formatted(id),
                            "Keep the source's row. Or fix the cause at the hub, and resume.");
                }
                cases.set(i, new LoggedConflict(id, clock.instant(), conflict, conflict.wonBy(side, user()), 0));
                savePending(cases);
                return Optional.of(cases.get(i).shown(0));
            }
        }
        return Optional.empty();
    }

    /** Adds a case to the transaction under way, and returns its id. */
    public synchronized long add(RowConflict conflict, ConflictOutcome outcome) {
        return add(conflict, outcome, 0);
    }

    /** Makes the transaction's cases durable, ahead of its commit. */
    public synchronized void prepare(PendingCommit pendingCommit) {
        if (!drafted.isEmpty()) {

            inDoubt = true;
            prepared = new Batch(pendingCommit, lastId() > lastNumber() ? lastId() : nextId(), List.copyOf(drafted));
            files.write(preparedFile(), prepared);
        }
    }

    public synchronized void committed() {
        Batch batch = prepared;
        dropDrafts();
        if (batch != null) {
            keep(batch);
            inDoubt = false;
        }
    }

    /** The transaction failed. Whether its commit took effect is left to {@link #settleDoubt}. */
    public synchronized void dropDrafts() {
        if (prepared == null && !drafted.isEmpty()) {
            lastId = -1;
        }
        drafted.clear();
        prepared = null;
    }

    /** Must come before any other commit at either side, which could reuse the serial. */
    public void settleDoubt(Predicate<PendingCommit> isWon) {
        if (!inDoubt) {
            return;
        }
        Optional<Batch> left = files.read(preparedFile(), Batch.class);
        boolean won = left.isPresent() && isWon.test(left.get().stake());
        synchronized (this) {
            if (won) {
                keep(left.get());
            } else if (left.isPresent()) {
                files.delete(preparedFile());
            } else {
                files.sync(folder);
            }
            lastId = -1;
            lastNumber = -1;
            inDoubt = false;
        }
    }

    /** Once all changes are through, what is still pending has been overtaken. */
    public synchronized void forgetPending() {
        if (!pending().isEmpty()) {
            savePending(List.of());
        }
    }

    synchronized long add(RowConflict conflict, ConflictOutcome outcome, long overturns) {
        long id = pendingLike(conflict)
                .map(LoggedConflict::id)
                .filter(known -> !isDrafted(known))
                .orElseGet(this::nextId);
        drafted.add(new LoggedConflict(id, clock.instant(), conflict, outcome, overturns));
        return id;
    }

    /** What a user has chosen for these very rows. */
    synchronized Optional<Conflicts.Side> choiceFor(RowConflict conflict) {
        return pendingLike(conflict).map(LoggedConflict::ruling).flatMap(ConflictOutcome::winner);
    }

    /** Makes this the open case, and returns its id. */
    synchronized long open(RowConflict conflict) {
        Optional<LoggedConflict> known = pendingLike(conflict);
        if (known.isPresent()) {
            return known.get().id();
        }
        // The transaction is about to fail, so its ids are free again.
        dropDrafts();
        List<LoggedConflict> cases = new ArrayList<>(pending());
        long id = nextId();
        cases.removeIf(each -> each.ruling().isOpen());
        cases.add(new LoggedConflict(id, clock.instant(), conflict, ConflictOutcome.OPEN, 0));
        savePending(cases);
        return id;
    }

    /** A case, and then those that overturned it, in turn. */
    synchronized List<LoggedConflict> history(long id) {
        Map<Long, LoggedConflict> byOverturned = new HashMap<>();
        LoggedConflict found = latestFirst()
                .filter(each -> {
                    if (each.overturns() > 0) {
                        byOverturned.put(each.overturns(), each);
                    }
                    return each.id() == id;
                })
                .findFirst()
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "The subscription has no conflict %d.".formatted(id), "List its conflicts again."));
        List<LoggedConflict> history = new ArrayList<>();
        for (LoggedConflict each = found; each != null; each = byOverturned.get(each.id())) {
            history.add(each);
        }
        return history;
    }

    static String user() {
        return "user " + Actor.current();
    }

    private Stream<LoggedConflict> latestFirst() {
        Stream<LoggedConflict> settled = settledFiles().reversed().stream()
                .flatMap(file -> files.read(file, Batch.class).orElseThrow().cases().reversed().stream());
        return Stream.of(pending().reversed().stream(), settled).flatMap(cases -> cases);
    }

    private void keep(Batch batch) {
        // The choices go first. If we die in between, the prepared file is still there.
        Set<Long> ids = batch.cases().stream().map(LoggedConflict::id).collect(Collectors.toSet());
        if (pending().stream().anyMatch(each -> ids.contains(each.id()))) {
            savePending(
                    pending().stream().filter(each -> !ids.contains(each.id())).toList());
        }
        // A rename that fails may have taken effect.
        Tally before = settledTally;
        settledTally = null;
        files.rename(preparedFile(), folder.resolve(String.format(Locale.ROOT, "%012d.json", batch.number())));
        lastNumber = batch.number();
        settledTally = before == null ? null : before.plus(batch.cases());
    }

    private long nextId() {
        lastId = lastId() + 1;
        return lastId;
    }

    private long lastNumber() {
        if (lastNumber < 0) {
            List<Path> settled = settledFiles();
            lastNumber = settled.isEmpty()
                    ? 0
                    : Long.parseLong(
                            String.valueOf(settled.getLast().getFileName()).replace(".json", ""));
        }
        return lastNumber;
    }

    private long lastId() {
        if (lastId < 0) {
            lastId = Math.max(
                    lastNumber(),
                    pending().stream().mapToLong(LoggedConflict::id).max().orElse(0));
        }
        return lastId;
    }

    private Optional<LoggedConflict> pendingLike(RowConflict conflict) {
        return pending().stream()
                .filter(each -> each.dispute().repeats(conflict))
                .findFirst();
    }

    private boolean isDrafted(long id) {
        return drafted.stream().anyMatch(each -> each.id() == id);
    }

    private List<LoggedConflict> pending() {
        if (pending == null) {
            pending = files.read(folder.resolve("pending.json"), Pending.class)
                    .map(Pending::cases)
                    .orElse(List.of());
        }
        return pending;
    }

    private void savePending(List<LoggedConflict> cases) {
        pending = null;
        files.write(folder.resolve("pending.json"), new Pending(cases));
        pending = List.copyOf(cases);
    }

    private List<Path> settledFiles() {
        return files.list(folder).stream()
                .filter(file ->
                        SETTLED.matcher(String.valueOf(file.getFileName())).matches())
                .toList();
    }

    private Path preparedFile() {
        return folder.resolve("staked.json");
    }
}
