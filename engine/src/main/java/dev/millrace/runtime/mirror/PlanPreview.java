package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.CopyPlan;
import dev.millrace.api.NotCopied;
import dev.millrace.api.TableSurvey;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.schema.SchemaPreview;
import dev.millrace.spi.Target;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Works out a check's {@link CopyPlan}. */
final class PlanPreview {
    private final MirrorDraft draft;
    private final @Nullable Target target;
    private final List<CopyPlan.Copied> tables = new ArrayList<>();
    private final List<NotCopied> notCarried = new ArrayList<>();
    private final Map<Article, TableSchema> fitting = new LinkedHashMap<>();

    PlanPreview(MirrorDraft draft, @Nullable Target target) {
        this.draft = draft;
        this.target = target;
    }

    /** {@code missingColumns} are those that the target's own table lacks, in its names. */
    void add(ArticlePlanner.Planned table, TableSchema source, RowMapping mapping, List<String> missingColumns) {
        TableSchema sent = mapping.target();
        Map<String, String> renamed = new LinkedHashMap<>();
        for (int i = 0; i < sent.columns().size(); i++) {
            String from = mapping.sourceOf(i).name();
            String to = sent.column(i).name();
            if (missingColumns.stream().anyMatch(to::equalsIgnoreCase)) {
                notCarried.add(new NotCopied(NotCopied.COLUMN, source.name(), from, "The target's table lacks it."));
            } else if (!from.equalsIgnoreCase(to)) {
                renamed.put(from, to);
            }
        }
        String address = draft.subscription().address();
        TableSurvey survey = table.survey();
        tables.add(new CopyPlan.Copied(
                survey.name(),
                address.isEmpty() ? sent.name() : Connectors.target(address).nameInTarget(address, sent),
                survey.key(),
                survey.keyReason(),
                renamed));
        fitting.put(draft.bound(table.article()), source);
    }

    void leaveOut(String table, Problem why) {
        notCarried.add(new NotCopied(NotCopied.TABLE, "", table, why.message()));
    }

    /** {@code doubts} gets the reason why the source's own statements cannot be had. */
    CopyPlan finish(Consumer<Problem> doubts) {
        Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        draft.chooser().chosen().forEach(table -> known.add(table.name()));
        known.addAll(draft.chooser().selection().leftOut());
        draft.existing()
                .articlesOf(draft.subscription().earlierPublication())
                .forEach(article -> known.add(article.table()));
        draft.source().tables().stream()
                .filter(table -> !known.contains(table.name()))
                .forEach(table -> notCarried.add(
                        new NotCopied(NotCopied.TABLE, "", table.name(), "It was neither chosen nor excluded.")));
        List<String> statements = List.of();
        if (draft.source().problems().isEmpty() && !draft.plan().historyOnly()) {
            SourceSchema declared = draft.source().declaredSchema();
            if (target == null) {
                declared.others().stream()
                        .filter(object -> !draft.chooser().selection().leftOut().contains(object.table()))
                        .forEach(object -> notCarried.add(new NotCopied(
                                object.kind(),
                                object.table(),
                                object.name(),
                                "It is written for the source's own database system.")));
            } else {
                SchemaPreview schema = SchemaPreview.of(
                        declared,
                        dump(target, doubts),
                        fitting,
                        draft.plan().rules(),
                        draft.subscription().isTwoWay(draft.plan()),
                        target);
                notCarried.addAll(schema.notCarried());
                statements = schema.statements().stream()
                        .map(statement -> statement.sql().strip().replaceFirst(";\\z", ""))
                        .filter(sql -> !sql.isEmpty())
                        .toList();
            }
        }
        return new CopyPlan(tables, notCarried, draft.chooser().leftOut(), statements);
    }

    private List<SchemaStatement> dump(Target to, Consumer<Problem> doubts) {
        try {
            return to.schemaObjects()
                    .map(objects -> draft.source().dumpSchema(objects.dialect()))
                    .orElse(List.of());
        } catch (ProblemException failure) {
            if (failure.code() != Code.NOT_SUPPORTED) {
                throw failure;
            }
            doubts.accept(failure.problem());
            return List.of();
        }
    }
}
