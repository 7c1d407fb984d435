package dev.millrace.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.spi.Source;
import dev.millrace.twoway.inflight.EchoFilter;
import dev.millrace.twoway.inflight.ExpectedEcho;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rechecks rows for which no further change will be queued, and sends what differs. Such a row is the hub's answer to a
 * conflict, a write of ours that was undone before a sweep saw it, or an edit that had to wait. It reads a side's rows
 * as captured, takes that side's queue exactly that far, and compares them with the agreed rows.
 */
public final class IdleRowReconciler {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Branch branch;
    private final ApplyContext context;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final Uplink up;
    private final Downlink down;
    private final SiteRelations relations;
    private final FamilyResolver families;
    private final InwardTables inward;
    private Instant dueAt = Instant.MIN;

    IdleRowReconciler(
            Branch branch,
            ApplyContext context,
            InFlightRows inFlight,
            SiteAccess sites,
            Uplink up,
            Downlink down,
            SiteRelations relations,
            FamilyResolver families,
            InwardTables inward) {
        this.inward = inward;
        this.branch = branch;
        this.context = context;
        this.inFlight = inFlight;
        this.sites = sites;
        this.up = up;
        this.down = down;
        this.relations = relations;
        this.families = families;
    }

    /** Echoes mostly come by themselves, so they are looked for only now and then. */
    void settleIfDue() {
        Instant now = branch.hub().clock().instant();
        families.resolve();
        if (inFlight.entries().isEmpty()) {
            branch.showOrphans(null);
            dueAt = now.plus(INTERVAL);
        } else if (inFlight.takeNewlyDirty() || !now.isBefore(dueAt)) {
            settleBranch();
            inward.forgetHubEchoes();
            settleHub();
            dueAt = branch.hub().clock().instant().plus(INTERVAL);
        }
    }

    /** Children go first, as deletes must. Those that lack their parents are tried again while that gets some in. */
    private void settleBranch() {
        Map<String, Integer> orphans = new TreeMap<>();
        long moves = branch.moves();
        int waiting = Integer.MAX_VALUE;
        int before;
        do {
            before = waiting;
            orphans.clear();
            relations
                    .childrenFirst(unsettled(Side.TARGET))
                    .forEach(table -> orphans.put(table, settle(Side.TARGET, table, _ -> true)));
            orphans.values().removeIf(count -> count == 0);
            waiting = orphans.values().stream().mapToInt(Integer::intValue).sum();
        } while (waiting > 0 && waiting < before && moves != branch.moves());
        branch.showOrphans(
                waiting == 0
                        ? null
                        : Code.PARENT_MISSING.problem(
                                "%,d row(s) of %s refer to rows that the hub lacks, and wait for those."
                                        .formatted(waiting, String.join(", ", orphans.keySet())),
                                "Add the missing rows at either site, or change or delete these."));
    }

    private Set<String> unsettled(Side side) {
        Set<String> tables = new TreeSet<>();
        inFlight.entries().forEach((rowId, entry) -> {
            if (!entry.watch(side).isClear()) {
                tables.add(rowId.table());
            }
        });
        tables.removeIf(sites::isHeld);
        return tables;
    }

    /** A table that a foreign key holds back may go in once the others have. */
    private void settleHub() {
        Set<String> tables = unsettled(Side.SOURCE);
        if (!tables.isEmpty()) {
            // A sweep of the hub that is under way may have read a row from before our write.
            branch.hub().source().mark();
        }
        while (!tables.isEmpty()) {
            long waiting = tables.size() + unsettledAtHub();
            ProblemException refusal = null;
            for (String table : List.copyOf(tables)) {
                ProblemException ofAll = refusalOf(table, _ -> true);
                if (ofAll == null) {
                    tables.remove(table);
                } else {
                    refusal = ofAll;
                    // Its deletes may be waiting for a table whose inserts wait for its own.
                    refusalOf(table, edit -> edit.after() == null);
                    refusalOf(table, edit -> edit.after() != null);
                }
            }
            if (refusal != null && tables.size() + unsettledAtHub() >= waiting) {
                throw refusal;
            }
        }
    }

    private long unsettledAtHub() {
        return inFlight.entries().values().stream()
                .filter(entry -> !entry.hub().isClear())
                .count();
    }

    /** Sends some of the hub's edits. Null if the branch took them. */
    private @Nullable ProblemException refusalOf(String table, Predicate<RowEdit> wanted) {
        try {
            settle(Side.SOURCE, table, wanted);
            return null;
        } catch (ProblemException failure) {
            if (failure.code() != Code.TARGET_REFUSED) {
                throw failure;
            }
            return failure;
        }
    }

    /** Returns how many rows wait for their parents. */
    private int settle(Side side, String table, Predicate<RowEdit> wanted) {
        List<Row> keys = inFlight.entries().entrySet().stream()
                .filter(each -> each.getKey().table().equals(table)
                        && !each.getValue().watch(side).isClear())
                .map(each -> each.getValue().key())
                .toList();
        SiteRows captured = side == Side.SOURCE ? capturedAtHub(table, keys) : capturedAtBranch(table, keys);
        if (captured == null) {
            return 0;
        }
        EchoFilter echoFilter = new EchoFilter(inFlight, side, sites.present(side, keys));
        List<RowEdit> own = new ArrayList<>();
        for (Row key : keys) {
            RowId rowId = RowId.of(key);
            InFlightRow entry = inFlight.get(rowId);
            if (entry != null && !entry.watch(side).isClear() && echoFilter.isOwn(entry, rowId, captured.at(rowId))) {
                own.add(RowEdit.of(key, entry.agreed(), captured.at(rowId)));
            }
        }
        own.removeIf(wanted.negate());
        // Deletes and updates free the unique values that inserts may need.
        own.sort(Comparator.comparing((RowEdit edit) -> edit.after() != null)
                .thenComparing(edit -> edit.before() == null));
        int orphans = 0;
        if (!own.isEmpty() && side == Side.SOURCE) {
            context.write(() -> down.offer(own));
        } else if (!own.isEmpty()) {
            orphans = up.offer(own);
        }
        for (Row key : keys) {
            RowId rowId = RowId.of(key);
            InFlightRow entry = inFlight.get(rowId);
            if (entry != null && entry.agreesWith(captured.at(rowId))) {
                inFlight.put(rowId, entry.watching(side, ExpectedEcho.CLEAR));
            }
        }
        inFlight.save();
        return orphans;
    }

    /** Null if the table has been restructured just now. */
    private @Nullable SiteRows capturedAtHub(String table, List<Row> keys) {
        SiteRowConverter converter = sites.formsOf(table);
        Source.Chunk chunk =
                branch.hub().source().find(converter.table().article().table(), SiteAccess.hubKeys(converter, keys));
        context.drainTo(chunk.lsn());
        sites.forgetForms();
        SiteRowConverter now = sites.formsOf(table);
        return chunk.schema().columns().equals(now.table().source().columns())
                ? SiteRows.of(chunk.rows().stream()
                        .map(now.mapping()::map)
                        .filter(Objects::nonNull)
                        .toList())
                : null;
    }

    private SiteRows capturedAtBranch(String table, List<Row> keys) {
        Source.Chunk chunk = branch.source().find(table, keys);
        up.drainTo(chunk.lsn());
        return SiteRows.of(
                chunk.rows().stream().map(sites.formsOf(table)::fromBranch).toList());
    }
}
