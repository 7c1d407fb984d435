package dev.millrace.connector.folder.source;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.replq.ReplqCapture;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.sweep.HeldTables;
import dev.millrace.connector.folder.sweep.InternalErrors;
import dev.millrace.connector.folder.sweep.SweepPass;
import dev.millrace.connector.folder.sweep.WatchedTable;
import dev.millrace.connector.folder.sweep.WatchedTables;
import dev.millrace.spi.Source;
import dev.millrace.state.UnexpectedFailures;
import java.io.IOException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Everything that writes the queue and the shadows, for one thread at a time. */
final class FolderCapture {

    private static final Logger LOG = LoggerFactory.getLogger(FolderCapture.class);
    private static final int MAX_RETRIES = 3;
    private static final int MAX_DEFERRALS = 25;

    private final InstantSource clock;
    private final ShadowStore store;
    private final WatchedTables watches;
    private final ReplqCapture replq;
    private final HeldTables held;
    private volatile @Nullable Instant activeAt;
    private @Nullable Problem failure;
    private long failures;
    private int retries;
    private int deferrals;
    private int rereads;
    private boolean republished;
    private boolean closed;

    FolderCapture(InstantSource clock, ShadowStore store, WatchedTables watches, ReplqCapture replq, HeldTables held) {
        this.clock = clock;
        this.store = store;
        this.watches = watches;
        this.replq = replq;
        this.held = held;
    }

    void publish(List<Source.Published> tables) {
        watches.publish(tables);
        republished = true;
        attempt(() -> true);
    }

    /** Returns whether another should follow at once. */
    boolean pass(boolean thorough) {
        return attempt(() -> look(thorough));
    }

    /** Takes the place of a pass, and shows why. */
    boolean waitFor(Problem obstacle) {
        failure = obstacle;
        return false;
    }

    /** Keeps our own write behind the groups that OpenADS's queue has already. */
    void catchUpBeforeWrite() {
        if (!store.replq().takingOver()) {
            attempt(() -> {
                while (replq.catchUp(held::waits)) {
                    store.tidy();
                }
                return true;
            });
        }
    }

    void handOver(Map<String, ? extends Collection<Long>> changed, List<Change> entries) {
        store.attach(entries);
        boolean taken = attempt(() -> take(changed));
        List<Change> unqueued = store.detach();
        if (!taken) {
            failures++;
            changed.forEach((table, records) -> {
                WatchedTable watch = watches.get(table);
                if (watch != null) {
                    watch.noteOwnWrites(records);
                    watch.requestFullCompare();
                }
            });
        }
        // No sweep can find an entry, so one that cannot be queued must not pass in silence.
        if (!unqueued.isEmpty()
                && !attempt(() -> {
                    store.step(List::of, unqueued::forEach, "", store.replq());
                    return true;
                })) {
            throw Code.CAPTURE_FAILED.exception(
                    "A log entry could not be queued.", "Fix what the source's status shows, and try again.");
        }
    }

    Commit mark() {
        return orThrow(() -> store.mark(store.replq()));
    }

    void approve(String table) {
        if (table.isEmpty()) {
            orThrow(() -> {
                replq.passObstacle(held::waits);
                return true;
            });
        } else {
            answer(table, held.holds()::approve);
        }
    }

    void ignore(String table) {
        answer(table, held.holds()::ignore);
    }

    /** After a thorough pass, it tells also of what may yet go away by itself. */
    SourceHealth health(boolean thorough) {
        Instant now = clock.instant();
        List<SourceHealth.Trouble> troubles = new ArrayList<>();
        Optional.ofNullable(failure)
                .or(replq::obstacle)
                .ifPresent(problem -> troubles.add(new SourceHealth.Trouble("", problem)));
        held.report(troubles);
        watches.all().forEach(watch -> watch.report(now, thorough, troubles));
        return new SourceHealth(checkedAt(), failures, List.copyOf(troubles));
    }

    /** Any thread may ask. */
    Optional<Instant> activeAt() {
        return Optional.ofNullable(activeAt);
    }

    /** Any thread may ask. */
    Optional<Instant> checkedAt(Collection<String> tables) {
        return tables.isEmpty() ? activeAt() : watches.checkedAt(tables);
    }

    void close() {
        if (!closed) {
            closed = true;
            store.close();
        }
    }

    /** A table that could not be read since the start has no look to count, and shows its trouble instead. */
    private @Nullable Instant checkedAt() {
        Instant oldest = activeAt;
        for (WatchedTable watch : watches.all()) {
            Instant checked = watch.checkedAt().orElse(null);
            if (oldest != null && checked != null && checked.isBefore(oldest)) {
                oldest = checked;
            }
        }
        return oldest;
    }

    private void answer(String table, Consumer<String> answer) {
        orThrow(() -> {
            answer.accept(table);
            Optional.ofNullable(watches.get(table)).ifPresent(WatchedTable::requestFullCompare);
            held.refresh(clock.instant());
            return true;
        });
    }

    private boolean look(boolean thorough) throws IOException {
        Instant now = clock.instant();
        if (watches.all().isEmpty()) {
            activeAt = now;
            return false;
        }
        boolean behind = replq.catchUp(held::waits);
        if (behind || replq.obstacle().isPresent()) {
            return behind;
        }
        watches.beginPass(now);
        boolean unsettled;
        boolean more = false;
        try (SweepPass pass = new SweepPass(store, watches, held, now)) {
            for (WatchedTable watch : watches.childrenFirst()) {
                pass.look(watch, thorough);
            }
            // What both have seen is better taken from OpenADS's queue, but a busy one must not starve the sweep.
            boolean patient = thorough ? retries < MAX_RETRIES : deferrals < MAX_DEFERRALS;
            boolean overtaken = patient && !pass.isEmpty() && replq.hasUntaken(pass::changes);
            deferrals = overtaken ? deferrals + 1 : 0;
            unsettled = overtaken || (!pass.isEmpty() && !replq.stayedClear());
            // Tables that were read before a question came or went may have to wait with it, or go with it.
            more = held.refresh(now);
            rereads = rereads < MAX_RETRIES && pass.mayMissChildren() ? rereads + 1 : 0;
            more |= rereads > 0;
            if (unsettled || more) {
                pass.abandon();
            } else {
                pass.keepRelatedRowsTogether();
                more = pass.commit();
                activeAt = now;
            }
        }
        watches.endPass(clock.instant());
        unsettled = thorough && (unsettled || watches.all().stream().anyMatch(WatchedTable::isWorthRetrying));
        retries = unsettled && retries < MAX_RETRIES ? retries + 1 : 0;
        return more || retries > 0;
    }

    private boolean take(Map<String, ? extends Collection<Long>> changed) throws IOException {
        try (SweepPass pass = new SweepPass(store, watches, held, clock.instant())) {
            for (Map.Entry<String, ? extends Collection<Long>> table : changed.entrySet()) {
                try {
                    WatchedTable watch = watches.get(table.getKey());
                    if (watch != null) {
                        pass.take(
                                watch, table.getValue(), () -> replq.stayedClear() && !replq.hasUntaken(pass::changes));
                    }
                } catch (ProblemException notNow) {
                    LOG.warn(
                            "A write is left to the sweep: {}", notNow.problem().message());
                    return false;
                }
            }
            pass.commitTaken();
            return true;
        }
    }

    /** Returns false on a failure, which becomes a trouble of the whole source. */
    private boolean attempt(IOSupplier<Boolean> work) {
        try {
            return orThrow(work);
        } catch (ProblemException e) {
            return false;
        }
    }

    /** After a failure of our own files or the queue, the next call starts from what is durable, as after a crash. */
    private <T> T orThrow(IOSupplier<T> work) {
        if (closed) {
            throw Code.CAPTURE_FAILED.exception("The dictionary has been closed.", "Open it again.");
        }
        try {
            T result = afterRecovery(work);
            failure = null;
            return result;
        } catch (ProblemException e) {
            failure = e.problem();
        } catch (IOException e) {
            failure = ProblemException.io("keep the shadows", e).problem();
        } catch (RuntimeException e) {
            failure = InternalErrors.of("capture changes", e).problem();
        } catch (OutOfMemoryError e) {
            failure = UnexpectedFailures.of(e).problem();
        }
        throw new ProblemException(failure);
    }

    private <T> T afterRecovery(IOSupplier<T> work) throws IOException {
        try {
            if (store.recover()) {
                replq.rewind();
                watches.all().forEach(WatchedTable::requestFullCompare);
            }
            if (republished) {
                store.dropUnless(table -> watches.get(table) != null);
                held.holds().forgetTablesUnless(table -> watches.get(table) != null);
                republished = false;
            }
            held.refresh(clock.instant());
            T result = work.get();
            store.tidy();
            return result;
        } catch (Throwable e) {
            store.fail(e);
            throw e;
        }
    }
}
