package dev.millrace.sync;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Notices a target table that someone has emptied, even if we have added rows since, by looking up a few keys that it
 * held. A table that has lost all of them, while the source has not, is marked to be verified.
 */
public final class TruncationProbe {
    private static final Duration INTERVAL = Duration.ofSeconds(30);
    private static final int KEYS_PER_TABLE = 8;

    private final Source source;
    private final InstantSource clock;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final TableDiffer differ;
    private final SentinelKeys sentinels;
    private final Set<TableRoute> probed = new HashSet<>();
    private final Set<TableRoute> empty = new HashSet<>();
    private Instant probedAt = Instant.EPOCH;

    public TruncationProbe(
            SourceContext sourceContext,
            TargetConnection connection,
            TableRoutes routes,
            TableDiffer differ,
            SentinelKeys sentinels) {
        source = sourceContext.source();
        clock = sourceContext.clock();
        this.connection = connection;
        this.routes = routes;
        this.differ = differ;
        this.sentinels = sentinels;
    }

    /** Probes each table that follows the queue: once on a new connection, and then at the interval. */
    public void step() {
        // A target that has rows of its own is captured, which shows a truncate.
        if (!connection.isReadable()
                || connection.readable().reportsEmptiedTables()
                || !differ.repairs().ownsRows()) {
            return;
        }
        Instant now = clock.instant();
        if (Duration.between(probedAt, now).abs().compareTo(INTERVAL) >= 0) {
            probedAt = now;
            probed.clear();
        }
        boolean loading = false;
        for (TableRoute route : routes.all()) {
            TableSyncState state = connection.states().get(route.name());
            if (state == null || state.phase() != SyncPhase.FOLLOW) {
                loading |= state != null && state.phase().needsPass();
                probed.remove(route);
            } else if (probed.add(route) || (route.isWritten() && empty.contains(route))) {
                route.setWritten(false);
                source.schema(route.article().table()).ifPresent(schema -> probe(route, schema, state));
            }
        }
        // Saving after each of thousands of tables would take quadratic time.
        if (!loading) {
            sentinels.save();
        }
    }

    private void probe(TableRoute route, TableSchema schema, TableSyncState state) {
        // A restructure may be queued behind the head that the target has reached.
        if (!state.definition().equals(route.definition(schema))) {
            probed.remove(route);
            return;
        }
        TableSchema table = route.mapping(schema).target();
        if (route.isKeyless()) {
            // No row of it can be looked up without reading all. The next update, delete or compare shows the loss.
            return;
        }
        String definition = state.definition() + state.epoch();
        List<Row> loaded = route.takeSample();
        if (!loaded.isEmpty()) {
            sentinels.set(route.name(), definition, loaded);
            return;
        }
        List<Row> keys = sentinels.of(route.name(), definition);
        int found = keys.isEmpty() ? 0 : connection.readable().find(table, keys).size();
        if (found == 0 && !keys.isEmpty() && areMissing(route, keys)) {
            connection.signal(route.name(), SyncEvent.DIFFERENCE_SUSPECTED);
            sentinels.set(route.name(), definition, List.of());
        } else if (found == 0 || found < keys.size()) {
            List<Row> chosen = spread(connection.readable().scan(table, "").rows());
            sentinels.set(route.name(), definition, chosen);
            if (chosen.isEmpty()) {
                empty.add(route);
            } else {
                empty.remove(route);
            }
        }
    }

    /** Whether the target should have any of these keys, and has none. */
    private boolean areMissing(TableRoute route, List<Row> keys) {
        List<Row> wanted = TableDiffer.mapped(route, differ.find(route, keys));
        long missing = differ.repairs().faults(route, differ.differences(wanted)).stream()
                .filter(RowDifference.Missing.class::isInstance)
                .count();
        return missing > 0 && missing == wanted.size();
    }

    static List<Row> spread(List<Row> page) {
        int count = Math.min(KEYS_PER_TABLE, page.size());
        return IntStream.range(0, count)
                .mapToObj(i -> page.get((int) ((long) i * page.size() / count)))
                .filter(row -> !RowKey.isBlank(row))
                .toList();
    }
}
