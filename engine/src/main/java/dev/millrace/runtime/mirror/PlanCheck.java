package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.CheckReport;
import dev.millrace.api.CopyPlan;
import dev.millrace.api.DirtRule;
import dev.millrace.api.TableSurvey;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Dirt;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.spi.Target;
import dev.millrace.sync.check.TargetRequirements;
import dev.millrace.twoway.Directions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Checks all tables of a plan against its target, and writes to neither. */
final class PlanCheck {
    private final MirrorDraft draft;
    private final @Nullable Target target;
    private final ObjLongConsumer<String> progress;
    private final List<CheckReport.Finding> findings = new ArrayList<>();
    private final List<CheckReport.Sample> samples = new ArrayList<>();
    private final PlanPreview preview;
    private long rows;

    private PlanCheck(MirrorDraft draft, @Nullable Target target, ObjLongConsumer<String> progress) {
        this.draft = draft;
        this.target = target;
        this.progress = progress;
        preview = new PlanPreview(draft, target);
    }

    static CheckReport run(MirrorDraft draft, ObjLongConsumer<String> progress) {
        List<CheckReport.Finding> rings = new RingChecks(draft).findings();
        try (TargetVisit visit = new TargetVisit(draft)) {
            PlanCheck check = new PlanCheck(draft, visit.target().orElse(null), progress);
            return check.report(
                    new ArticlePlanner(draft, visit)
                            .planAndSurveyAll(draft.chooser().chosen()),
                    rings);
        }
    }

    private CheckReport report(List<ArticlePlanner.Planned> planned, List<CheckReport.Finding> rings) {
        draft.source().problems().forEach(problem -> add("", "", problem, true));
        planned.forEach(this::check);
        if (target != null) {
            findings.addAll(target.obstacles());
        }
        findings.addAll(rings);
        CopyPlan plan = preview.finish(doubt -> add("", "", doubt, false));
        return new CheckReport(planned.size(), rows, findings, samples, plan);
    }

    private void check(ArticlePlanner.Planned table) {
        TableSurvey survey = table.survey();
        String name = survey.name();
        if (survey.problem() != null) {
            preview.leaveOut(name, survey.problem());
        }
        TargetRequirements requirements = TargetRequirements.ANY_DATABASE;
        if (draft.source().canCheck(survey)) {
            TableSchema schema = draft.source().captured(survey);
            if (survey.key().isEmpty()) {
                add(name, "", Objects.requireNonNull(survey.problem()), true);
            } else if (draft.plan().twoWay()) {
                findings.addAll(TwoWayChecks.of(draft, target, table, schema));
            }
            if (!draft.subscription().isTwoWay(draft.plan())) {
                Directions.unfitForOneWay(List.of(table.article())).ifPresent(problem -> add(name, "", problem, true));
            }
            requirements = inspect(table, schema);
            table.warnings().forEach(problem -> add(name, "", problem, false));
        }
        CheckReport report = draft.source()
                .check(table.table(), survey, requirements.beforeEachRow(_ -> progress.accept(name, ++rows)));
        findings.addAll(report.findings());
        samples.addAll(report.samples());
    }

    /** Asks the target about a table, and adds what it says of the table as a whole to the findings and the plan. */
    private TargetRequirements inspect(ArticlePlanner.Planned table, TableSchema schema) {
        String name = schema.name();
        Map<Dirt, DirtRule> rules = draft.plan().rules();
        Article article = draft.bound(
                table.survey().key().isEmpty()
                        ? table.article().toBuilder()
                                .identity(schema.keyNames())
                                .build()
                        : table.article());
        Target to = target;
        boolean keepsBytes = to == null ? draft.plan().historyOnly() : to.keepsBytes();
        TargetRequirements.RowFit rowFit = TargetRequirements.RowFit.ALWAYS;
        try {
            RowMapping whole = RowMapping.of(schema, article, rules, keepsBytes, List.of());
            Target.Fit fit = to == null
                    ? new Target.Fit(Target.Presence.ABSENT, List.of(), List.of())
                    : to.inspect(whole.target());
            report(name, fit, article);
            if (to != null && schema.positionOf(Column.RECORD_NUMBER.name()) < 0) {
                RowMapping mapping = RowMapping.of(schema, article, rules, keepsBytes, fit.missingColumns());
                rowFit = (row, misfit) -> to.checkValues(mapping.key(row.as(schema)), misfit);
            }
            if (table.isCopied()) {
                preview.add(table, schema, whole, fit.missingColumns());
            }
        } catch (ProblemException unfit) {
            if (unfit.code() == Code.TARGET_UNREACHABLE || unfit.code() == Code.LOGIN_FAILED) {
                throw unfit;
            }
            add(name, "", unfit.problem(), true);
            if (table.isCopied()) {
                preview.leaveOut(name, unfit.problem());
            }
        }
        if (to == null) {
            return keepsBytes ? new TargetRequirements(true, false, rowFit, () -> {}) : TargetRequirements.ANY_DATABASE;
        }
        String address = draft.subscription().address();
        return new TargetRequirements(
                keepsBytes, Connectors.target(address).refusesInnerNul(address, to), rowFit, to::finishChecks);
    }

    private void report(String table, Target.Fit fit, Article article) {
        fit.losses().forEach(loss -> add(table, "", loss, false));
        for (String column : fit.missingColumns()) {
            Problem problem = Code.LOSSY_CONVERSION.problem(
                    "The target's table %s has no column %s, so it would not be copied.".formatted(table, column),
                    "Add the column there if it is wanted.");
            add(table, column, problem, false);
        }
        if (fit.presence() == Target.Presence.POPULATED
                && article.direction().goesOut()
                && !draft.subscription().with(draft.plan()).keepExtra()) {
            Problem problem = Code.TARGET_DIFFERS.problem(
                    "The target's table %s already holds rows.".formatted(table),
                    "They are compared with the source, and nothing is overwritten unless you repair. If another program adds rows there, choose Keep the target's own rows (--keep-extra).");
            add(table, "", problem, false);
        }
    }

    private void add(String table, String column, Problem problem, boolean blocking) {
        findings.add(CheckReport.Finding.of(table, column, problem, blocking));
    }
}
