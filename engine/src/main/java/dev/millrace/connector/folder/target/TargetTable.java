package dev.millrace.connector.folder.target;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.xbase.write.KeyChecks;
import dev.millrace.xbase.write.StagedTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One table within a transaction, changed strictly by key. */
public final class TargetTable {
    private final StagedTable table;
    private final boolean byNumber;
    private final Map<RowKey, List<Entry>> held = new HashMap<>();
    private @Nullable FolderRowConverter converter;

    public TargetTable(StagedTable table) {
        this.table = table;
        this.byNumber = table.ref().goesByNumber();
    }

    StagedTable staged() {
        return table;
    }

    /** Adds a row whose key is known to be free. */
    void load(Row row) throws IOException {
        FolderRowConverter from = converterFor(row.schema());
        add(row, from.over(row, from.blank()));
    }

    public void insert(Row row) throws IOException {
        FolderRowConverter from = converterFor(row.schema());
        Row whole = from.over(row, from.blank());
        requireAsHeld(row);
        table.requireFreeKey(whole);
        add(row, whole);
    }

    public void update(Row before, Row after) throws IOException {
        Entry current = only(before);
        Row changed = converterFor(after.schema()).over(after, current.row());
        if (byNumber && numberOf(after) != current.number()) {
            table.change(current, current.row(), true);
            add(after, changed);
            return;
        }
        if (!hasKeyOf(changed, current.row())) {
            requireAsHeld(after);
            table.requireFreeKey(changed);
        }
        table.change(current, changed, false);
    }

    public void delete(Row before) throws IOException {
        remove(only(before));
    }

    void purge(Row key) throws IOException {
        for (Entry entry : find(key, false)) {
            remove(entry);
        }
    }

    void truncate() throws IOException {
        table.forEachLive(this::remove);
    }

    public List<Row> find(TableSchema wanted, List<Row> keys) throws IOException {
        Map<Long, Entry> found = new LinkedHashMap<>();
        for (Row key : keys) {
            find(key, false).forEach(entry -> found.put(entry.number(), entry));
        }
        return found.values().stream().map(converterFor(wanted).outward()).toList();
    }

    /** As {@link #find}, and a later write to one of these keys fails if its rows are no longer these. */
    List<Row> hold(TableSchema wanted, List<Row> keys) throws IOException {
        List<Entry> found = new ArrayList<>();
        for (Row key : keys) {
            List<Entry> entries = find(key, false);
            held.put(RowKey.of(key), entries);
            found.addAll(entries);
        }
        return found.stream().map(converterFor(wanted).outward()).toList();
    }

    private void requireAsHeld(Row key) throws IOException {
        if (!held.isEmpty() && held.containsKey(RowKey.of(key))) {
            requireAsHeld(key, find(key, false));
        }
    }

    private void requireAsHeld(Row key, List<Entry> now) {
        List<Entry> then = held.isEmpty() ? null : held.remove(RowKey.of(key));
        if (then != null
                && !then.stream()
                        .map(Entry::row)
                        .toList()
                        .equals(now.stream().map(Entry::row).toList())) {
            throw StagedTable.changedMeanwhile("A row of table " + table.ref().name());
        }
    }

    /** The cursor is the number of the last record read and the hash of its key, by which it is found after a PACK. */
    ReadableTarget.Page scan(TableSchema wanted, String cursor) throws IOException {
        long next = cursor.isEmpty() ? 1 : lastRead(cursor) + 1;
        if (next == 1 && !cursor.isEmpty()) {
            return new ReadableTarget.Page(List.of(), "");
        }
        List<Entry> entries = next > table.recordCount() ? List.of() : table.read(next, 4096);
        List<Entry> live = entries.stream().filter(entry -> !entry.deleted()).toList();
        List<Row> rows = live.stream().map(converterFor(wanted).outward()).toList();
        if (next + entries.size() > table.recordCount()) {
            return new ReadableTarget.Page(rows, null);
        }
        Entry last = (live.isEmpty() ? entries : live).getLast();
        return new ReadableTarget.Page(rows, last.number() + " " + table.keyHashOf(last.row()));
    }

    /** Where a cursor's record is now, or 0 if it is gone and the scan must start again. */
    private long lastRead(String cursor) throws IOException {
        long number = Long.parseLong(cursor.replaceFirst(" .*", ""));
        long key = Long.parseLong(cursor.replaceFirst(".* ", ""));
        if (number <= table.recordCount() && table.keyHashOf(table.read(number).row()) == key) {
            return number;
        }
        return table.findByKeyHash(key).stream()
                .mapToLong(Entry::number)
                .filter(now -> now < number)
                .min()
                .orElse(0);
    }

    private void remove(Entry entry) throws IOException {
        table.change(entry, entry.row(), true);
    }

    private void add(Row source, Row row) throws IOException {
        if (!byNumber) {
            table.insert(row);
            return;
        }
        long number = numberOf(source);
        table.requireRoomFor(number);
        while (table.recordCount() < number - 1) {
            table.append(converterFor(source.schema()).blank(), true);
        }
        if (number > table.recordCount()) {
            table.append(row, false);
            return;
        }
        Entry there = table.read(number);
        if (!there.deleted()) {
            throw KeyChecks.keyExists(table.schema(), number);
        }
        table.change(there, row, false);
    }

    private Entry only(Row key) throws IOException {
        List<Entry> found = find(key, true);
        requireAsHeld(key, found);
        return KeyChecks.requireOne(table.schema(), found, Entry::number);
    }

    private List<Entry> find(Row key, boolean expected) throws IOException {
        if (byNumber) {
            long number = numberOf(key);
            Entry entry = number >= 1 && number <= table.recordCount() ? table.read(number) : null;
            return entry == null || entry.deleted() ? List.of() : List.of(entry);
        }
        Row probe = converterFor(key.schema()).key(key);
        return probe == null ? List.of() : expected ? table.findSurely(probe) : table.find(probe);
    }

    private FolderRowConverter converterFor(TableSchema schema) {
        if (converter == null || !converter.serves(schema)) {
            List<String> missing = FolderRowConverter.missingColumns(schema, table.schema());
            if (!missing.isEmpty()) {
                throw Code.TARGET_UNFIT.exception(
                        "The target's table %s has no column %s.".formatted(schema.name(), String.join(", ", missing)),
                        "Add it there, or leave it out of the article.");
            }
            converter = new FolderRowConverter(schema, table.schema());
        }
        return converter;
    }

    private static boolean hasKeyOf(Row one, Row other) {
        for (int column : one.schema().key()) {
            if (!Values.same(one, column, other, column)) {
                return false;
            }
        }
        return true;
    }

    private static long numberOf(Row row) {
        return row.value(row.schema().key().getFirst()) instanceof Number number ? number.longValue() : 0;
    }
}
