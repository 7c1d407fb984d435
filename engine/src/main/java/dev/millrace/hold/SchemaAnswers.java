package dev.millrace.hold;

import dev.millrace.api.ChangeView;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.SchemaChange;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.change.Change;
import dev.millrace.change.Column;
import dev.millrace.change.TableSchema;
import dev.millrace.decision.ChangeEdits;
import dev.millrace.spi.Target;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The ways in which a target can follow a restructure that destroys something. */
final class SchemaAnswers {
    private SchemaAnswers() {}

    /** The answers that suit it, those that lose least first, each with its edits for {@link ChangeEdits}. */
    static Map<HoldAnswer, Map<String, String>> of(Change.Alter alter, Target target) {
        Map<HoldAnswer, Map<String, String>> answers = new LinkedHashMap<>();
        // A rename is only a guess, and a wrong one overwrites the old values.
        answers.put(HoldAnswer.KEEP_COLUMNS, keepable(alter.before(), alter.table()));
        // A source that numbers its columns says by itself which were renamed, and only SQL can rename one.
        if (target.schemaObjects().isPresent()
                && PostgresTypes.columnNumbers(alter.table()).isEmpty()) {
            answers.put(HoldAnswer.RENAME, likelyRenames(alter.before(), alter.table()));
        }
        answers.values().removeIf(Map::isEmpty);
        answers.put(HoldAnswer.APPROVE, Map.of());
        return answers;
    }

    /** {@code toTarget} puts a restructure in the target's names. */
    static SchemaChange describe(
            Change.Alter alter, UnaryOperator<Change.Alter> toTarget, Target target, long rows, boolean hasOwnRows) {
        Change.Alter plain = toTarget.apply(alter);
        List<SchemaChange.Option> options = new ArrayList<>();
        of(alter, target).forEach((answer, edits) -> {
            Change.Alter made = toTarget.apply(ChangeEdits.sparing(alter, edits));
            List<String> effects = new ArrayList<>(SchemaDifference.changes(made.before(), made.table()));
            if (answer == HoldAnswer.KEEP_COLUMNS) {
                edits.keySet().forEach(column -> effects.add("column %s stays as it is".formatted(column)));
            }
            boolean destroys = SchemaDifference.losses(made.before(), made.table())
                            .size()
                    > PostgresTypes.renamedColumns(made.before(), made.table()).size();
            if (destroys && hasOwnRows) {
                effects.add("the target's own rows lose those values too, which no reload brings back");
            }
            boolean runs = !SchemaDifference.sameColumns(made.before(), made.table()) || !edits.isEmpty();
            List<String> sql = target.schemaObjects()
                    .filter(_ -> runs)
                    .map(objects -> objects.statementsFor(made))
                    .orElse(List.of());
            options.add(new SchemaChange.Option(answer, effects, destroys, sql));
        });
        return new SchemaChange(plain.table().name(), ChangeView.of(0, plain).cells(), rows, options);
    }

    /** Pairs a column that went with one that came, if they hold the same kind of value and stand in the same place. */
    private static Map<String, String> likelyRenames(TableSchema before, TableSchema after) {
        List<Column> gone = onlyIn(before, after);
        List<Column> come = onlyIn(after, before);
        Map<String, String> renames = new TreeMap<>();
        for (Column old : gone) {
            for (Column column : come) {
                boolean samePlace = before.positionOf(old.name()) == after.positionOf(column.name())
                        || (gone.size() == 1 && come.size() == 1);
                if (samePlace && old.type() == column.type() && !SchemaDifference.isNarrowed(old, column)) {
                    renames.put(old.name(), column.name());
                }
            }
        }
        return renames;
    }

    private static Map<String, String> keepable(TableSchema before, TableSchema after) {
        Map<String, String> kept = new TreeMap<>();
        for (Column old : before.columns()) {
            int position = after.positionOf(old.name());
            boolean inKey =
                    !PostgresTypes.isKeyless(before) && before.keyNames().contains(old.name());
            if (position < 0 ? !inKey : SchemaDifference.isNarrowed(old, after.column(position))) {
                kept.put(old.name(), old.name());
            }
        }
        return kept;
    }

    private static List<Column> onlyIn(TableSchema one, TableSchema other) {
        return one.columns().stream()
                .filter(column -> other.positionOf(column.name()) < 0)
                .toList();
    }
}
