package dev.millrace.flashback.span;

import dev.millrace.api.ChangeView;
import dev.millrace.api.Flashback;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Past;
import dev.millrace.queue.CommitCounts;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Counts what a span changed, and keeps the first few changes of each table. */
public final class SpanEffects implements HistoryCursor.Listener {
    private static final class Effect {
        final CommitCounts.Counts counts = new CommitCounts.Counts();
        final Map<String, Long> updatesByColumn = new LinkedHashMap<>();
    }

    private final SpanBounds bounds;
    private final Set<Flashback.Kind> kinds;
    private final int most;
    private final Map<String, Effect> tables = new LinkedHashMap<>();
    private final List<ChangeView> uncommitted = new ArrayList<>();
    private final List<Flashback.Version> changes = new ArrayList<>();

    private SpanEffects(SpanBounds bounds, Set<Flashback.Kind> kinds, int most) {
        this.bounds = bounds;
        this.kinds = kinds;
        this.most = most;
    }

    public static Flashback.Effects of(Past past, Flashback.Span span, int most, BooleanSupplier cancelled) {
        List<String> chosen = past.tables(span.tables());
        SpanBounds bounds = SpanBounds.of(past, span);
        SpanEffects effects = new SpanEffects(bounds, span.kinds(), most);
        new HistoryCursor(past.context().queue(), bounds.start().lsn(), chosen, effects, cancelled)
                .readTo(bounds.to().lsn());
        return new Flashback.Effects(
                bounds.after(),
                bounds.to(),
                effects.tables.entrySet().stream()
                        .sorted(Comparator.comparingLong(
                                table -> -table.getValue().counts.total()))
                        .map(table -> describe(table.getKey(), table.getValue()))
                        .toList(),
                List.copyOf(effects.changes));
    }

    @Override
    public void changed(long lsn, Change change) {
        if (!bounds.contains(lsn) || !SpanBounds.isOf(kinds, change)) {
            return;
        }
        Effect effect = tables.computeIfAbsent(change.table().name(), _ -> new Effect());
        effect.counts.count(change);
        if (effect.counts.total() <= most) {
            uncommitted.add(ChangeView.of(lsn, change));
        }
        if (change instanceof Change.Update(Row before, Row after)) {
            for (int column = 0; column < after.schema().columns().size(); column++) {
                if (!after.isUnchanged(column)
                        && !before.isUnchanged(column)
                        && !before.sameCell(column, after, column)) {
                    effect.updatesByColumn.merge(after.schema().column(column).name(), 1L, Long::sum);
                }
            }
        }
    }

    @Override
    public void committed(Commit commit) {
        uncommitted.forEach(change -> changes.add(new Flashback.Version(commit.time(), change)));
        uncommitted.clear();
    }

    private static Flashback.TableEffect describe(String table, Effect effect) {
        CommitCounts.Counts counts = effect.counts;
        return new Flashback.TableEffect(
                table,
                counts.inserts,
                counts.updates,
                counts.deletes,
                counts.others,
                effect.updatesByColumn.entrySet().stream()
                        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                        .map(Map.Entry::getKey)
                        .toList());
    }
}
