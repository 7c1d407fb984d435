package dev.millrace.flashback.undo;

import dev.millrace.api.Flashback;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Progress;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Undo;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.span.SpanChanges;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.SourceEditor;
import dev.millrace.spi.SourceEditor.Mode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The undo of one span. It starts over when another program gets in its way, and repeating it does no harm. */
public final class SpanUndo implements Undo {
    /** What the engine lends it. */
    public interface Host {
        /** Queues all that has been written. */
        void captureAll();

        void rest(Duration time);

        /** Runs work on a thread that the caller's interrupt cannot reach. */
        Report uninterrupted(Supplier<Report> work);
    }

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final int MAX_PAUSES = 150;
    private static final int MAX_OVERTAKEN = 8;
    private static final Set<Code> BUSY = Set.of(Code.TABLE_LOCKED, Code.TARGET_BUSY);
    private static final Set<Code> OVERTAKEN = Set.of(Code.CHANGED_SINCE_READ, Code.KEY_EXISTS, Code.ROW_MISSING);

    private final Past past;
    private final SourceEditor editor;
    private final Host host;
    private final SourceContext context;
    private final Flashback.Span span;
    private volatile @Nullable Progress progress;
    private volatile boolean closed;
    private List<String> notes = List.of();
    private int pauses;
    private boolean announced;

    public SpanUndo(Past past, SourceEditor editor, Host host, Flashback.Span span) {
        this.past = past;
        this.editor = editor;
        this.host = host;
        this.span = span;
        context = past.context();
    }

    @Override
    public Report preview() {
        return host.uninterrupted(() -> run(Mode.READ));
    }

    @Override
    public Report apply() {
        return host.uninterrupted(() -> run(Mode.WRITE));
    }

    @Override
    public Optional<Progress> progress() {
        return Optional.ofNullable(progress);
    }

    @Override
    public void close() {
        closed = true;
    }

    private synchronized Report run(Mode first) {
        pauses = 0;
        announced = false;
        long headLsn = context.queue().head().lsn();
        Instant checkedAt = context.source().health().checkedAt();
        host.captureAll();
        try (SpanChanges nets = SpanChanges.read(past, span, () -> closed)) {
            notes = new SpanEdges(past, span, nets.after(), nets.to()).notes(headLsn, checkedAt);
            requireCaptured(nets.tables().isEmpty() ? past.tables(span.tables()) : nets.tables());
            if (nets.tables().isEmpty()) {
                return new Tally().report(nets.after(), nets.to(), List.of(), notes);
            }
            for (int overtaken = 0; ; ) {
                try {
                    return attempt(nets, first == Mode.WRITE && overtaken > 0 ? Mode.WRITE_FIRST : first);
                } catch (ProblemException failure) {
                    if (!OVERTAKEN.contains(failure.code()) || ++overtaken == MAX_OVERTAKEN) {
                        waitOut(failure);
                    }
                    host.captureAll();
                    nets.catchUp();
                }
            }
        } catch (ProblemException failure) {
            if (announced) {
                record("The undo did not end well. " + failure.problem().message());
            }
            throw failure;
        } finally {
            progress = null;
        }
    }

    private Report attempt(SpanChanges nets, Mode mode) {
        List<TableSchema> schemas = nets.tables().stream().map(this::schemaOf).toList();
        return editor.edit(schemas, mode, transaction -> {
                    // The editor has seen to it that a PACK which came before it is in the queue.
                    nets.catchUp();
                    requireCaptured(nets.tables());
                    Reversal reversal = new Reversal(past, nets, schemas, transaction, mode != Mode.READ, this::show);
                    try {
                        reversal.run();
                        boolean writes = mode != Mode.READ && !reversal.tally().isEmpty();
                        return new Outcome(reversal, writes ? commit(transaction, nets) : null);
                    } catch (RuntimeException | Error failure) {
                        reversal.close();
                        throw failure;
                    }
                })
                .report(nets);
    }

    private long commit(SourceEditor.Transaction transaction, SpanChanges nets) {
        if (!announced) {
            // A commit outlasts a kill, so it is on record beforehand.
            record("Began to undo %s.".formatted(describe(nets)));
            announced = true;
        }
        while (true) {
            HistoryCursor.requireNotCancelled(() -> closed);
            try {
                return transaction.commit();
            } catch (ProblemException failure) {
                if (failure.code() != Code.TABLE_LOCKED) {
                    throw failure;
                }
                waitOut(failure);
            }
        }
    }

    private void waitOut(ProblemException failure) {
        if (!BUSY.contains(failure.code())) {
            throw failure;
        }
        if (++pauses > MAX_PAUSES) {
            throw failure.code()
                    .exception(
                            "Nothing was undone. " + failure.problem().message(),
                            "Undo again once that program has let go.");
        }
        host.rest(PAUSE);
    }

    /** What is held back from the queue cannot be undone, and a table in doubt must not be written. */
    private void requireCaptured(List<String> tables) {
        for (SourceHealth.Trouble trouble : context.source().health().troubles()) {
            Code code = trouble.problem().code();
            if (!trouble.affects(tables) || code == Code.BLANK_KEY) {
                continue;
            }
            if (code.effect() == Code.Effect.ASKS) {
                throw code.exception(
                        "The latest changes are not in the history yet. "
                                + trouble.problem().message(),
                        "Approve them and then undo them. Or leave them held, and rewind the table into another place.");
            }
            // A PACK that has not been seen would have given the numbers to other rows.
            if (code.effect() != Code.Effect.PASSES
                    || trouble.table().isEmpty()
                    || context.source()
                            .schema(trouble.table())
                            .filter(SpanUndo::goesByNumber)
                            .isPresent()) {
                throw new ProblemException(trouble.problem());
            }
        }
    }

    private static boolean goesByNumber(TableSchema table) {
        return table.keyNames().equals(List.of(Column.RECORD_NUMBER.name()));
    }

    private TableSchema schemaOf(String table) {
        return context.source()
                .schema(table)
                .orElseThrow(() -> Code.TABLE_UNAVAILABLE.exception(
                        "Table %s is not captured just now.".formatted(table), "Look at the source's status."));
    }

    private void show(Progress now) {
        HistoryCursor.requireNotCancelled(() -> closed);
        progress = now;
    }

    private static String describe(SpanChanges nets) {
        return "the changes after LSN %d up to %d"
                .formatted(nets.after().lsn(), nets.to().lsn());
    }

    private void record(String message) {
        context.events().byUser(LoggedEvent.Kind.UNDO, "", "", message);
    }

    /** A finished attempt, and the LSN behind which it will be queued if it has committed. */
    private final class Outcome {
        private final Reversal reversal;
        private final @Nullable Long afterLsn;

        Outcome(Reversal reversal, @Nullable Long afterLsn) {
            this.reversal = reversal;
            this.afterLsn = afterLsn;
        }

        Report report(SpanChanges nets) {
            try (reversal) {
                if (afterLsn == null) {
                    return reversal.tally().report(nets.after(), nets.to(), List.of(), notes);
                }
                announced = false;
                host.captureAll();
                List<Flashback.Span> applied = reversal.written().findIn(context.queue(), afterLsn);
                Report report = reversal.tally().report(nets.after(), nets.to(), applied, notes);
                String own = applied.isEmpty()
                        ? ""
                        : " Its own changes lie after %s up to %s."
                                .formatted(
                                        applied.getFirst().after(),
                                        applied.getLast().to());
                for (TableCounts table : report.tables()) {
                    context.events()
                            .byUser(
                                    LoggedEvent.Kind.UNDO,
                                    "",
                                    table.table(),
                                    "Undid %s: %,d inserted, %,d updated, %,d deleted, %,d left.%s"
                                            .formatted(
                                                    describe(nets),
                                                    table.inserts(),
                                                    table.updates(),
                                                    table.deletes(),
                                                    table.left(),
                                                    own));
                }
                return report;
            }
        }
    }
}
