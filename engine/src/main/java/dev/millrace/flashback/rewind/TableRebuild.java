package dev.millrace.flashback.rewind;

import com.dynatrace.hash4j.hashing.HashValue128;
import dev.millrace.change.Change;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.SpillBuffer;
import dev.millrace.flashback.Epochs;
import dev.millrace.flashback.KeyTable;
import dev.millrace.flashback.Losses;
import dev.millrace.queue.HistoryNote;
import dev.millrace.types.PostgresTypes;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the rows that one table had at a moment. It is given the changes since then in order, and between them rows as
 * they stand. The first that is seen of a key, a before image or a standing row, is as it was at the moment; a key
 * that first shows in an after image was not there. Whatever does not fit that story is a {@link Break}.
 */
final class TableRebuild implements AutoCloseable {
    /** The table cannot be rebuilt exactly. */
    static final class Break extends RuntimeException {
        /** {@code reason} is a sentence that lacks its full stop. */
        Break(String reason) {
            super(reason, null, false, false);
        }
    }

    private static final int ABSENT = 1;
    private static final int PRESENT = 2;

    private final String name;
    private final String epoch;
    private final RowSpool spool;
    // With a key: whether it has a row now. With none: ABSENT plus the number of such rows that came after the moment.
    private final KeyTable keys = new KeyTable();
    private @Nullable TableSchema then;
    private @Nullable TableSchema latest;
    // Where the latest schema has each column of the moment's.
    private int[] positions = new int[0];
    private @Nullable RowBuilder narrowing;
    private boolean keyless;
    private long growth;
    private boolean changed;
    private boolean complete;

    TableRebuild(String name, String epoch, SpillBuffer file) {
        this.name = name;
        this.epoch = epoch;
        spool = new RowSpool(file);
    }

    String name() {
        return name;
    }

    boolean isComplete() {
        return complete;
    }

    /** The table at the moment. */
    TableSchema schema() {
        return Objects.requireNonNull(then);
    }

    /** The name that one of today's columns had at the moment, if it was there. */
    Optional<String> nameThen(String column) {
        int position = Objects.requireNonNull(latest).positionOf(column);
        return IntStream.range(0, positions.length)
                .filter(then -> positions[then] == position)
                .mapToObj(then -> schema().column(then).name())
                .findFirst();
    }

    RowSpool rows() {
        return spool;
    }

    boolean hasChanged() {
        return changed;
    }

    void changed(Change change) {
        changed = true;
        if (complete) {
            return;
        }
        Losses.of(change).ifPresent(reason -> {
            throw new Break(reason);
        });
        switch (change) {
            case Change.Insert(Row after) -> came(asThen(after));
            case Change.Update(Row before, Row after) -> {
                went(asThen(before));
                came(asThen(after.over(before)));
            }
            case Change.Delete(Row before) -> went(asThen(before));
            case Change.Alter(TableSchema before, TableSchema after) -> altered(before, after);
            case Change.Truncate _ -> throw new IllegalStateException("a truncate is a loss");
        }
    }

    void noted(HistoryNote note) {
        Row row = note.row();
        if (!complete && row != null) {
            stands(row);
        } else if (!complete && note.kind() == HistoryNote.Kind.OLD_ROWS_END) {
            finish(note.table(), -1);
        }
    }

    /** A row as it is after the changes so far. In a table with no key, each copy must come once. */
    void stands(Row given) {
        Row row = asThen(given);
        if (keyless) {
            takeOrSpool(row);
            return;
        }
        int known = keys.put(KeyTable.keyOf(row), PRESENT);
        if (known == KeyTable.NONE) {
            spool.add(row);
        } else if (known == ABSENT) {
            throw inconsistent();
        }
    }

    /**
     * Every row that stands has been given.
     *
     * @param total how many there are, or -1
     */
    void finish(TableSchema now, long total) {
        meet(now);
        if (total >= 0 && spool.rows() + growth != total) {
            throw inconsistent();
        }
        complete = true;
        spool.finish();
        close();
    }

    /** The rebuilt rows stay. */
    @Override
    public void close() {
        keys.close();
    }

    private void went(Row before) {
        growth--;
        if (keyless) {
            takeOrSpool(before);
            return;
        }
        int known = keys.put(KeyTable.keyOf(before), ABSENT);
        if (known == KeyTable.NONE) {
            spool.add(before);
        } else if (known == ABSENT) {
            throw inconsistent();
        }
    }

    private void came(Row after) {
        growth++;
        HashValue128 key = KeyTable.keyOf(after);
        if (keyless) {
            keys.put(key, Math.max(ABSENT, keys.get(key)) + 1);
        } else if (keys.put(key, PRESENT) == PRESENT) {
            throw inconsistent();
        }
    }

    private void takeOrSpool(Row row) {
        HashValue128 key = KeyTable.keyOf(row);
        int newer = keys.get(key);
        if (newer > ABSENT) {
            keys.put(key, newer - 1);
        } else {
            spool.add(row);
        }
    }

    private void altered(TableSchema before, TableSchema after) {
        meet(before);
        int[] moved = Losses.positions(before, after);
        Arrays.setAll(positions, column -> moved[positions[column]]);
        latest = after;
        meet(after);
        narrowing = new RowBuilder(schema());
    }

    private Row asThen(Row row) {
        meet(row.schema());
        if (narrowing == null) {
            return row;
        }
        for (int position : positions) {
            narrowing.copy(row, position);
        }
        return narrowing.build();
    }

    /** The first schema that shows after the moment is the moment's own. */
    @SuppressWarnings("ReferenceEquality") // Most rows share the schema object of the row before.
    private void meet(TableSchema schema) {
        if (schema == latest && narrowing == null) {
            return;
        }
        if (!Epochs.of(schema).equals(epoch)) {
            throw new Break(Losses.gapIn(name));
        }
        if (latest == null) {
            then = schema;
            keyless = PostgresTypes.isKeyless(schema);
            positions = IntStream.range(0, schema.columns().size()).toArray();
        } else if (schema != latest && !schema.columns().equals(latest.columns())) {
            throw inconsistent();
        }
        latest = schema;
    }

    private Break inconsistent() {
        return new Break("The changes of table %s do not lead to the rows that it has now".formatted(name));
    }
}
