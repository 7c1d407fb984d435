package dev.millrace.runtime.mirror;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Direction;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.runtime.registry.TwoWaySites;
import dev.millrace.spi.Target;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.twoway.CounterCheck;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What keeps a table from going both ways. */
final class TwoWayChecks {
    private TwoWayChecks() {}

    /** {@code schema} is the table as it is captured, and {@code target} is null if the plan names none. */
    static List<CheckReport.Finding> of(
            MirrorDraft draft, @Nullable Target target, ArticlePlanner.Planned table, TableSchema schema) {
        Optional<Problem> unfit =
                TwoWaySites.unfit(draft.subscription().address(), List.of()).or(() -> unfit(table));
        if (unfit.isPresent()) {
            return List.of(CheckReport.Finding.of(schema.name(), "", unfit.get(), true));
        } else if (table.article().direction() != Direction.BOTH
                || schema.columns().stream().noneMatch(Column::autoIncrement)) {
            return List.of();
        }
        TableSchema sent = RowMapping.of(
                        schema,
                        draft.bound(table.article()),
                        draft.plan().rules(),
                        target != null && target.keepsBytes(),
                        List.of())
                .target();
        List<TwoWayTarget.Counter> atBranch = target == null || isAbsent(target, sent)
                ? TwoWayTarget.Counter.unboundedOf(sent)
                : TwoWayTarget.of(target).counters(sent);
        List<CheckReport.Finding> findings = new ArrayList<>();
        for (TwoWayTarget.Counter hub : draft.source().counters(schema)) {
            String column = table.article().columns().renamed().getOrDefault(hub.column(), hub.column());
            if (atBranch.stream().anyMatch(own -> own.column().equalsIgnoreCase(column) && own.collidesWith(hub))) {
                // It is a question, which can be answered only once the branch has its tables.
                Problem problem = CounterCheck.collision(
                        List.of(schema.name() + "." + hub.column()),
                        PostgresTypes.describes(schema) && target != null && !target.keepsBytes());
                findings.add(CheckReport.Finding.of(schema.name(), hub.column(), problem, false));
            }
        }
        return findings;
    }

    /** Whatever the target is. */
    static Optional<Problem> unfit(ArticlePlanner.Planned table) {
        if (!table.article().direction().comesIn()) {
            return Optional.empty();
        }
        return TwoWaySites.unfit(table.article())
                .or(() -> Optional.ofNullable(table.survey().schema())
                        .flatMap(schema -> PostgresTypes.lacksOldRows(schema, "hub")));
    }

    private static boolean isAbsent(Target target, TableSchema table) {
        try {
            return target.inspect(table).presence() == Target.Presence.ABSENT;
        } catch (ProblemException e) {
            if (e.code() != Code.TARGET_UNFIT) {
                throw e;
            }
            // The check reports that by itself, and the table will have to be made anew or changed.
            return true;
        }
    }
}
