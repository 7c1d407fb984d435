package dev.millrace.runtime.flashback;

import dev.millrace.api.Definitions;
import dev.millrace.api.Flashback;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Progress;
import dev.millrace.api.Rewind;
import dev.millrace.api.Tables;
import dev.millrace.api.Undo;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.FileTrees;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.HistoryRetention;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.UnreachableException;
import dev.millrace.flashback.span.RowVersions;
import dev.millrace.flashback.span.SpanEffects;
import dev.millrace.flashback.timeline.Activity;
import dev.millrace.flashback.timeline.MassChanges;
import dev.millrace.runtime.subscription.CaptureRunner;
import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.runtime.thread.Worker;
import dev.millrace.spi.SourceContext;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The history of an engine in this process. Its files lie in {@code flashback/} in the state folder. */
public final class LocalFlashback implements Flashback, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalFlashback.class);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMillis(500);
    /** A source that streams takes a step every millisecond, and begins an epoch with a commit of its own. */
    private static final Duration STREAM_LOOK_INTERVAL = Duration.ofMillis(100);

    private static final int MAX_SLOTS = 2000;

    private final SourceContext context;
    private final Path dictionary;
    private final Supplier<Definitions> definitions;
    private final Past past;
    private final Undos undos;
    private final HistoryRetention retention;
    private final MassChanges massChanges;
    private final Activity activity;
    private final Requests requests = new Requests();
    private final Worker upkeep;
    private @Nullable Definitions publishedBy;
    private List<String> published = List.of();
    private volatile boolean hasCaptured;
    private Instant lookAt = Instant.MIN;

    /** Call it before the first capture, and before the queue is first released. */
    public LocalFlashback(
            SourceContext context,
            Path dictionary,
            Supplier<Definitions> definitions,
            CaptureRunner capture,
            Scheduler scheduler,
            Tables tables) {
        this.context = context;
        this.dictionary = dictionary;
        this.definitions = definitions;
        Path state = StateFolder.of(dictionary);
        Path folder = state.resolve("flashback");
        past = new Past(context, folder, this::published);
        undos = new Undos(past, tables, state, capture, scheduler);
        retention = new HistoryRetention(context, state, () -> definitions.get().history());
        massChanges = new MassChanges(context, folder.resolve("mass-changes.json"));
        activity = new Activity(context, folder.resolve("counts"), massChanges);
        retention.update();
        quietly(this::deleteScratch);
        capture.afterEachStep(this::captured);
        upkeep = scheduler.start("millrace-history", this::keepUp);
    }

    @Override
    public Optional<Moment> oldest() {
        return past.oldest();
    }

    @Override
    public HistoryLimit limit() {
        return retention.limit();
    }

    @Override
    public List<MassChange> massChanges() {
        return massChanges.recent();
    }

    @Override
    public Timeline timeline(@Nullable Instant from, @Nullable Instant to, int slots) {
        return requests.run(() -> {
            Instant end = to == null ? context.clock().instant() : to;
            Instant start = from == null ? startOfHistory().filter(end::isAfter).orElse(end) : from;
            if (start.isAfter(end) || slots < 2 || slots > MAX_SLOTS) {
                throw Code.INVALID_ARGUMENT.exception(
                        "That is no timeline.",
                        "Give the earlier time first, and from 2 to %d slots.".formatted(MAX_SLOTS));
            }
            return activity.timeline(start, end, slots);
        });
    }

    @Override
    public Span transactionOf(long lsn) {
        return Span.of(
                past.commitAt(new PointInTime.Lsn(lsn - 1)).lsn(),
                context.queue().firstCommitFrom(lsn).lsn(),
                List.of());
    }

    @Override
    public Effects effects(Span span, int most) {
        return requests.run(() -> SpanEffects.of(past, span, most, requests::isClosing));
    }

    @Override
    public List<Version> history(String table, List<String> key) {
        return requests.run(() -> {
            List<String> matching = past.tables(List.of(table));
            String name = matching.stream()
                    .filter(table::equalsIgnoreCase)
                    .findFirst()
                    .orElse(matching.getFirst());
            if (matching.size() > 1 && !name.equalsIgnoreCase(table)) {
                throw Code.INVALID_ARGUMENT.exception("%s matches several tables.".formatted(table), "Name one.");
            }
            TableSchema schema = context.source()
                    .schema(name)
                    .orElseThrow(() -> new UnreachableException(
                            "Table %s has not been captured yet, so it has no history.".formatted(name),
                            "Process the queues, or start the timer."));
            return new RowVersions(past, schema, activity.stretchesOf(name), requests::isClosing).of(key);
        });
    }

    @Override
    public Rewind rewind(Rewind.Request request) {
        return new LocalRewind(past, dictionary, definitions, request, requests);
    }

    @Override
    public Undo undo(Span span) {
        Undo undo = undos.of(span);
        return new Undo() {
            @Override
            public Report preview() {
                return requests.run(undo, undo::preview);
            }

            @Override
            public Report apply() {
                return requests.run(undo, () -> massChanges.undoing(undo::apply));
            }

            @Override
            public Optional<Progress> progress() {
                return undo.progress();
            }

            @Override
            public void close() {
                undo.close();
            }
        };
    }

    /** Call it once capture has ended, while the source is still open. */
    @Override
    public void close() {
        requests.close();
        upkeep.end();
        past.look();
        quietly(this::keepDeclarations);
        quietly(activity::flush);
        quietly(() -> massChanges.look(() -> false));
    }

    private Optional<Instant> startOfHistory() {
        Commit kept = context.queue().oldest();
        Optional<Epochs.Start> first = past.epochs().first();
        if (kept.lsn() > 0
                || first.filter(start -> start.cause() == Epochs.Cause.FIRST_LOAD)
                        .isEmpty()) {
            return context.queue().timeOfFirstCommitAfter(kept.lsn());
        }
        return first.map(Epochs.Start::time);
    }

    private void captured() {
        hasCaptured = true;
        Instant now = context.clock().instant();
        if (now.isBefore(lookAt) && now.plus(STREAM_LOOK_INTERVAL).isAfter(lookAt)) {
            return;
        }
        past.look();
        boolean streams = context.source().burdensItsServer();
        lookAt = streams && past.epochs().first().isPresent() ? now.plus(STREAM_LOOK_INTERVAL) : Instant.MIN;
    }

    /** An engine that is opened only to be asked reads no table. */
    private void keepDeclarations() {
        if (hasCaptured) {
            past.declarations().refresh(past.epochs().tables());
        }
    }

    private Duration keepUp() {
        retention.update();
        quietly(this::keepDeclarations);
        try {
            return activity.step() ? Duration.ZERO : UPKEEP_INTERVAL;
        } catch (ProblemException failure) {
            // The status tells of a disk that is full, and the counts can be made again.
            LOG.debug("{}", failure.problem());
            return UPKEEP_INTERVAL;
        } finally {
            quietly(() -> massChanges.look(requests::isClosing));
        }
    }

    @SuppressWarnings("ReferenceEquality") // The definitions stay one object until they change.
    private synchronized List<String> published() {
        Definitions now = definitions.get();
        if (now != publishedBy) {
            Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            now.tables().forEach(table -> names.putIfAbsent(table.name(), table.name()));
            published = now.articles().stream()
                    .filter(article -> article.enabled() && !article.identity().isEmpty())
                    .flatMap(article -> Stream.ofNullable(names.get(article.table())))
                    .distinct()
                    .toList();
            publishedBy = now;
        }
        return published;
    }

    private void deleteScratch() {
        try {
            if (context.disk().exists(past.scratch())) {
                FileTrees.delete(context.disk(), past.scratch());
            }
        } catch (IOException e) {
            throw ProblemException.io("delete " + past.scratch(), e);
        }
    }

    private static void quietly(Runnable upkeep) {
        try {
            upkeep.run();
        } catch (ProblemException failure) {
            LOG.debug("{}", failure.problem());
        }
    }
}
