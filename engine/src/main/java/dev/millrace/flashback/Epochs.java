package dev.millrace.flashback;

import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.queue.HistoryNote;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.spi.SourceContext;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where each stretch of a table's unbroken history begins. The queue cannot say, since a table's first capture and a gap
 * leave no record in it. A start that is noticed late is noted as late, so that it refuses too much and never too little.
 */
public final class Epochs {
    private static final Logger LOG = LoggerFactory.getLogger(Epochs.class);
    private static final String TRAIT = "epoch";

    /** What came before an epoch. */
    public enum Cause {
        /** Nothing: the table is among the dictionary's first. */
        FIRST_LOAD,
        /** Nothing: the table was published later. */
        ADDED,
        /** A restructure that queued the old rows, so that history goes on through it. */
        RESTRUCTURED,
        /** Changes that the queue lacks. */
        GAP,
        /** Capture by a release that noted no epochs. */
        UNKNOWN
    }

    /**
     * The start of an epoch.
     *
     * @param sharesLsn whether the table stood at this LSN in the epoch before too, with other rows
     */
    public record Start(String epoch, long lsn, Instant time, Cause cause, boolean sharesLsn) {
        public Flashback.Moment moment() {
            return new Flashback.Moment(lsn, time);
        }

        public PointInTime point() {
            return sharesLsn ? new PointInTime.Time(time) : new PointInTime.Lsn(lsn);
        }

        /** Whether the table has a past before it that cannot be rebuilt. */
        public boolean followsGap() {
            return cause == Cause.GAP || cause == Cause.UNKNOWN;
        }
    }

    /** {@code awaited} are the first tables that are yet to be captured. */
    private record Stored(String queueId, Map<String, List<Start>> tables, List<String> awaited) {}

    private final SourceContext context;
    private final StateFile<Stored> file;
    private final Map<String, List<Start>> tables = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> awaited = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private long lookedAtLsn;
    private boolean unsaved;

    /** Call it before the first capture. */
    public Epochs(SourceContext context, Path path, Collection<String> published) {
        this.context = context;
        file = new StateFile<>(context.disk(), path, Stored.class);
        lookedAtLsn = context.queue().head().lsn();
        read().filter(stored -> stored.queueId().equals(context.queue().id())).ifPresent(stored -> {
            stored.tables().forEach((table, starts) -> tables.put(table, List.copyOf(starts)));
            awaited.addAll(stored.awaited());
        });
        look(published, tables.isEmpty() && lookedAtLsn > 0);
    }

    public static String of(TableSchema table) {
        return table.traits().getOrDefault(TRAIT, "");
    }

    /** Notes the epochs that have begun since the last look. Never fails. */
    public void look(Collection<String> published) {
        look(published, false);
    }

    /** Oldest first. */
    public synchronized List<Start> starts(String table) {
        return tables.getOrDefault(table, List.of());
    }

    /** Those that are published, and those that once were. */
    public synchronized List<String> tables() {
        return List.copyOf(tables.keySet());
    }

    /** The earliest start of any table. */
    public synchronized Optional<Start> first() {
        return tables.values().stream()
                .map(List::getFirst)
                .min(Comparator.comparingLong(Start::lsn).thenComparing(Start::time));
    }

    private synchronized void look(Collection<String> published, boolean foundAtOpen) {
        boolean wasEmpty = tables.isEmpty();
        long seenLsn = context.queue().head().lsn();
        for (String table : published) {
            String epoch = context.source().schema(table).map(Epochs::of).orElse(null);
            List<Start> known = starts(table);
            if (epoch == null) {
                continue;
            }
            if (known.isEmpty()) {
                boolean first = awaited.remove(table) || wasEmpty;
                add(table, epoch, foundAtOpen ? Cause.UNKNOWN : first ? Cause.FIRST_LOAD : Cause.ADDED);
            } else if (!known.getLast().epoch().equals(epoch)) {
                add(table, epoch, hasOldRows(table, known.getLast(), epoch) ? Cause.RESTRUCTURED : Cause.GAP);
            }
        }
        if (wasEmpty && !tables.isEmpty() && !foundAtOpen) {
            published.stream().filter(table -> !tables.containsKey(table)).forEach(awaited::add);
        }
        lookedAtLsn = seenLsn;
        save();
    }

    private void add(String table, String epoch, Cause cause) {
        // Read after the schema, so that the epoch has surely begun by it.
        Commit head = context.queue().head();
        boolean shared = cause == Cause.GAP && head.lsn() == lookedAtLsn;
        Instant now = context.clock().instant().truncatedTo(ChronoUnit.MILLIS);
        Start start = new Start(epoch, head.lsn(), now, cause, shared);
        tables.put(
                table, Stream.concat(starts(table).stream(), Stream.of(start)).toList());
        unsaved = true;
    }

    /** Whether a restructure since the last look led from the old epoch straight into the new, with all old rows. */
    private boolean hasOldRows(String table, Start old, String epoch) {
        Set<TableSchema> given = new HashSet<>();
        try {
            QueueCursor cursor = context.queue().cursorAfter(lookedAtLsn).withNotes(note -> {
                if (note.kind() == HistoryNote.Kind.OLD_ROWS_END) {
                    given.add(note.table());
                }
            });
            for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
                if (entry instanceof QueueEntry.Changed(long _, Change.Alter(TableSchema from, TableSchema to), int _)
                        && to.name().equalsIgnoreCase(table)
                        && of(from).equals(old.epoch())
                        && of(to).equals(epoch)) {
                    return given.contains(from);
                }
            }
            return false;
        } catch (ProblemException unreadable) {
            return false;
        }
    }

    private Optional<Stored> read() {
        try {
            return file.read();
        } catch (ProblemException damaged) {
            LOG.warn("History starts again from here. {}", damaged.problem());
            return Optional.empty();
        }
    }

    private void save() {
        try {
            if (unsaved) {
                file.write(new Stored(context.queue().id(), tables, List.copyOf(awaited)));
                unsaved = false;
            }
        } catch (ProblemException failure) {
            LOG.debug("Could not yet note where history begins: {}", failure.problem());
        }
    }
}
