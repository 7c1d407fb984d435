package dev.millrace.flashback;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.ProblemException;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.inventory.TableDetails;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the indexes and defaults that a folder's tables declare, since a rewind into a database may need them when
 * the files are lost. Thread-safe.
 */
public final class KeptDeclarations {
    private static final Duration REFRESH_INTERVAL = Duration.ofDays(1);
    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(10);

    private record Stored(Instant time, List<TableDetails> tables) {}

    private final SourceContext context;
    private final StateFile<Stored> file;
    private @Nullable Stored stored;
    private Set<String> names = Set.of();
    private Instant retryAt = Instant.MIN;

    KeptDeclarations(SourceContext context, Path path) {
        this.context = context;
        file = new StateFile<>(context.disk(), path, Stored.class);
    }

    /** Reads the source once a day, and when a table is new. A server is not asked, since no rewind can do without it. */
    public synchronized void refresh(List<String> captured) {
        Instant now = context.clock().instant();
        if (captured.isEmpty() || now.isBefore(retryAt) || context.source().burdensItsServer()) {
            return;
        }
        Instant dueAt = stored().time().plus(REFRESH_INTERVAL);
        if ((now.isAfter(dueAt) || !names.containsAll(captured)) && !isAway(captured)) {
            retryAt = now.plus(RETRY_INTERVAL);
            Map<String, TableDetails> tables =
                    byName(over(context.source().declaredSchema().tables()));
            Stored next = new Stored(
                    now,
                    captured.stream()
                            .map(table -> tables.getOrDefault(table, new TableDetails(table, "", List.of(), List.of())))
                            .toList());
            file.write(next);
            keep(next);
            retryAt = Instant.MIN;
        }
    }

    /** Today's declarations, and the kept ones of each table that shows no index today, as a damaged one does not. */
    public synchronized List<TableDetails> over(List<TableDetails> today) {
        Map<String, TableDetails> tables = byName(today);
        for (TableDetails kept : stored().tables()) {
            tables.merge(
                    kept.table(),
                    kept,
                    (now, old) -> now.indexes().isEmpty() && !old.indexes().isEmpty() ? old : now);
        }
        return List.copyOf(tables.values());
    }

    /** Asking a share that is down would only hold up whoever closes the engine. */
    private boolean isAway(List<String> captured) {
        List<SourceHealth.Trouble> troubles = context.source().health().troubles();
        return troubles.size() >= captured.size()
                || troubles.stream().anyMatch(trouble -> trouble.table().isEmpty());
    }

    private Stored stored() {
        Stored none = new Stored(Instant.EPOCH, List.of());
        try {
            return stored == null ? keep(file.read().orElse(none)) : stored;
        } catch (ProblemException damaged) {
            return keep(none);
        }
    }

    private Stored keep(Stored next) {
        stored = next;
        names = byName(next.tables()).keySet();
        return next;
    }

    private static Map<String, TableDetails> byName(List<TableDetails> tables) {
        Map<String, TableDetails> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        tables.forEach(table -> found.put(table.table(), table));
        return found;
    }
}
