package dev.millrace.runtime.subscription;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Progress;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableStatus;
import dev.millrace.apply.ApplyProgress;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.json.Json;
import dev.millrace.state.StateFile;
import dev.millrace.sync.CompareReports;
import dev.millrace.sync.TableChoice;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is known of each of a subscription's tables: its phase, and its last load and compare, which outlast a restart.
 * The subscription's thread writes, and any thread may read without waiting.
 */
final class TableFacts {
    private static final Logger LOG = LoggerFactory.getLogger(TableFacts.class);

    private static final String KEEPS_EXTRA = "+";

    /** @param definition a digest of the article and the target for which it holds */
    private record Entry(String definition, long rows, TableStatus.@Nullable Compared compared) {}

    private record Stored(Map<String, Entry> tables) {}

    private record Digests(SubscribedArticles of, Map<String, String> byTable) {}

    private final StateFile<Stored> file;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Map<String, SyncPhase> phases = new ConcurrentHashMap<>();
    private volatile @Nullable Digests digests;
    private boolean stored = true;
    private boolean unsaved;

    TableFacts(Disk disk, Path folder) {
        file = new StateFile<>(disk, folder.resolve("tables.json"), Stored.class);
        try {
            file.read().ifPresentOrElse(found -> entries.putAll(found.tables()), () -> stored = false);
        } catch (ProblemException unreadable) {
            LOG.warn("{}", unreadable.problem());
        }
    }

    /** Follows a connection's tables. A compare says nothing of a table that has been written afresh since. */
    void watch(TargetConnection connection) {
        phases.keySet().retainAll(connection.states().keySet());
        if (connection.isNew()) {
            unsaved |= entries.values().removeIf(entry -> !differs(entry));
        }
        connection.watchStates(states -> {
            boolean outdated = false;
            for (Map.Entry<String, TableSyncState> each : states.entrySet()) {
                SyncPhase phase = each.getValue().phase();
                boolean verified = phases.put(each.getKey(), phase) == SyncPhase.VERIFY && phase == SyncPhase.FOLLOW;
                Entry entry = entries.get(each.getKey());
                // Only a repair, a reload or a pass that found none ends known differences.
                if (entry != null
                        && entry.compared() != null
                        && (differs(entry) ? verified || rewrites(phase) : phase.needsPass())) {
                    entries.put(each.getKey(), new Entry(entry.definition(), entry.rows(), null));
                    outdated = true;
                }
            }
            if (outdated) {
                unsaved = true;
                save();
            }
        });
    }

    void noteLoaded(SubscribedArticles subscribed, Map<String, Long> rows) {
        rows.forEach((table, count) -> put(subscribed, table, count, null));
    }

    void noteCompared(SubscribedArticles subscribed, CompareReport report) {
        for (CompareReport.TableCounts table : report.tables()) {
            boolean tells = !report.resent() && !(report.repaired() && table.differenceCount() > 0);
            put(
                    subscribed,
                    table.table(),
                    table.rows(),
                    tells
                            ? new TableStatus.Compared(report.time(), table.missing(), table.extra(), table.different())
                            : null);
        }
        save();
    }

    /** Takes over the last compare of release 0.1.0, which kept only the report. */
    void seed(SubscribedArticles subscribed, Supplier<Optional<CompareReport>> lastReport, boolean verified) {
        try {
            (stored ? Optional.<CompareReport>empty() : lastReport.get())
                    .filter(report -> verified || (!report.repaired() && report.differenceCount() > 0))
                    .ifPresent(report -> noteCompared(
                            subscribed, CompareReports.merged(Optional.empty(), report, subscribed.articles())));
        } catch (ProblemException unreadable) {
            LOG.warn("{}", unreadable.problem());
        }
    }

    /** The DBA has accepted these tables as they are, differences included. */
    void forgetCompares(TableChoice tables) {
        entries.replaceAll(
                (name, entry) -> tables.includes(name) ? new Entry(entry.definition(), entry.rows(), null) : entry);
        unsaved = true;
        save();
    }

    /** Null until the target has been asked. */
    @Nullable
    SyncPhase phase(String table) {
        return phases.get(table);
    }

    /** What is lost with this file is found again by the next compare. */
    void save() {
        try {
            if (unsaved) {
                file.write(new Stored(Map.copyOf(entries)));
                unsaved = false;
            }
        } catch (ProblemException failure) {
            LOG.warn("{}", failure.problem());
        }
    }

    List<TableStatus> statuses(SubscribedArticles subscribed, ApplyProgress progress, Map<String, Long> skipped) {
        Map<String, String> definitions = digests(subscribed);
        Progress now = progress.progress();
        List<TableStatus> statuses = new ArrayList<>();
        for (Article article : subscribed.articles()) {
            String name = TableRoute.nameOf(article);
            String table = article.nameInTarget();
            Entry entry = entries.get(name);
            entry = entry != null && holdsFor(entry, definitions.getOrDefault(name, "")) ? entry : null;
            TableStatus.State state = stateOf(phases.get(name));
            Progress pass = progress.pass(table);
            long total = pass == null ? 0 : pass.total();
            long done = pass == null || state == TableStatus.State.FOLLOWING ? total : pass.done();
            if (now != null
                    && now.work() == Progress.Work.COMPARE
                    && now.table().equals(table)) {
                state = TableStatus.State.COMPARING;
            }
            statuses.add(new TableStatus(
                    table,
                    article.table(),
                    state,
                    entry == null ? null : entry.rows(),
                    progress.changes(table),
                    done,
                    total,
                    skipped.getOrDefault(article.table(), 0L),
                    entry == null ? null : entry.compared(),
                    null));
        }
        return statuses;
    }

    private void put(SubscribedArticles subscribed, String table, long rows, TableStatus.@Nullable Compared compared) {
        String name = table.toLowerCase(Locale.ROOT);
        entries.put(name, new Entry(digests(subscribed).getOrDefault(name, ""), rows, compared));
        unsaved = true;
    }

    private Map<String, String> digests(SubscribedArticles subscribed) {
        Digests known = digests;
        if (known == null || !known.of().equals(subscribed)) {
            Map<String, String> byTable = new HashMap<>();
            Subscription subscription = subscribed.subscription();
            for (Article article : subscribed.articles()) {
                List<Object> deciding = List.of(
                        subscription.target(),
                        subscription.rules(),
                        article.table(),
                        article.identity(),
                        article.filter(),
                        article.filterValues(),
                        article.columns());
                byTable.put(
                        TableRoute.nameOf(article),
                        TableSyncState.digest(new String(Json.write(deciding), StandardCharsets.UTF_8))
                                + (subscription.keepExtra() ? KEEPS_EXTRA : ""));
            }
            known = new Digests(subscribed, byTable);
            digests = known;
        }
        return known.byTable();
    }

    /** An edit ends a proof, but removes no known difference, unless it changes which rows count. A new address may name the same target. */
    private static boolean holdsFor(Entry entry, String definition) {
        return differs(entry)
                ? entry.definition().endsWith(KEEPS_EXTRA) == definition.endsWith(KEEPS_EXTRA)
                : entry.definition().equals(definition);
    }

    private static boolean differs(Entry entry) {
        return entry.compared() != null && entry.compared().differenceCount() > 0;
    }

    private static boolean rewrites(SyncPhase phase) {
        return phase.isLoad() || phase.extraRows() == SyncPhase.ExtraRows.DELETE;
    }

    private static TableStatus.State stateOf(@Nullable SyncPhase phase) {
        return switch (phase) {
            case null -> TableStatus.State.UNKNOWN;
            case FOLLOW -> TableStatus.State.FOLLOWING;
            case CHANGES_ONLY -> TableStatus.State.CHANGES_ONLY;
            case EMPTY, LOAD, REFRESH, CATCH_UP -> TableStatus.State.LOADING;
            case REPAIR, RESCUE -> TableStatus.State.REPAIRING;
            case VERIFY -> TableStatus.State.COMPARING;
        };
    }
}
