package dev.millrace.keepextra;

import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.ChangeSink;
import dev.millrace.apply.CommitParticipant;
import dev.millrace.apply.QueuedChange;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.row.Changes;
import dev.millrace.apply.table.SourceSchemas;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.SyncPhase;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Commit;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.keepextra.CopiedKeys.Stage;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.Source;
import dev.millrace.sync.RepairWriter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Guards the target's own rows against the changes that go through one connection, and notes the keys of those that we
 * write. It must come after every interceptor that rewrites changes.
 */
public final class OwnRows implements ChangeInterceptor, CommitParticipant {
    private static final String NOTE = TargetConnection.NOTE_PREFIX + "copied-keys";

    private final Source source;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final CopiedKeys copied;
    private final Set<TableRoute> reviewed = new HashSet<>();
    private final Map<String, Map.Entry<TableSchema, String>> ids = new HashMap<>();
    private boolean lost;
    private boolean forced;
    private @Nullable ChangeSink sink;

    public OwnRows(Source source, TargetConnection connection, TableRoutes routes, CopiedKeys copied) {
        this.source = source;
        this.connection = connection;
        this.routes = routes;
        this.copied = copied;
        String note = connection.note(NOTE);
        lost = !copied.open(note == null ? 0 : Long.parseLong(note));
    }

    public RepairWriter repairsThrough(RepairWriter writer) {
        return new OwnRowsRepairWriter(writer, connection, this);
    }

    /** Comes before any change or pass. A table that is new to us gets a pass that writes its rows beside the others. */
    public void review() {
        if (reviewed.size() == routes.all().size()) {
            return;
        }
        Map<TableRoute, TableSchema> met = new LinkedHashMap<>();
        for (TableRoute route : routes.all()) {
            if (!reviewed.contains(route) && connection.states().containsKey(route.name())) {
                source.schema(route.article().table()).ifPresent(schema -> met.put(route, route.wanted(schema)));
            }
        }
        met.keySet().forEach(this::requireFit);
        lost &= met.isEmpty();
        Map<TableRoute, TableSchema> unknown = new LinkedHashMap<>(met);
        unknown.values().removeIf(table -> copied.stage(idOf(table)) != Stage.UNKNOWN);
        if (!unknown.isEmpty()) {
            connection.write(transaction -> unknown.forEach((route, table) -> {
                TableSyncState state = connection.stateOf(route);
                boolean hasNoneOfOurs = state.phase() == SyncPhase.EMPTY
                        || state.phase() == SyncPhase.VERIFY
                        || state.phase() == SyncPhase.CHANGES_ONLY;
                copied.setStage(idOf(table), hasNoneOfOurs ? Stage.COMPLETE : Stage.NOTING);
                if (!(state.ours() && state.phase() == SyncPhase.EMPTY)) {
                    transaction.setState(route.name(), state.after(SyncEvent.OTHER_ROWS_ACCEPTED));
                }
            }));
        }
        reviewed.addAll(met.keySet());
    }

    private void requireFit(TableRoute route) {
        String table = route.article().nameInTarget();
        if (route.isKeyless()) {
            throw Code.NO_IDENTITY.exception(
                    "Table %s has no key, so its rows cannot be told from the target's own.".formatted(table),
                    "Give it a key or leave it out, or do not keep the target's own rows.");
        }
        SyncPhase phase = connection.stateOf(route).phase();
        if (lost
                && phase.extraRows() != SyncPhase.ExtraRows.DELETE
                && !phase.isLoad()
                && phase != SyncPhase.CHANGES_ONLY) {
            throw Code.STATE_DAMAGED.exception(
                    "The record of which rows Millrace copied is lost, or does not go back to where the target now stands.",
                    "Compare, and delete in the target those extra rows that came from the source. Then repair, which keeps all others as the target's own.");
        }
    }

    @Override
    public QueuedChange intercept(QueuedChange queued) {
        forced = queued.forced();
        return queued;
    }

    @Override
    public void beforeChange(long lsn, ChangeSink next) {
        sink = next;
    }

    @Override
    public List<Change> rewrite(TableRoute route, Change queued, Change mapped) {
        if (mapped instanceof Change.Truncate(TableSchema table)) {
            deleteCopied(table);
            return List.of();
        }
        TableSyncState state = connection.stateOf(route);
        boolean claimed = connection.interceptor().claims(mapped.table());
        if (!forced && state.phase() != SyncPhase.CHANGES_ONLY) {
            if (!claimed && state.phase().extraRows() != SyncPhase.ExtraRows.DELETE) {
                requireNoOwnRow(route, state, mapped);
            } else if (mapped instanceof Change.Delete && deletesOwnRow(state, mapped)) {
                // A conflict rule or a repair may overwrite such a row, but neither may delete it.
                return List.of();
            }
        }
        if (claimed) {
            // Whose row it will be is reported once any conflict is decided.
            return List.of(mapped);
        }
        List<Row> rows = Changes.rowsOf(mapped);
        if (mapped instanceof Change.Delete
                || (mapped instanceof Change.Update && keyOf(rows.getFirst()) != keyOf(rows.getLast()))) {
            noteGone(rows.getFirst());
        }
        if (!(mapped instanceof Change.Delete)) {
            noteCopied(rows.getLast());
        }
        return List.of(mapped);
    }

    /** A new key would have to be made for the target's own rows too, or they would have to go. */
    @Override
    public boolean allowsAlter(TableRoute route, TableSchema before, TableSchema after) {
        if (!idOf(before).equals(idOf(after)) || !keyTypes(before).equals(keyTypes(after))) {
            throw Code.TARGET_UNFIT.exception(
                    "The key of table %s has changed, and the target's own rows cannot follow that."
                            .formatted(after.name()),
                    "Undo it in the source. Or give the target's table the new key yourself, and make the subscription anew.");
        }
        return true;
    }

    @Override
    public void afterSync(TableRoute route) {
        String id = idOf(route.wanted(SourceSchemas.require(source, route)));
        if (copied.stage(id) != Stage.COMPLETE) {
            connection.write(_ -> copied.setStage(id, Stage.COMPLETE));
        }
    }

    @Override
    public Map<String, String> finishWrites(Commit to) {
        return copied.hasEdits() ? Map.of(NOTE, Long.toString(connection.serial() + 1)) : Map.of();
    }

    @Override
    public void prepare(long serial) {
        if (copied.hasEdits()) {
            copied.prepare(serial);
        }
    }

    @Override
    public void committed() {
        if (copied.hasEdits()) {
            copied.committed();
        }
    }

    @Override
    public void rolledBack() {
        copied.rolledBack();
    }

    /** Whether a row of the target may be one that we put there. */
    boolean mayBeCopied(Row row) {
        return lost || copied.contains(idOf(row.schema()), keyOf(row));
    }

    public void noteCopied(Row row) {
        copied.add(idOf(row.schema()), keyOf(row));
    }

    public void noteGone(Row row) {
        copied.remove(idOf(row.schema()), keyOf(row));
    }

    static ProblemException doubled(TableSchema table) {
        return Code.ROW_AMBIGUOUS.exception(
                "The target's table %s has two rows with a key that Millrace copied, and one of them may be its own."
                        .formatted(table.name()),
                "Compare to see them. Then delete one in the target, or give it another key.");
    }

    /** A strict insert finds the row that is in its way by itself. Any other change would overwrite or delete it. */
    private void requireNoOwnRow(TableRoute route, TableSyncState state, Change change) {
        boolean strictInsert = change instanceof Change.Insert
                && !state.mergesChanges()
                && !route.article().merging().insert();
        if (!strictInsert && meetsOwnRow(state, change)) {
            throw Code.KEY_EXISTS.exception(
                    "The target's table %s has a row of its own under this key."
                            .formatted(change.table().name()),
                    "Give that row another key and retry, skip the change, or overwrite the row.");
        }
    }

    private boolean deletesOwnRow(TableSyncState state, Change delete) {
        if (!meetsOwnRow(state, delete)) {
            return false;
        }
        // A change that is still to be sent may put the source's row there.
        Objects.requireNonNull(sink).send();
        return meetsOwnRow(state, delete);
    }

    /** An equal row counts as the source's. An image that lacks cells passes for equal only while a pass is noting keys. */
    private boolean meetsOwnRow(TableSyncState state, Change change) {
        List<Row> images = Changes.rowsOf(change);
        List<Row> unknown = images.stream()
                .filter(row -> !mayBeCopied(row) && !copied.isLeaving(idOf(row.schema()), keyOf(row)))
                .toList();
        if (unknown.isEmpty()) {
            return false;
        }
        boolean noting = state.phase().needsPass();
        return connection.readable().find(change.table(), unknown.subList(0, isOneKey(unknown) ? 1 : 2)).stream()
                .anyMatch(found ->
                        images.stream().noneMatch(image -> (noting || image.isWhole()) && matches(image, found)));
    }

    private void deleteCopied(TableSchema table) {
        String id = idOf(table);
        if (copied.stage(id) != Stage.COMPLETE) {
            throw Code.TARGET_REFUSED.exception(
                    "Table %s was emptied in the source before Millrace had noted which of the target's rows it copied."
                            .formatted(table.name()),
                    "Delete those rows in the target yourself, and skip this change.");
        }
        Objects.requireNonNull(sink).send();
        ReadableTarget target = connection.readable();
        for (String cursor = ""; cursor != null; ) {
            ReadableTarget.Page page = target.scan(table, cursor);
            List<Row> ours = page.rows().stream()
                    .filter(row -> copied.contains(id, keyOf(row)))
                    .toList();
            if (!ours.isEmpty()) {
                if (target.find(table, ours).size()
                        > ours.stream().map(RowKey::of).distinct().count()) {
                    throw doubled(table);
                }
                target.purge(ours);
            }
            cursor = page.next();
        }
        copied.empty(id);
    }

    /** Hashes hold for one key of one table. */
    private String idOf(TableSchema table) {
        Map.Entry<TableSchema, String> known = ids.get(table.name());
        if (known == null || !known.getKey().equals(table)) {
            String key = table.key().stream()
                    .map(position -> table.column(position).name())
                    .collect(Collectors.joining(","));
            known = Map.entry(table, (table.name() + "|" + key).toLowerCase(Locale.ROOT));
            ids.put(table.name(), known);
        }
        return known.getValue();
    }

    private static List<ColumnType> keyTypes(TableSchema table) {
        return table.key().stream()
                .map(position -> table.column(position).type())
                .toList();
    }

    private static boolean isOneKey(List<Row> rows) {
        return keyOf(rows.getFirst()) == keyOf(rows.getLast());
    }

    private static boolean matches(Row image, Row found) {
        return IntStream.range(0, image.schema().columns().size())
                .allMatch(i -> image.isUnchanged(i) || Values.same(image, i, found, i));
    }

    private static long keyOf(Row row) {
        return RowKey.of(row).hash64();
    }
}
