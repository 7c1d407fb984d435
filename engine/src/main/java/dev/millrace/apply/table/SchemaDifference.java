package dev.millrace.apply.table;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.TableSchema;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Tells harmless changes of a table's schema from those that destroy something. */
public final class SchemaDifference {
    public static final String REMEDY =
            "Look at the difference, and say what the target should do. Or undo it in the source, and repair.";

    private SchemaDifference() {}

    /** What going from one schema to the other would destroy, in words. Added and widened columns destroy nothing. */
    public static List<String> losses(TableSchema before, TableSchema after) {
        List<String> losses = new ArrayList<>();
        Map<String, String> renamed = PostgresTypes.renamedColumns(before, after);
        renamed.forEach((old, name) -> losses.add("column %s is renamed to %s".formatted(old, name)));
        for (Column old : before.columns()) {
            int position = after.positionOf(renamed.getOrDefault(old.name(), old.name()));
            if (position < 0) {
                losses.add("column %s is dropped".formatted(old.name()));
            } else if (!holds(after.column(position), old)) {
                losses.add("column %s changes from %s to %s"
                        .formatted(
                                old.name(),
                                old.describe(),
                                after.column(position).describe()));
            }
        }
        if (!keyOf(before).equalsIgnoreCase(keyOf(after))) {
            losses.add("the key changes from %s to %s".formatted(keyOf(before), keyOf(after)));
        }
        String identity = before.traits().get(PostgresTypes.IDENTITY_TRAIT);
        if (!Objects.equals(identity, after.traits().get(PostgresTypes.IDENTITY_TRAIT))) {
            losses.add("the replica identity changes from %s to %s"
                    .formatted(identity, after.traits().get(PostgresTypes.IDENTITY_TRAIT)));
        }
        return losses;
    }

    /** All that differs in the columns and the key, in words. */
    public static List<String> changes(TableSchema before, TableSchema after) {
        List<String> changes = losses(before, after);
        Collection<String> renamed = PostgresTypes.renamedColumns(before, after).values();
        for (Column column : after.columns()) {
            int was = before.positionOf(column.name());
            if (was < 0 && !renamed.contains(column.name())) {
                changes.add("column %s is added".formatted(column.name()));
            } else if (was >= 0 && holds(column, before.column(was)) && !holds(before.column(was), column)) {
                changes.add("column %s is widened to %s".formatted(column.name(), column.describe()));
            }
        }
        return changes;
    }

    /** Whether a column keeps its kind of value, and only loses room. */
    public static boolean isNarrowed(Column before, Column after) {
        return holds(before, after) && !holds(after, before);
    }

    /** The table without some columns, none of which is in its key unless the key is the whole row. */
    public static TableSchema without(TableSchema table, Collection<String> names) {
        Predicate<String> stays = name -> names.stream().noneMatch(name::equalsIgnoreCase);
        List<Column> columns = table.columns().stream()
                .filter(column -> stays.test(column.name()))
                .toList();
        return new TableSchema(table.name(), columns, List.of(), table.charset(), table.traits())
                .keyedBy(table.keyNames().stream().filter(stays).toList());
    }

    public static boolean sameColumns(TableSchema before, TableSchema after) {
        return before.columns().equals(after.columns())
                && before.key().equals(after.key())
                && PostgresTypes.definitions(before).equals(PostgresTypes.definitions(after));
    }

    private static String keyOf(TableSchema table) {
        return PostgresTypes.isKeyless(table) ? "none" : table.keyNames().toString();
    }

    private static boolean holds(Column wide, Column old) {
        if (!PostgresTypes.differOnlyInSize(wide, old)) {
            return false;
        }
        if (wide.type() != old.type()) {
            return (old.type() == ColumnType.TEXT && wide.type() == ColumnType.MEMO)
                    || (old.type() == ColumnType.BINARY && wide.type() == ColumnType.BLOB);
        }
        return wide.scale() >= old.scale()
                && (wide.length() == 0 || (old.length() > 0 && wholePart(wide) >= wholePart(old)));
    }

    private static int wholePart(Column column) {
        boolean hasPoint = column.encoding() == Encoding.DIGITS && column.scale() > 0;
        return column.length() - column.scale() - (hasPoint ? 1 : 0);
    }
}
