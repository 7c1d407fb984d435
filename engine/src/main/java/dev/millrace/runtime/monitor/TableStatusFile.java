package dev.millrace.runtime.monitor;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Each subscription's tables as the last engine left them, for readers that find none running. They are many, so they
 * are kept apart from the status, which is written far more often.
 */
public final class TableStatusFile {
    private static final Set<TableStatus.State> LASTING = Set.of(TableStatus.State.HELD, TableStatus.State.SET_ASIDE);

    private record Stored(Map<String, List<TableStatus>> subscriptions) {}

    private final StateFile<Stored> file;
    private Map<String, List<TableStatus>> written = Map.of();

    public TableStatusFile(Disk disk, Path state) {
        file = new StateFile<>(disk, state.resolve("table-status.json"), Stored.class);
    }

    /** Writes only if something has changed that outlasts the engine. */
    public synchronized void write(Map<String, List<TableStatus>> tables) {
        Map<String, List<TableStatus>> lasting = new HashMap<>();
        tables.forEach((name, all) ->
                lasting.put(name, all.stream().map(TableStatusFile::unheard).toList()));
        if (!lasting.equals(written)) {
            file.write(new Stored(lasting));
            written = lasting;
        }
    }

    /** By subscription, one for each of its articles. Nothing is claimed for a subscription that has never run. */
    public Map<String, List<TableStatus>> read(Definitions definitions, List<SubscriptionStatus> statuses) {
        Map<String, List<TableStatus>> stored = stored();
        Map<String, List<TableStatus>> tables = new HashMap<>();
        for (SubscriptionStatus status : statuses) {
            Map<String, TableStatus> known = new HashMap<>();
            if (status.contactAt() != null) {
                stored.getOrDefault(status.name(), List.of()).forEach(table -> known.put(table.table(), table));
            }
            definitions
                    .subscription(status.name())
                    .ifPresent(subscription -> tables.put(
                            status.name(),
                            definitions.articlesOf(subscription.publication()).stream()
                                    .filter(Article::enabled)
                                    .map(article -> known.getOrDefault(article.nameInTarget(), unknown(article)))
                                    .toList()));
        }
        return tables;
    }

    private Map<String, List<TableStatus>> stored() {
        try {
            return file.read().map(Stored::subscriptions).orElse(Map.of());
        } catch (ProblemException e) {
            if (e.code() != Code.STATE_DAMAGED) {
                throw e;
            }
            return Map.of();
        }
    }

    private static TableStatus unheard(TableStatus table) {
        boolean lasts = LASTING.contains(table.state());
        return new TableStatus(
                table.table(),
                table.sourceTable(),
                lasts ? table.state() : TableStatus.State.UNKNOWN,
                table.rows(),
                0,
                0,
                0,
                table.skipped(),
                table.lastCompare(),
                lasts ? table.problem() : null);
    }

    private static TableStatus unknown(Article article) {
        return new TableStatus(
                article.nameInTarget(), article.table(), TableStatus.State.UNKNOWN, null, 0, 0, 0, 0, null, null);
    }
}
