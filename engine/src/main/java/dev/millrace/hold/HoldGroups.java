package dev.millrace.hold;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.apply.table.TargetSchemas;
import dev.millrace.change.Change;
import dev.millrace.change.TableSchema;
import dev.millrace.hold.HeldTable.Stage;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the tables that must wait together, and what each is like in the target when its hold begins. */
final class HoldGroups {
    private final Source source;
    private final ChangeQueue queue;
    private final TargetConnection connection;
    private final TargetTables target;
    private final TargetSchemas targetSchemas;
    private final TableHolds holds;

    HoldGroups(
            SourceContext context,
            TargetConnection connection,
            TargetTables target,
            TargetSchemas targetSchemas,
            TableHolds holds) {
        source = context.source();
        queue = context.queue();
        this.connection = connection;
        this.target = target;
        this.targetSchemas = targetSchemas;
        this.holds = holds;
    }

    /** These tables, and all that foreign keys tie to them, as one group. */
    Map<String, HeldTable> groupOf(List<TableRoute> first, NavigableMap<Long, Change.Alter> queued) {
        String group = first.getFirst().name();
        Map<String, HeldTable> tables = new LinkedHashMap<>();
        Deque<TableRoute> next = new ArrayDeque<>(first);
        while (!next.isEmpty()) {
            TableRoute route = next.removeFirst();
            if (tables.containsKey(route.name())) {
                continue;
            }
            HeldTable known = holds.get(route.name());
            HeldTable table = known != null && known.waits()
                    ? known.in(group)
                    : asItStands(route, group, queued).since(known == null ? Long.MAX_VALUE : known.afterLsn());
            tables.put(route.name(), table);
            Stream<String> related = table.before() == null || !connection.isReadable()
                    ? Stream.empty()
                    : connection.readable().relations(table.before()).stream()
                            .flatMap(relation -> Stream.of(relation.parent(), relation.child()));
            Stream<String> formerGroup = holds.all().stream()
                    .filter(other -> known != null
                            && known.waits()
                            && other.waits()
                            && other.group().equals(known.group()))
                    .map(HeldTable::name);
            Stream.concat(related, formerGroup)
                    .flatMap(name -> target.find(name).stream())
                    .forEach(next::add);
        }
        return tables;
    }

    private HeldTable asItStands(TableRoute route, String group, NavigableMap<Long, Change.Alter> queued) {
        TableSchema atPosition = queued.values().stream()
                .filter(alter -> TargetTables.isFor(route, alter))
                .findFirst()
                .map(Change.Alter::before)
                .or(() -> source.schema(route.article().table()))
                .orElse(null);
        TableSchema before = !connection.states().containsKey(route.name())
                ? null
                : atPosition == null || route.hasOutgrown(atPosition)
                        ? targetSchemas.read().get(route.name())
                        : route.wanted(atPosition);
        List<String> lacking = before == null ? List.of() : target.fitOf(before).missingColumns();
        return new HeldTable(
                route.name(),
                group,
                Stage.TIED,
                connection.position().lsn(),
                before == null ? null : SchemaDifference.without(before, lacking),
                lacking,
                null);
    }

    NavigableMap<Long, Change.Alter> queuedAlters() {
        NavigableMap<Long, Change.Alter> alters = new TreeMap<>();
        QueueCursor cursor = queue.cursorAfter(connection.position().lsn());
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entry instanceof QueueEntry.Changed(long lsn, Change.Alter alter, int _)) {
                alters.put(lsn, alter);
            }
        }
        return alters;
    }

    Optional<String> followsChangesOnly(Set<String> names) {
        return names.stream()
                .filter(name -> {
                    TableSyncState state = connection.states().get(name);
                    return state != null && state.phase() == SyncPhase.CHANGES_ONLY;
                })
                .findFirst();
    }
}
