package dev.millrace.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.RowImages;
import dev.millrace.spi.Source;
import dev.millrace.sync.RowDifference;
import dev.millrace.twoway.inflight.ExpectedEcho;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import dev.millrace.twoway.inflight.UplinkPosition.Member;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Loads, compares and repairs the tables that go inward only. The branch is their source, and the hub also holds other
 * sites' rows. Nothing is written here: a row is marked as an edit of the branch's, which the {@link IdleRowReconciler} sends.
 */
final class InwardTables {
    /** How far the branch's rows of one epoch have been looked up at the hub. The cursor is null at the end. */
    private record Load(@Nullable String epoch, @Nullable String cursor) {}

    private final Branch branch;
    private final ApplyContext context;
    private final ConflictResolver resolver;
    private final Uplink up;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final SiteRelations relations;
    private final RelatedRows related;
    private final Directions directions;
    // A new connection starts over, and finds at the hub what an earlier one has sent.
    private final Map<String, Load> loads = new HashMap<>();

    InwardTables(Branch branch, ApplyContext context, ConflictResolver resolver, Uplink up, FamilyGuard.Factory parts) {
        this.branch = branch;
        this.context = context;
        this.resolver = resolver;
        this.up = up;
        inFlight = parts.inFlight();
        sites = parts.sites();
        relations = parts.relations();
        related = parts.related();
        directions = parts.directions();
    }

    /** Whether the hub may lack rows that the branch had before this table's changes were followed. */
    boolean isLoading(String table) {
        Member member = inFlight.uplinkPosition().members().get(table);
        return directions.isInward(table)
                && member != null
                && !member.verified()
                && !new Load(member.epoch(), null).equals(loads.get(table));
    }

    void forgetLoad(String table) {
        loads.remove(table);
    }

    /** Marks the rows that the hub lacks in one chunk of one table. Parents go first, so that few rows have to wait. */
    void loadChunk() {
        List<String> due = inFlight.uplinkPosition().members().keySet().stream()
                .filter(this::isLoading)
                .toList();
        if (!due.isEmpty()) {
            relations.childrenFirst(due).reversed().stream()
                    .filter(table -> !sites.isHeld(table))
                    .findFirst()
                    .ifPresent(this::loadChunk);
        }
    }

    /** Forgets what the hub's queue was to say of rows that have gone in, since nothing of it goes back. */
    void forgetHubEchoes() {
        List<Map.Entry<RowId, InFlightRow>> watched = inFlight.entries().entrySet().stream()
                .filter(row -> directions.isInward(row.getKey().table())
                        && !row.getValue().hub().isClear())
                .map(row -> Map.entry(row.getKey(), row.getValue()))
                .toList();
        watched.forEach(row -> inFlight.put(row.getKey(), row.getValue().watching(Side.SOURCE, ExpectedEcho.CLEAR)));
        inFlight.save();
    }

    /**
     * Those of one table's differences that are faults: the branch's rows that the hub lacks or has otherwise. They are
     * looked up at the hub itself, whose capture may not have seen our last write and shows nothing outside the filter.
     */
    List<RowDifference> faults(String table, List<RowDifference> differences) {
        boolean loading = isLoading(table);
        SiteRows atHub = related.at(
                Side.SOURCE,
                RowDifference.editsOf(differences).stream()
                        .map(RowEdit::before)
                        .filter(Objects::nonNull)
                        .toList());
        return differences.stream()
                .filter(each -> switch (each) {
                    case RowDifference.Missing _ -> false;
                    case RowDifference.Extra(Row own, boolean _) ->
                        atHub.at(RowId.of(own)) == null ? !loading : !RowImages.same(own, atHub.at(RowId.of(own)));
                    case RowDifference.Different(Row _, Row own) -> !RowImages.same(own, atHub.at(RowId.of(own)));
                    case RowDifference.Doubled _ -> true;
                })
                .toList();
    }

    /** Only a repair that someone asked for has the branch's rows sent again. It comes inside a transaction at the branch. */
    void repair(String table, List<RowDifference> differences) {
        if (!context.isRepairing(table)) {
            return;
        }
        boolean hasShare = !sites.formsOf(table).table().article().filter().isBlank();
        for (RowEdit edit : RowDifference.editsOf(differences)) {
            Row own = edit.before();
            Row atHub = edit.after();
            if (own == null || RowKey.isBlank(own) || inFlight.get(edit.rowId()) != null) {
                continue;
            }
            if (atHub == null) {
                send(own, null);
            } else if (hasShare) {
                resolver.overwrittenAtHub(own, atHub);
                send(own, atHub);
            } else {
                // With no filter the hub's row may be another branch's, so the article's rule decides.
                inFlight.put(edit.rowId(), inFlight.entryFor(edit).unknown());
            }
        }
    }

    private void loadChunk(String table) {
        String epoch = Objects.requireNonNull(
                        inFlight.uplinkPosition().members().get(table))
                .epoch();
        Load load = loads.get(table);
        String cursor = load != null && Objects.equals(load.epoch(), epoch) ? load.cursor() : "";
        Source.Chunk chunk = branch.source().read(table, Objects.requireNonNull(cursor));
        up.drainTo(chunk.lsn());
        List<Row> rows =
                chunk.rows().stream().map(sites.formsOf(table)::fromBranch).toList();
        SiteRows atHub = related.at(Side.SOURCE, rows);
        for (Row row : rows) {
            if (atHub.at(RowId.of(row)) == null && inFlight.get(RowId.of(row)) == null) {
                send(row, null);
            }
        }
        inFlight.save();
        loads.put(table, new Load(epoch, chunk.next()));
    }

    private void send(Row own, @Nullable Row atHub) {
        inFlight.put(RowId.of(own), new InFlightRow(own, atHub, true, ExpectedEcho.CLEAR, ExpectedEcho.DIRTY, false));
    }
}
