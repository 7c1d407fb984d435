package dev.millrace.twoway;

import dev.millrace.api.Article;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictHandler;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.OneWayConflictHandler;
import dev.millrace.conflict.PendingCommit;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import dev.millrace.twoway.inflight.ExpectedEcho;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * One connection of a two-way subscription. Both directions take turns on its thread, so that only one commit can be in
 * doubt, and each knows exactly what the other has written.
 */
final class TwoWaySession implements ConflictHandler {
    private final Branch branch;
    private final ApplyContext context;
    private final ConflictResolver resolver;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final BranchTables branchTables;
    private final UnsentEdits unsent;
    private final SiteRelations relations;
    private final Directions directions;
    private final UncapturedTables uncaptured;
    private final InwardTables inward;
    private final Uplink up;
    private final Downlink down;
    private final IdleRowReconciler reconciler;
    private boolean checkedForRestore;

    TwoWaySession(Branch branch, ApplyContext context, ConflictResolver resolver, List<Article> articles) {
        this.branch = branch;
        this.context = context;
        this.resolver = resolver;
        inFlight = new InFlightRows(branch.hub().disk(), branch.folder());
        sites = new SiteAccess(context, branch);
        directions = new Directions(articles);
        unsent = new UnsentEdits(branch, inFlight, sites);
        relations = new SiteRelations(branch, context, inFlight, sites);
        FamilyGuard.Factory guards =
                new FamilyGuard.Factory(inFlight, sites, relations, new RelatedRows(sites), unsent, directions);
        up = new Uplink(branch, resolver, guards);
        down = new Downlink(branch, context, resolver, guards);
        uncaptured = new UncapturedTables(context, resolver);
        inward = new InwardTables(branch, context, resolver, up, guards);
        branchTables = new BranchTables(branch, context, inFlight, sites, directions, inward);
        FamilyResolver families = new FamilyResolver(branch.hub().clock(), context, resolver, guards);
        reconciler = new IdleRowReconciler(branch, context, inFlight, sites, up, down, relations, families, inward);
    }

    @Override
    public RepairWriter repairsThrough(RepairWriter writer) {
        return new TwoWayRepairWriter(writer, this);
    }

    @Override
    public boolean claims(TableSchema table) {
        return !directions.isKeyless(RowId.tableOf(table));
    }

    @Override
    public void write(List<Claimed> changes) {
        sites.forgetForms();
        List<Claimed> outgoing = changes.stream()
                .filter(each -> !directions.isInward(RowId.tableOf(each.change().table())))
                .toList();
        if (!outgoing.isEmpty()) {
            writeLeftOut();
        }
        int start = 0;
        for (int end = 1; end <= outgoing.size(); end++) {
            boolean member = isMember(outgoing.get(start).change().table());
            if (end == outgoing.size()
                    || member != isMember(outgoing.get(end).change().table())) {
                if (member) {
                    down.deliver(outgoing.subList(start, end));
                } else {
                    uncaptured.deliver(outgoing.subList(start, end));
                }
                start = end;
            }
        }
    }

    /** The cause may be an edit of the branch's that the hub has yet to judge, or has refused and has yet to undo. */
    @Override
    public boolean putsOff(long firstLsn, long lastLsn) {
        branch.capture(false);
        return (up.isBehind() || !inFlight.entries().isEmpty()) && down.postpone(firstLsn, lastLsn);
    }

    /** Of the differences that a compare found, the rows that differ only because an edit is on its way. */
    Set<RowId> underWay(List<RowEdit> differences) {
        if (!isMember(differences.getFirst().key().schema())
                || inFlight.uplinkPosition().restored()) {
            return Set.of();
        }
        sites.forgetForms();
        branchTables.publish();
        Set<RowId> underWay = unsent.among(differences);
        // A repair lets the hub's changes pass by, so the queue may never say what became of these rows.
        for (RowEdit difference : differences) {
            InFlightRow entry = inFlight.get(difference.rowId());
            if (entry != null) {
                inFlight.put(
                        difference.rowId(),
                        entry.widenedTo(difference.before()).watching(Side.SOURCE, ExpectedEcho.DIRTY));
            }
        }
        inFlight.save();
        return underWay;
    }

    /** The differences of one table that count, whether or not an edit of them is on its way. */
    List<RowDifference> faults(List<RowDifference> differences) {
        String table = differences.getFirst().edits().getFirst().rowId().table();
        if (!directions.isInward(table)) {
            return differences;
        }
        if (!inFlight.isLoaded()) {
            begin();
        }
        sites.forgetForms();
        return inward.faults(table, differences);
    }

    boolean isInward(String table) {
        return directions.isInward(table);
    }

    /** Whether a pass only brings a copy of the hub's table in line with a new article or schema, as in one way. */
    boolean refreshesCopy(String table) {
        return directions.isOutward(table) && context.isRefreshing(table);
    }

    /** Writes the hub's rows at the branch, or for an inward table the reverse, and puts those that it overwrites on record. */
    void repair(List<RowDifference> differences) {
        List<RowEdit> edits = RowDifference.editsOf(differences);
        String table = edits.getFirst().rowId().table();
        boolean member = isMember(edits.getFirst().key().schema());
        if (directions.isInward(table)) {
            if (member) {
                inward.repair(table, differences);
            }
        } else if (member) {
            down.repair(edits);
        } else {
            writeLeftOut();
            uncaptured.repair(edits);
        }
    }

    /** The capture also keeps an unsent edit from bringing a new column's blank along. */
    @Override
    public void checkAlter(TableSchema before, TableSchema after) {
        if (!isMember(before) || inFlight.uplinkPosition().restored()) {
            return;
        }
        branchTables.publish();
        branch.capture(true);
        for (Column column : before.columns()) {
            if (after.positionOf(column.name()) < 0 && unsent.touches(RowId.tableOf(before), column.name())) {
                throw Code.TARGET_UNFIT.exception(
                        "The edited article drops column %s of table %s at the branch, which has unsent edits in it."
                                .formatted(column.name(), before.name()),
                        "Undo the edit, and make it again once the subscription has caught up. Or reload, which gives them up.");
            }
        }
    }

    @Override
    public void begin() {
        branch.followTarget();
        sites.forgetForms();
        up.recover();
        // It is noted before our own commits can raise the serial again.
        if (!checkedForRestore && context.serial() < inFlight.uplinkPosition().branchSerial()) {
            inFlight.set(inFlight.uplinkPosition().afterRestore());
            inFlight.save();
        }
        checkedForRestore = true;
    }

    @Override
    public void prepare(long serial) {
        PendingCommit pendingCommit = new PendingCommit(Side.TARGET, serial);
        resolver.log().prepare(pendingCommit);
        inFlight.prepare(pendingCommit);
    }

    @Override
    public void committed() {
        resolver.log().committed();
        inFlight.committed();
    }

    @Override
    public void rolledBack() {
        resolver.log().dropDrafts();
        inFlight.failed();
    }

    @Override
    public boolean beforeBatch() {
        begin();
        branchTables.update();
        relations.refreshIfDue();
        if (context.target().hasLeftOut()) {
            context.write(this::writeLeftOut);
        }
        if (!up.isBehind()) {
            branch.capture(false);
        }
        try {
            if (up.isBehind()) {
                up.advance(branch.queue().head().lsn());
                inward.forgetHubEchoes();
            }
        } finally {
            count();
        }
        return up.isBehind();
    }

    @Override
    public boolean atHead() {
        sites.forgetForms();
        if (!up.isBehind()) {
            inward.loadChunk();
            reconciler.settleIfDue();
        }
        count();
        if (branch.owed() == 0) {
            resolver.log().forgetPending();
        }
        return !branchTables.areAllIn();
    }

    @Override
    public void restarted(boolean afresh) {
        begin();
        // The pass that follows brings those rows in line, and what was left out would then be out of date.
        if (context.target().hasLeftOut()) {
            context.write(context.target()::takeLeftOut);
        }
        if (afresh || inFlight.uplinkPosition().restored()) {
            branchTables.startAfresh();
        }
    }

    @Override
    public long overturn(long id, Side side, boolean evenIfChanged) {
        begin();
        if (directions.isOutward(resolver.log().get(id).table().toLowerCase(Locale.ROOT))) {
            return new OneWayConflictHandler(context, resolver, List.of()).overturn(id, side, evenIfChanged);
        }
        return up.overturn(id, side, evenIfChanged);
    }

    @Override
    public void bringForward(Side side, String table) {
        begin();
        branchTables.publish();
        String name = inFlight.uplinkPosition().members().keySet().stream()
                .filter(member -> sites.capturedName(side, member).equalsIgnoreCase(table))
                .findFirst()
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "Table %s does not travel both ways in this subscription.".formatted(table),
                        "Choose a subscription in which it does."));
        Code question = sites.question(side, name)
                .map(Problem::code)
                .filter(Branch::canBringForward)
                .orElseThrow(() -> Code.NOT_FOUND.exception(
                        "Table %s is not held as having lost rows.".formatted(table), "Look at the status again."));
        RestoredTable restored = new RestoredTable(sites, side, name, question);
        if (side == Side.SOURCE) {
            context.drainTo(branch.hub().queue().head().lsn());
            up.transact(() -> restored.bringForward(sites.writingHub(), inFlight, resolver));
        } else {
            up.drainTo(branch.queue().head().lsn());
            context.write(() -> restored.bringForward(sites.target(Side.TARGET), inFlight, resolver));
            branch.capture(true);
        }
    }

    /** Counters that keep to numbers of their own must stay as they are. */
    @Override
    public List<String> advanceCounters(ApplyContext.Table table) {
        if (directions.isOutward(table.name())) {
            return context.target().advanceCounters(table.mapping().get().target());
        }
        if (!branch.counters().areShared(table)) {
            return List.of();
        }
        sites.target(Side.SOURCE).advanceCounters(table.source());
        return context.target().advanceCounters(table.mapping().get().target());
    }

    @Override
    public void close() {
        sites.close();
    }

    /** It comes ahead of any later change to those rows. For a member, the rows in flight tell what became of them. */
    private void writeLeftOut() {
        if (context.target().hasLeftOut()) {
            uncaptured.writeLeftOut(directions::isOutward);
        }
    }

    /** Whether the table's changes at the branch are followed, as they are once it is loaded. */
    private boolean isMember(TableSchema table) {
        if (!inFlight.isLoaded()) {
            begin();
        }
        return inFlight.uplinkPosition().members().containsKey(RowId.tableOf(table));
    }

    private void count() {
        ChangeQueue queue = branch.queue();
        long queued = up.isBehind()
                ? queue.head().changeCount()
                        - queue.commitAt(inFlight.uplinkPosition().sentLsn())
                                .orElse(queue.oldest())
                                .changeCount()
                : 0;
        branch.owe(queued
                + inFlight.entries().values().stream()
                        .filter(InFlightRow::isDirty)
                        .count());
    }
}
