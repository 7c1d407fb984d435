package dev.millrace.flashback.span;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Past;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.HistoryNote;
import dev.millrace.spi.Source;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One row's versions. The queue is read once for each key that the row has had. */
public final class RowVersions {
    private static final int MAX_VERSIONS = 10_000;
    private static final int MAX_KEYS = 32;

    /** A stretch of the queue in which the table changed: after one commit, up to another. */
    public record Stretch(long afterLsn, long toLsn) {}

    /** A change, or with none a PACK. */
    private record Found(long lsn, Instant time, @Nullable Change change) {}

    private final Past past;
    private final TableSchema table;
    private final List<Stretch> stretches;
    private final BooleanSupplier cancelled;
    private final NavigableMap<Long, Found> ofRow = new TreeMap<>();
    private final NavigableMap<Long, Found> ofTable = new TreeMap<>();
    private int keysFollowed;

    public RowVersions(Past past, TableSchema table, List<Stretch> stretches, BooleanSupplier cancelled) {
        this.past = past;
        this.table = table;
        this.stretches = stretches;
        this.cancelled = cancelled;
    }

    /** The newest {@value #MAX_VERSIONS}, oldest first. Empty if no such row is known. */
    public List<Flashback.Version> of(List<String> typed) {
        TypedKey key = new TypedKey(table, typed);
        List<Found> alike = read(key::resembles, 0);
        Row row = theOne(
                key,
                alike.stream()
                        .flatMap(RowVersions::imagesOf)
                        .filter(key::resembles)
                        .toList());
        if (row == null) {
            Row standing = standing(key);
            return standing == null ? List.of() : List.of(first(standing, Long.MAX_VALUE));
        }
        RowKey wanted = RowKey.of(row);
        List<Found> own = alike.stream()
                .filter(found ->
                        imagesOf(found).anyMatch(image -> RowKey.of(image).equals(wanted)))
                .toList();
        own.forEach(found -> ofRow.put(found.lsn(), found));
        own.forEach(this::followKeyChange);
        return versions();
    }

    /** Adds the row's life under the key that it came from or went to. */
    private void followKeyChange(Found found) {
        if (found.change() instanceof Change.Update(Row before, Row after)
                && !RowKey.of(before).equals(RowKey.of(after))) {
            follow(found, RowKey.of(before), true);
            follow(found, RowKey.of(after), false);
        }
    }

    private void follow(Found from, RowKey key, boolean backward) {
        if (keysFollowed++ >= MAX_KEYS) {
            return;
        }
        List<Found> all = read(row -> RowKey.of(row).equals(key), backward ? 0 : from.lsn());
        for (Found found : backward ? all.reversed() : all) {
            if (backward ? found.lsn() >= from.lsn() : found.lsn() <= from.lsn()) {
                continue;
            }
            boolean isNew = ofRow.put(found.lsn(), found) == null;
            if (!(found.change() instanceof Change.Update(Row before, Row after))) {
                return;
            }
            RowKey beyond = RowKey.of(backward ? before : after);
            if (!beyond.equals(key)) {
                if (isNew) {
                    follow(found, beyond, backward);
                }
                return;
            }
        }
    }

    private List<Flashback.Version> versions() {
        while (ofRow.size() > MAX_VERSIONS) {
            ofRow.pollFirstEntry();
        }
        Found oldest = Objects.requireNonNull(ofRow.firstEntry()).getValue();
        List<Flashback.Version> versions = new ArrayList<>();
        if (!(oldest.change() instanceof Change.Insert)) {
            imagesOf(oldest).limit(1).filter(Row::isWhole).forEach(row -> versions.add(first(row, oldest.lsn())));
        }
        long from =
                versions.isEmpty() ? oldest.lsn() : versions.getFirst().change().lsn();
        ofRow.putAll(ofTable.tailMap(from, false));
        ofRow.values()
                .forEach(found -> versions.add(new Flashback.Version(
                        found.time(),
                        found.change() == null
                                ? mark(found.lsn(), "PACK")
                                : ChangeView.of(found.lsn(), found.change()))));
        past.epochs().starts(table.name()).stream()
                .filter(start -> start.cause() == Epochs.Cause.GAP
                        && start.lsn() >= from
                        && start.time().isAfter(versions.getFirst().time()))
                .forEach(start -> versions.add(new Flashback.Version(start.time(), mark(start.lsn(), "GAP"))));
        versions.sort(Comparator.comparingLong(version -> version.change().lsn()));
        return versions;
    }

    private ChangeView mark(long lsn, String type) {
        return new ChangeView(lsn, type, table.name(), "", List.of());
    }

    /** A row as it has been for as far back as is known, before the change at an LSN. */
    private Flashback.Version first(Row row, long beforeLsn) {
        Commit kept = past.context().queue().oldest();
        Flashback.Moment since = past.epochs().starts(table.name()).reversed().stream()
                .filter(start -> start.lsn() < beforeLsn && start.cause() != Epochs.Cause.RESTRUCTURED)
                .findFirst()
                .map(Epochs.Start::moment)
                .filter(start -> start.lsn() >= kept.lsn())
                .orElse(past.momentOf(kept));
        if (ofRow.size() == MAX_VERSIONS) {
            since = past.momentOf(past.commitAt(new PointInTime.Lsn(beforeLsn)));
        }
        return new Flashback.Version(
                since.time(),
                new ChangeView(since.lsn(), "FIRST", table.name(), Values.displayKey(row), CellView.of(null, row)));
    }

    /** The row as it is now, for one that has no change in the queue. */
    private @Nullable Row standing(TypedKey key) {
        Source source = past.context().source();
        List<Row> rows = new ArrayList<>();
        key.probe()
                .ifPresent(probe ->
                        rows.addAll(source.find(table.name(), List.of(probe)).rows()));
        // Only text can be the same key in another letter case or padding.
        boolean hasText =
                table.key().stream().anyMatch(column -> table.column(column).type() == ColumnType.TEXT);
        for (String cursor = hasText && rows.isEmpty() ? "" : null; cursor != null; ) {
            HistoryCursor.requireNotCancelled(cancelled);
            Source.Chunk chunk = source.read(table.name(), cursor);
            chunk.rows().stream().filter(key::resembles).forEach(rows::add);
            cursor = chunk.next();
        }
        return theOne(key, rows);
    }

    private @Nullable Row theOne(TypedKey key, List<Row> alike) {
        if (alike.stream().map(RowKey::of).distinct().count() <= 1) {
            return alike.isEmpty() ? null : alike.getFirst();
        }
        return alike.stream()
                .filter(key::isExactly)
                .findFirst()
                .orElseThrow(() -> Code.INVALID_ARGUMENT.exception(
                        "Several keys of table %s differ from that one only in letter case or blanks."
                                .formatted(table.name()),
                        "Give the key exactly."));
    }

    /** The newest changes in which a wanted row has a part. */
    private List<Found> read(Predicate<Row> wanted, long afterLsn) {
        Deque<Found> found = new ArrayDeque<>();
        Deque<Found> uncommitted = new ArrayDeque<>();
        HistoryCursor.Listener listener = new HistoryCursor.Listener() {
            @Override
            public void changed(long lsn, Change change) {
                Found each = new Found(lsn, Instant.EPOCH, change);
                if (!isOfRows(each) || imagesOf(each).anyMatch(wanted)) {
                    addBounded(uncommitted, each);
                }
            }

            @Override
            public void noted(HistoryNote note) {
                if (note.kind() == HistoryNote.Kind.PACK) {
                    uncommitted.add(new Found(note.lsn(), Instant.EPOCH, null));
                }
            }

            @Override
            public void committed(Commit commit) {
                for (Found each : uncommitted) {
                    Found timed = new Found(each.lsn(), commit.time(), each.change());
                    if (isOfRows(each)) {
                        addBounded(found, timed);
                    } else {
                        ofTable.put(each.lsn(), timed);
                    }
                }
                uncommitted.clear();
            }
        };
        ChangeQueue queue = past.context().queue();
        for (Stretch stretch : stretches) {
            long from = Math.max(stretch.afterLsn(), queue.oldest().lsn());
            if (stretch.toLsn() > Math.max(afterLsn, from)) {
                new HistoryCursor(queue, from, List.of(table.name()), listener, cancelled).readTo(stretch.toLsn());
            }
        }
        return List.copyOf(found);
    }

    private static void addBounded(Deque<Found> newest, Found found) {
        newest.add(found);
        if (newest.size() > MAX_VERSIONS) {
            newest.remove();
        }
    }

    private static boolean isOfRows(Found found) {
        return found.change() instanceof Change.Insert
                || found.change() instanceof Change.Update
                || found.change() instanceof Change.Delete;
    }

    private static Stream<Row> imagesOf(Found found) {
        return switch (found.change()) {
            case Change.Insert(Row after) -> Stream.of(after);
            case Change.Update(Row before, Row after) -> Stream.of(before, after);
            case Change.Delete(Row before) -> Stream.of(before);
            case Change.Truncate _, Change.Alter _ -> Stream.empty();
            case null -> Stream.empty();
        };
    }
}
