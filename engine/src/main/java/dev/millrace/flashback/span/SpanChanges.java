package dev.millrace.flashback.span;

import com.carrotsearch.hppc.LongArrayList;
import com.dynatrace.hash4j.hashing.HashValue128;
import dev.millrace.api.Flashback;
import dev.millrace.api.PointInTime;
import dev.millrace.change.Change;
import dev.millrace.change.Column;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.SpillBuffer;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.KeyTable;
import dev.millrace.flashback.Losses;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.UnreachableException;
import dev.millrace.queue.HistoryNote;
import dev.millrace.types.PostgresTypes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a span did to each row, all told, and what has become of that row since. Rows are followed through changes of
 * their keys. The images lie in a temporary file, and the heap holds 24 bytes for each row. For one thread.
 */
public final class SpanChanges implements AutoCloseable {
    /**
     * One row. Each image is whole, and has the schema of its time: later ones may have other columns.
     *
     * @param before null if the span inserted it
     * @param after null if the span deleted it
     * @param latest as last captured, with the key that it has now. Null if it is gone. After a delete in the span, the row
     *     that has taken its key since
     */
    public record Net(
            @Nullable Row before,
            @Nullable Row after,
            @Nullable Row latest) {}

    private static final long NO_ROW = -1;
    // The number of a key whose row has moved on.
    private static final int VACATED = -1;

    /** The rows of one table, numbered from 1, with the positions of their images. */
    private static final class Followed {
        KeyTable numbers = new KeyTable();
        final LongArrayList before = LongArrayList.from(NO_ROW);
        final LongArrayList after = LongArrayList.from(NO_ROW);
        final LongArrayList latest = LongArrayList.from(NO_ROW);
    }

    private final Past past;
    private final Set<Flashback.Kind> kinds;
    private final SpanBounds bounds;
    private final SpillBuffer images;
    private final List<TableSchema> schemas = new ArrayList<>();
    private final IdentityHashMap<TableSchema, Integer> schemaNumbers = new IdentityHashMap<>();
    private final Map<String, Followed> tables = new LinkedHashMap<>();
    private final Map<String, Long> packs = new HashMap<>();
    private final HistoryCursor cursor;

    private SpanChanges(Past past, Flashback.Span span, List<String> chosen, BooleanSupplier cancelled) {
        this.past = past;
        kinds = span.kinds();
        bounds = SpanBounds.of(past, span);
        images = new SpillBuffer(past.scratch());
        cursor = new HistoryCursor(past.context().queue(), bounds.start().lsn(), chosen, new Follower(), cancelled);
    }

    /** Reads from the span's start to the head of the queue. Refuses a span that cannot be reversed exactly. */
    public static SpanChanges read(Past past, Flashback.Span span, BooleanSupplier cancelled) {
        List<String> chosen = past.tables(span.tables());
        SpanChanges changes = new SpanChanges(past, span, chosen, cancelled);
        try {
            chosen.forEach(changes::refuseGapInSpan);
            changes.catchUp();
            return changes;
        } catch (RuntimeException failure) {
            changes.close();
            throw failure;
        }
    }

    /** Reads on to the head, and refuses if a PACK or the like has come since. Call it after a capture, before writing. */
    public void catchUp() {
        cursor.readTo(past.context().queue().head().lsn());
        past.look();
        tables.keySet().forEach(this::refuseRenumbered);
    }

    public Flashback.Moment after() {
        return bounds.after();
    }

    public Flashback.Moment to() {
        return bounds.to();
    }

    /** Those that the span changed, in the order of their first changes. */
    public List<String> tables() {
        return List.copyOf(tables.keySet());
    }

    /** At most how many rows {@link #forEach} gives. */
    public long rows(String table) {
        return Objects.requireNonNull(tables.get(table)).before.size() - 1L;
    }

    /** The row that was first changed last comes first. Rows that the span left as it found them do not come. */
    public void forEach(String table, Consumer<Net> rows) {
        Followed followed = Objects.requireNonNull(tables.get(table));
        for (int number = followed.before.size() - 1; number > 0; number--) {
            Row before = image(followed.before.get(number));
            Row after = image(followed.after.get(number));
            long latest = followed.latest.get(number);
            if (!Objects.equals(before, after)) {
                rows.accept(new Net(before, after, latest == followed.after.get(number) ? after : image(latest)));
            }
        }
    }

    @Override
    public void close() {
        tables.values().forEach(followed -> followed.numbers.close());
        images.close();
    }

    private final class Follower implements HistoryCursor.Listener {
        @Override
        public void changed(long lsn, Change change) {
            boolean selected = bounds.contains(lsn) && SpanBounds.isOf(kinds, change);
            Followed followed = tables.get(change.table().name());
            if (selected) {
                Losses.of(change).ifPresent(reason -> refuse(reason, lsn));
                if (followed == null && !(change instanceof Change.Alter)) {
                    followed = new Followed();
                    tables.put(change.table().name(), followed);
                }
            }
            if (followed != null) {
                follow(followed, lsn, change, selected);
            }
        }

        @Override
        public void noted(HistoryNote note) {
            if (note.kind() == HistoryNote.Kind.PACK) {
                packs.put(note.table().name(), note.lsn());
            }
        }
    }

    private void follow(Followed table, long lsn, Change change, boolean selected) {
        switch (change) {
            case Change.Insert(Row after) -> {
                if (bounds.contains(lsn)) {
                    partFromFormerRow(table, KeyTable.keyOf(after), selected);
                }
                move(table, null, after, selected);
            }
            case Change.Update(Row before, Row after) -> move(table, before, after, selected);
            case Change.Delete(Row before) -> move(table, before, null, selected);
            case Change.Truncate _ -> {
                table.numbers.close();
                table.numbers = new KeyTable();
                for (int number = 1; number < table.latest.size(); number++) {
                    table.latest.set(number, NO_ROW);
                }
            }
            case Change.Alter(TableSchema before, TableSchema after) -> {
                if (!PostgresTypes.isKeyless(after) && !before.keyNames().equals(after.keyNames())) {
                    refuse("The key of table %s was changed".formatted(after.name()), lsn);
                }
            }
        }
    }

    /** A delete and an insert under one key are one row's change only if both are to be undone. */
    private static void partFromFormerRow(Followed table, HashValue128 key, boolean selected) {
        int number = table.numbers.get(key);
        if (number > 0 && table.latest.get(number) == NO_ROW && !(selected && table.after.get(number) == NO_ROW)) {
            table.numbers.put(key, VACATED);
        }
    }

    private void move(Followed table, @Nullable Row before, @Nullable Row after, boolean selected) {
        HashValue128 oldKey = KeyTable.keyOf(before == null ? Objects.requireNonNull(after) : before);
        int number = table.numbers.get(oldKey);
        // Without a key, an equal row is another row, and one that is gone stands for none.
        if (number > 0 && (table.latest.get(number) == NO_ROW) != (before == null)) {
            number = KeyTable.NONE;
        }
        if (number <= 0 && !selected) {
            return;
        }
        if (number <= 0) {
            number = table.before.size();
            table.before.add(store(before));
            table.after.add(NO_ROW);
            table.latest.add(NO_ROW);
        }
        Row whole = after == null || before == null || after.isWhole() ? after : wholeOf(table, number, before, after);
        long position = store(whole);
        table.latest.set(number, position);
        if (selected) {
            table.after.set(number, position);
        }
        HashValue128 newKey = whole == null || before == null ? oldKey : KeyTable.keyOf(whole);
        if (!newKey.equals(oldKey)) {
            table.numbers.put(oldKey, VACATED);
        }
        table.numbers.put(newKey, number);
    }

    private Row wholeOf(Followed table, int number, Row before, Row after) {
        Row known = before.isWhole() ? null : image(table.latest.get(number));
        return after.over(
                known != null && known.schema().columns().equals(after.schema().columns()) ? known : before);
    }

    private void refuseGapInSpan(String table) {
        for (Epochs.Start start : past.epochs().starts(table).reversed()) {
            // A gap that shares its LSN lies behind that commit.
            long end = start.sharesLsn() ? start.lsn() + 1 : start.lsn();
            if (start.followsGap()
                    && start.lsn() > bounds.after().lsn()
                    && end <= bounds.to().lsn()) {
                refuse(Losses.gapIn(table), start.lsn());
            }
        }
    }

    private void refuseRenumbered(String table) {
        Long pack = packs.get(table);
        if (pack != null) {
            refuse(
                    "Table %s goes by record number, and a PACK or ZAP has given those numbers to other rows"
                            .formatted(table),
                    pack);
        }
        boolean byNumber = past.context()
                .source()
                .schema(table)
                .filter(schema -> schema.keyNames().equals(List.of(Column.RECORD_NUMBER.name())))
                .isPresent();
        for (Epochs.Start start : past.epochs().starts(table).reversed()) {
            if (byNumber
                    && start.lsn() > bounds.after().lsn()
                    && (start.followsGap() || start.cause() == Epochs.Cause.RESTRUCTURED)) {
                refuse(
                        "Table %s goes by record number, and may have been packed while it was not followed"
                                .formatted(table),
                        start.lsn());
            }
        }
    }

    private void refuse(String reason, long lsn) {
        Commit nearest = past.context().queue().firstCommitFrom(lsn);
        throw new UnreachableException(
                "The changes after LSN %d cannot be undone exactly. %s. Rewind the table into another place, or undo only what came later."
                        .formatted(bounds.after().lsn(), reason),
                new PointInTime.Lsn(nearest.lsn()),
                nearest.time());
    }

    private long store(@Nullable Row row) {
        if (row == null) {
            return NO_ROW;
        }
        int schema = schemaNumbers.computeIfAbsent(row.schema(), added -> {
            schemas.add(added);
            return schemas.size() - 1;
        });
        long position = images.size();
        images.append(ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(schema)
                .putInt(row.bytes().length)
                .array());
        images.append(row.bytes());
        return position;
    }

    private @Nullable Row image(long position) {
        if (position == NO_ROW) {
            return null;
        }
        ByteBuffer header = ByteBuffer.wrap(images.read(position, 2 * Integer.BYTES));
        return new Row(schemas.get(header.getInt()), images.read(position + 2 * Integer.BYTES, header.getInt()));
    }
}
