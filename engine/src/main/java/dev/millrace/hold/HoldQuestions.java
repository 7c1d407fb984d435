package dev.millrace.hold;

import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Target;
import java.util.Collection;
import java.util.List;

/** Puts the question for which a held table waits. */
record HoldQuestions(TargetTables target, Target connected) {
    private static final int MAX_NAMED = 10;

    Hold setAside(HeldTable table, Collection<HeldTable> others) {
        String shown = target.route(table.name()).article().nameInTarget();
        Problem why = Code.TABLE_SET_ASIDE.problem(
                "Table %s is set aside, so it gets no changes.%s".formatted(shown, tiedSentence(table, others)),
                "Bring it back when you are ready, and it is brought up to date. A repair or reload of it does that too.");
        return new Hold(shown, Hold.Site.TARGET, why, List.of(HoldAnswer.BRING_BACK));
    }

    Hold failed(HeldTable table, Problem cause, Collection<HeldTable> others) {
        Problem why = cause.code().problem(cause.message() + tiedSentence(table, others), cause.remedy());
        return new Hold(
                target.route(table.name()).article().nameInTarget(),
                Hold.Site.TARGET,
                why,
                cause.code() == Code.TARGET_DIFFERS ? List.of(HoldAnswer.BRING_BACK) : List.of());
    }

    boolean needsAnswer(HeldTable table, TableSchema schema) {
        if (target.route(table.name()).hasOutgrown(schema)) {
            return true;
        }
        Change.Alter alter = target.alterOf(table, schema);
        return !SchemaDifference.losses(alter.before(), alter.table()).isEmpty();
    }

    Hold ask(HeldTable table, TableSchema schema, Collection<HeldTable> others) {
        TableRoute route = target.route(table.name());
        String shown = route.article().nameInTarget();
        String tied = tiedSentence(table, others);
        if (route.hasOutgrown(schema)) {
            return new Hold(
                    shown,
                    Hold.Site.TARGET,
                    Code.SCHEMA_CHANGED.problem(
                            "Table %s was restructured, and its article %s no longer fits it. Its columns are now: %s.%s"
                                    .formatted(
                                            schema.name(),
                                            route.article().name(),
                                            String.join(", ", schema.columnNames()),
                                            tied),
                            "Edit the article's filter, key or columns, so that it names only these."),
                    List.of());
        }
        Change.Alter alter = target.alterOf(table, schema);
        List<String> losses = SchemaDifference.losses(alter.before(), alter.table());
        Problem question = losses.isEmpty()
                ? Code.SCHEMA_CHANGED.problem(
                        "Table %s was restructured, and has its former columns again.%s".formatted(schema.name(), tied),
                        "Check that their values are right in the source. Then approve, and the target gets them.")
                : Code.SCHEMA_CHANGED.problem(
                        "Table %s was restructured: %s.%s"
                                .formatted(
                                        schema.name(),
                                        String.join("; ", SchemaDifference.changes(alter.before(), alter.table())),
                                        tied),
                        SchemaDifference.REMEDY);
        return new Hold(
                shown,
                Hold.Site.TARGET,
                question,
                List.copyOf(SchemaAnswers.of(alter, connected).keySet()));
    }

    List<String> tiedTo(HeldTable table, Collection<HeldTable> others) {
        return others.stream()
                .filter(other -> other.waits()
                        && other.group().equals(table.group())
                        && !other.name().equals(table.name()))
                .map(other -> target.route(other.name()).article().nameInTarget())
                .sorted()
                .toList();
    }

    private String tiedSentence(HeldTable table, Collection<HeldTable> others) {
        List<String> tied = tiedTo(table, others);
        return tied.isEmpty()
                ? ""
                : " Foreign keys in the target make these tables wait with it: %s%s."
                        .formatted(
                                String.join(", ", tied.subList(0, Math.min(tied.size(), MAX_NAMED))),
                                tied.size() > MAX_NAMED ? " and %,d more".formatted(tied.size() - MAX_NAMED) : "");
    }
}
