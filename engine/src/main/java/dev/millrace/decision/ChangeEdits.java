package dev.millrace.decision;

import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.change.Change;
import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.json.Json;
import dev.millrace.types.PostgresTypes;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the values that a DBA typed to a change. */
public final class ChangeEdits {
    private ChangeEdits() {}

    /** An update's new values are edited, and a delete's key. */
    public static Change applied(Change change, Map<String, @Nullable String> edits) {
        return switch (change) {
            case Change.Insert(Row after) -> new Change.Insert(applied(after, edits));
            case Change.Update(Row before, Row after) -> new Change.Update(before, applied(after, edits));
            case Change.Delete(Row before) -> new Change.Delete(applied(before, edits));
            case Change.Alter alter -> sparing(alter, edits);
            case Change.Truncate _ -> change;
        };
    }

    /**
     * A restructure that spares some columns. A target leaves a column alone that neither schema has, or that both have
     * alike, and it renames one that has the same number in both.
     *
     * @param kept by former column, its name from now on
     */
    public static Change.Alter sparing(Change.Alter alter, Map<String, ? extends @Nullable String> kept) {
        TableSchema after = alter.table();
        List<Column> columns = new ArrayList<>(alter.before().columns());
        List<String> unknown = new ArrayList<>();
        Map<String, String> numbersBefore = new HashMap<>();
        Map<String, String> numbersAfter = new HashMap<>();
        kept.forEach((old, name) -> {
            int position = alter.before().require(old);
            if (name != null && !name.equals(old)) {
                numbersBefore.put(old, old);
                numbersAfter.put(after.column(after.require(name)).name(), old);
            } else if (after.positionOf(old) < 0) {
                unknown.add(old);
            } else {
                columns.set(position, after.column(after.require(old)));
            }
        });
        TableSchema old = alter.before();
        TableSchema before = SchemaDifference.without(
                new TableSchema(old.name(), columns, old.key(), old.charset(), old.traits()), unknown);
        return numbersBefore.isEmpty()
                ? new Change.Alter(before, after)
                : new Change.Alter(numbered(before, numbersBefore), numbered(after, numbersAfter));
    }

    private static TableSchema numbered(TableSchema table, Map<String, String> numbers) {
        Map<String, String> traits = new HashMap<>(table.traits());
        traits.put(
                PostgresTypes.NUMBERS_TRAIT,
                new String(Json.write(new PostgresTypes.ColumnNumbers(numbers)), StandardCharsets.UTF_8));
        return new TableSchema(table.name(), table.columns(), table.key(), table.charset(), traits);
    }

    private static Row applied(Row row, Map<String, @Nullable String> edits) {
        TableSchema schema = row.schema();
        Map<Integer, @Nullable String> typed = new HashMap<>();
        edits.forEach((column, text) -> typed.put(schema.require(column), text));
        RowBuilder edited = new RowBuilder(schema);
        for (int i = 0; i < schema.columns().size(); i++) {
            if (typed.containsKey(i)) {
                String text = typed.get(i);
                edited.value(text == null ? null : Values.parse(schema.column(i), text));
            } else {
                edited.copy(row, i);
            }
        }
        return edited.build();
    }
}
