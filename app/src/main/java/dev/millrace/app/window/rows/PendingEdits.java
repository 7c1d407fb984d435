package dev.millrace.app.window.rows;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Table;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.api.Tables;
import dev.millrace.change.Code;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Edits that wait for Commit. They are kept here and not in an open transaction, so that no lock is held while a
 * person thinks. A row that has changed meanwhile makes the whole commit fail.
 *
 * <p>An export reads this from another thread.
 */
final class PendingEdits {
    /** {@code line} is the row as it was when it was first edited. */
    record Pending(Line line, Map<String, @Nullable Object> values, boolean deleted) {}

    private final Map<Long, Pending> byNumber = new ConcurrentHashMap<>();
    private volatile int added;

    int size() {
        return byNumber.size();
    }

    int added() {
        return added;
    }

    void clear() {
        byNumber.clear();
        added = 0;
    }

    void add() {
        Line line = new Line(-(added + 1L), null);
        byNumber.put(line.number(), of(line));
        added = (int) -line.number();
    }

    Pending of(Line line) {
        return byNumber.getOrDefault(
                line.number(),
                new Pending(
                        line,
                        new HashMap<>(),
                        line.stored() != null && line.stored().deleted()));
    }

    void set(Line line, String column, @Nullable Object value) {
        Pending before = of(line);
        Map<String, @Nullable Object> values = new HashMap<>(before.values());
        values.put(column, value);
        byNumber.put(line.number(), new Pending(before.line(), values, before.deleted()));
    }

    void toggleDeleted(Line line) {
        Pending before = of(line);
        byNumber.put(line.number(), new Pending(before.line(), before.values(), !before.deleted()));
    }

    /** Takes the edits as they are now, and returns the work of making them in one transaction. */
    Runnable committing(Tables tables, String name) {
        List<Pending> all = byNumber.values().stream()
                .sorted(Comparator.comparing((Pending each) -> each.line().stored() == null)
                        .thenComparingLong(each -> Math.abs(each.line().number())))
                .toList();
        return () -> {
            try (TableSession session = tables.session()) {
                Table table = session.open(name);
                session.begin();
                all.forEach(pending -> write(table, pending));
                session.commit();
            }
        };
    }

    private static void write(Table table, Pending pending) {
        TableReader.Entry seen = pending.line().stored();
        if (seen == null) {
            if (!pending.deleted()) {
                table.append(pending.values());
            }
            return;
        }
        if (table.read(seen.number(), 1).stream()
                .noneMatch(now -> now.deleted() == seen.deleted()
                        && Arrays.equals(now.row().bytes(), seen.row().bytes()))) {
            throw Code.TARGET_DIFFERS.exception(text("rows.changed", seen.number()), text("rows.changed.remedy"));
        }
        if (seen.deleted() && !pending.deleted()) {
            table.recall(seen.number());
        }
        if (!pending.deleted() && !pending.values().isEmpty()) {
            table.update(seen.number(), pending.values());
        }
        if (!seen.deleted() && pending.deleted()) {
            table.delete(seen.number());
        }
    }
}
