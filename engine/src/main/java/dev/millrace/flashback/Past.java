package dev.millrace.flashback;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.spi.NamePattern;
import dev.millrace.spi.SourceContext;
import dev.millrace.types.PostgresTypes;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What every reader of history starts from: the tables that have one, and the commit that a point stands for. Thread-safe. */
public final class Past {
    /** A client's "now" may be a little ahead of the engine's. */
    private static final Duration CLOCK_SLACK = Duration.ofSeconds(2);

    private final SourceContext context;
    private final Supplier<List<String>> published;
    private final Epochs epochs;
    private final KeptDeclarations declarations;
    private final Path scratch;

    /** Call it before the first capture. {@code folder} is for its own files. */
    public Past(SourceContext context, Path folder, Supplier<List<String>> published) {
        this.context = context;
        this.published = published;
        epochs = new Epochs(context, folder.resolve("epochs.json"), published.get());
        declarations = new KeptDeclarations(context, folder.resolve("declared.json"));
        scratch = folder.resolve("scratch");
    }

    public SourceContext context() {
        return context;
    }

    public Epochs epochs() {
        return epochs;
    }

    public KeptDeclarations declarations() {
        return declarations;
    }

    /** A private folder for what need not outlive the engine. */
    public Path scratch() {
        return scratch;
    }

    public List<String> published() {
        return published.get();
    }

    /** Notes any new epoch. */
    public void look() {
        epochs.look(published.get());
    }

    /** The published tables that match. Refuses a pattern that matches none. */
    public List<String> tables(List<String> patterns) {
        look();
        List<String> all = published.get();
        for (String pattern : patterns) {
            if (all.stream().noneMatch(table -> matches(pattern, table))) {
                throw Code.NO_SUCH_TABLE.exception(
                        "No published table matches %s.".formatted(pattern),
                        all.isEmpty()
                                ? "Only published tables have a history."
                                : "Only published tables have a history. Use one of: %s."
                                        .formatted(String.join(", ", all.subList(0, Math.min(all.size(), 50)))));
            }
        }
        return all.stream().filter(table -> isChosen(patterns, table)).toList();
    }

    public boolean isChosen(List<String> patterns, String table) {
        return patterns.isEmpty() || patterns.stream().anyMatch(pattern -> matches(pattern, table));
    }

    /** The oldest moment to which some table can be rewound. */
    public Optional<Flashback.Moment> oldest() {
        Optional<Flashback.Moment> unbroken = published.get().stream()
                .filter(table -> context.source()
                        .schema(table)
                        .filter(schema ->
                                PostgresTypes.lacksOldRows(schema, "source").isEmpty())
                        .isPresent())
                .flatMap(table -> epochs.starts(table).reversed().stream()
                        .filter(start -> start.cause() != Epochs.Cause.RESTRUCTURED)
                        .limit(1))
                .map(Epochs.Start::moment)
                .min(Comparator.comparingLong(Flashback.Moment::lsn).thenComparing(Flashback.Moment::time));
        Commit kept = context.queue().oldest();
        return unbroken.map(start -> start.lsn() >= kept.lsn() ? start : momentOf(firstWholeFrom(kept.lsn())));
    }

    /** The last whole pass at or before a point. LSN 0 is the first load. */
    public Commit wholePassAt(PointInTime point) {
        if (point instanceof PointInTime.Time(Instant time)
                && time.isAfter(context.clock().instant().plus(CLOCK_SLACK))) {
            Commit head = context.queue().head();
            throw new UnreachableException(
                    "%s is yet to come. For another day, give its date too.".formatted(point),
                    new PointInTime.Lsn(head.lsn()),
                    momentOf(head).time());
        }
        long firstLsn = first().lsn();
        return commitAt(
                point, commit -> commit.lsn() == firstLsn || context.source().isWhole(commit));
    }

    /** The last commit at or before a point. */
    public Commit commitAt(PointInTime point) {
        return commitAt(point, _ -> true);
    }

    /** The first whole pass that ends at or after an LSN, or else the head. */
    public Commit firstWholeFrom(long lsn) {
        Commit commit = context.queue().firstCommitFrom(lsn);
        while (!context.source().isWhole(commit)
                && commit.lsn() < context.queue().head().lsn()) {
            commit = context.queue().firstCommitFrom(commit.lsn() + 1);
        }
        return commit;
    }

    /** A commit with its time or, for the one at which the first load stands, with the time of that. */
    public Flashback.Moment momentOf(Commit commit) {
        return epochs.first()
                .filter(start -> start.lsn() == commit.lsn() && start.cause() != Epochs.Cause.UNKNOWN)
                .map(Epochs.Start::moment)
                .orElseGet(() -> new Flashback.Moment(
                        commit.lsn(),
                        // The start of a queue has no time of its own.
                        commit.lsn() > 0
                                ? commit.time()
                                : context.queue().timeOfFirstCommitAfter(0).orElseGet(context.clock()::instant)));
    }

    /** The refusal of a point whose changes the queue no longer has. */
    public UnreachableException expired(PointInTime point) {
        Commit kept = firstWholeFrom(context.queue().oldest().lsn());
        return new UnreachableException(
                "%s is further back than the history that is kept.".formatted(point),
                new PointInTime.Lsn(kept.lsn()),
                kept.time());
    }

    /** Whether something that happened at a time comes after a point. Times are shown to the millisecond, and count so. */
    public static boolean isAfter(Instant happened, Instant point) {
        return happened.truncatedTo(ChronoUnit.MILLIS).isAfter(point);
    }

    private Commit commitAt(PointInTime point, Predicate<Commit> wanted) {
        Epochs.Start first = first();
        Commit head = context.queue().head();
        Predicate<Commit> late;
        switch (point) {
            case PointInTime.Now _ -> late = commit -> commit.lsn() > head.lsn();
            case PointInTime.Lsn(long asked) -> {
                long lsn = asked == 0 && first.cause() == Epochs.Cause.FIRST_LOAD ? first.lsn() : asked;
                if (lsn > head.lsn()) {
                    throw new UnreachableException(
                            "The queue ends before %s.".formatted(point),
                            new PointInTime.Lsn(head.lsn()),
                            momentOf(head).time());
                }
                requireStarted(point, lsn >= first.lsn(), first);
                late = commit -> commit.lsn() > lsn;
            }
            case PointInTime.Time(Instant time) -> {
                Instant since = context.queue()
                        .commitAt(first.lsn())
                        .map(commit -> momentOf(commit).time())
                        .orElse(Instant.MIN);
                requireStarted(point, !isAfter(since, time), first);
                late = commit -> commit.lsn() > first.lsn() && isAfter(commit.time(), time);
            }
        }
        return context.queue().lastCommit(late, wanted).orElseThrow(() -> expired(point));
    }

    private void requireStarted(PointInTime point, boolean started, Epochs.Start first) {
        if (started) {
            return;
        }
        if (first.lsn() < context.queue().oldest().lsn()) {
            throw expired(point);
        }
        String start = first.cause() == Epochs.Cause.UNKNOWN ? "history began to be kept" : "the first load";
        throw new UnreachableException("%s is before %s.".formatted(point, start), first.point(), first.time());
    }

    private Epochs.Start first() {
        look();
        return epochs.first()
                .orElseThrow(() -> new UnreachableException(
                        "No table has been captured yet, so there is no history.",
                        "Publish the tables, and process the queues or start the timer."));
    }

    /** A table also goes by its file's name, or by its name with the schema. */
    private boolean matches(String pattern, String table) {
        NamePattern name = new NamePattern(pattern.strip().replace('\\', '/'));
        if (name.matches(table)) {
            return true;
        }
        return context.source()
                .schema(table)
                .filter(schema -> name.matchesAny(PostgresTypes.origin(schema)
                        .map(origin -> List.of(origin.namespace() + "." + origin.name()))
                        .orElseGet(() -> List.of(schema.traits().getOrDefault("file", table)))))
                .isPresent();
    }
}
