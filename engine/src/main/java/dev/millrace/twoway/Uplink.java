package dev.millrace.twoway;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.Guarantee;
import dev.millrace.apply.row.Changes;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.PendingCommit;
import dev.millrace.conflict.ResolvedWrites;
import dev.millrace.conflict.RowConflict;
import dev.millrace.conflict.RowImages;
import dev.millrace.spi.Checkpoint;
import dev.millrace.twoway.inflight.EchoFilter;
import dev.millrace.twoway.inflight.ExpectedEcho;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import dev.millrace.twoway.inflight.UplinkPosition;
import dev.millrace.types.PostgresTypes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings the branch's own edits to the hub, and decides their conflicts there. */
final class Uplink {
    private final Branch branch;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final ConflictResolver resolver;
    private final FamilyGuard.Factory guards;

    Uplink(Branch branch, ConflictResolver resolver, FamilyGuard.Factory guards) {
        this.branch = branch;
        this.resolver = resolver;
        this.guards = guards;
        inFlight = guards.inFlight();
        sites = guards.sites();
    }

    boolean isBehind() {
        return inFlight.uplinkPosition().sentLsn() < branch.queue().head().lsn();
    }

    void drainTo(long lsn) {
        while (inFlight.uplinkPosition().sentLsn() < lsn) {
            advance(lsn);
        }
    }

    /** Commits one batch on the way to a commit. One that fails is halved, so that the transactions ahead get in. */
    void advance(long goalLsn) {
        List<BranchBacklog> transactions =
                BranchBacklog.read(branch.queue(), inFlight.uplinkPosition(), sites, goalLsn);
        sweepHubBefore(transactions.stream().flatMap(each -> each.items().stream()));
        while (transactions.size() > 1) {
            try {
                commit(BranchBacklog.joined(transactions), Map.of());
                return;
            } catch (ProblemException failure) {
                requireBlamed(failure);
                transactions = transactions.subList(0, transactions.size() / 2);
            }
        }
        commitWithRefusals(transactions.getFirst());
    }

    /** Delivers edits that are known to be the branch's own. Returns how many must wait for a parent that the hub lacks. */
    int offer(List<RowEdit> edits) {
        Set<RowId> orphans = orphansAmong(edits.stream());
        List<BranchBacklog.Item> items = edits.stream()
                .filter(edit -> !orphans.contains(edit.rowId()))
                .map(edit -> new BranchBacklog.Item(0, edit))
                .toList();
        if (!items.isEmpty()) {
            commitWithRefusals(
                    new BranchBacklog(items, Set.of(), inFlight.uplinkPosition().sentLsn()));
        }
        return orphans.size();
    }

    /** The hub's row changes as by any program's edit, and goes to every branch in the usual way. */
    long overturn(long id, Side side, boolean evenIfChanged) {
        AtomicLong made = new AtomicLong();
        transact(() -> {
            ConflictResolver.Overturn overturn =
                    resolver.overturn(id, side, evenIfChanged, key -> sites.heldAtHub(List.of(key), _ -> {}));
            sites.writeAtHub(overturn.changes());
            made.set(overturn.id());
        });
        return made.get();
    }

    /** Notes for good, and throws, if the branch's checkpoint is older than one that it has had. */
    void requireNotRestored(long serial) {
        if (serial < inFlight.uplinkPosition().branchSerial()) {
            inFlight.failed();
            inFlight.set(inFlight.uplinkPosition().afterRestore());
            inFlight.save();
            throw BranchTables.restored();
        }
    }

    /** A table that has just been restored must be found and held before a write of ours covers the signs. */
    private void sweepHubBefore(Stream<BranchBacklog.Item> items) {
        items.map(BranchBacklog.Item::edit)
                .filter(edit -> inFlight.entryFor(edit).branch().echoes().isEmpty())
                .findAny()
                .filter(this::isBoundForFolder)
                .ifPresent(_ -> branch.hub().source().capture(false));
    }

    private boolean isBoundForFolder(RowEdit edit) {
        return !PostgresTypes.describes(
                sites.formsOf(edit.rowId().table()).table().source());
    }

    private Set<RowId> orphansAmong(Stream<RowEdit> edits) {
        return guards.related()
                .orphansAtHub(
                        edits.map(RowEdit::after).filter(Objects::nonNull).toList(),
                        table -> guards.relations().parentsAt(Side.SOURCE, table));
    }

    /** Marks a queued transaction's orphans at once, which also serves where their foreign key is deferred. */
    private boolean refuseOrphans(List<BranchBacklog.Item> items, Map<Integer, String> refused) {
        guards.relations().refresh();
        Set<RowId> orphans = orphansAmong(items.stream().map(BranchBacklog.Item::edit));
        for (int i = 0; i < items.size(); i++) {
            if (mayWait(items, i) && orphans.contains(items.get(i).edit().rowId())) {
                refused.put(i, "It refers to a row that the hub lacks.");
            }
        }
        return !refused.isEmpty();
    }

    /**
     * A queued edit that the hub refuses is tried again once the queue has been read, since a later one may bring its
     * parent or correct it. A change of key cannot be, as its halves would part.
     */
    private static boolean mayWait(List<BranchBacklog.Item> items, int index) {
        return items.get(index).lsn() != 0 && !isMoved(items, index) && !isMoved(items, index + 1);
    }

    /** Each edit that the hub cannot take waits or becomes a conflict, and the rest of its transaction goes in. */
    private void commitWithRefusals(BranchBacklog transaction) {
        Map<Integer, String> refused = new HashMap<>();
        while (true) {
            try {
                commit(transaction, refused);
                return;
            } catch (ProblemException failure) {
                requireBlamed(failure);
                if (failure.code() != Code.CONFLICT
                        && refused.isEmpty()
                        && refuseOrphans(transaction.items(), refused)) {
                    continue;
                }
                if (failure.code() == Code.CONFLICT || !findRefused(transaction.items(), refused)) {
                    throw new ProblemException(
                            new Problem(
                                    failure.code(),
                                    (failure.code() == Code.CONFLICT ? "" : "At the hub: ")
                                            + failure.problem().message(),
                                    failure.code() == Code.CONFLICT
                                            ? failure.problem().remedy()
                                            : "Fix that at the hub and resume. Or reload, which keeps the branch's rows among the conflicts."));
                }
            }
        }
    }

    /** Adds the first edit at which the transaction fails. False if there is none to add, as with a deferred constraint. */
    private boolean findRefused(List<BranchBacklog.Item> items, Map<Integer, String> refused) {
        int passes = 0;
        int fails = items.size();
        Optional<Problem> cause = rehearse(items, refused);
        while (cause.isPresent() && fails - passes > 1) {
            int middle = (passes + fails) / 2;
            Optional<Problem> earlier =
                    rehearse(items.subList(0, isMoved(items, middle) ? middle + 1 : middle), refused);
            if (earlier.isPresent()) {
                fails = middle;
                cause = earlier;
            } else {
                passes = middle;
            }
        }
        if (cause.isPresent() && isMoved(items, fails)) {
            // Half of a change of key would delete the row or double it.
            refused.putIfAbsent(fails, cause.get().message());
        }
        return cause.isPresent() && refused.putIfAbsent(fails - 1, cause.get().message()) == null;
    }

    /** Whether an item is the second half of a change of key. */
    private static boolean isMoved(List<BranchBacklog.Item> items, int index) {
        return index < items.size() && items.get(index).edit().moved();
    }

    private boolean blanksKey(RowEdit edit) {
        return edit.after() != null && RowKey.isBlank(edit.key()) && isBoundForFolder(edit);
    }

    /** Whether an edit would replace a row that the filter keeps from the branch. */
    private boolean trespasses(RowEdit edit, SiteRows present, Set<RowId> foreign) {
        Row existing = present.at(edit.rowId());
        return foreign.contains(edit.rowId())
                && !RowImages.same(existing, edit.after())
                && !inFlight.entryFor(edit).agreesWith(existing);
    }

    private Optional<Problem> rehearse(List<BranchBacklog.Item> items, Map<Integer, String> refused) {
        try {
            recover();
            apply(items, refused);
            return Optional.empty();
        } catch (ProblemException failure) {
            requireBlamed(failure);
            if (failure.code() == Code.CONFLICT) {
                throw failure;
            }
            return Optional.of(failure.problem());
        } finally {
            abandon();
        }
    }

    private void commit(BranchBacklog backlog, Map<Integer, String> refused) {
        transact(() -> {
            apply(backlog.items(), refused);
            inFlight.set(inFlight.uplinkPosition().sentTo(backlog.endLsn()));
            for (String table : backlog.emptied()) {
                UplinkPosition.Member member = Objects.requireNonNull(
                        inFlight.uplinkPosition().members().get(table));
                inFlight.set(inFlight.uplinkPosition().with(table, member.verified(false)));
            }
        });
        branch.queue().releaseOnlyUpTo(inFlight.uplinkPosition().sentLsn());
    }

    private void apply(List<BranchBacklog.Item> items, Map<Integer, String> refused) {
        List<Row> keys = items.stream().map(item -> item.edit().key()).toList();
        EchoFilter echoFilter = new EchoFilter(inFlight, Side.TARGET, sites.present(Side.TARGET, keys));
        Set<RowId> foreign = new HashSet<>();
        SiteRows present = sites.heldAtHub(keys, foreign::add);
        ResolvedWrites writes = new ResolvedWrites(present);
        FamilyGuard guard = guards.of(
                Side.TARGET, items.stream().map(BranchBacklog.Item::edit).toList(), present);
        boolean anyOwn = false;
        for (int i = 0; i < items.size(); i++) {
            BranchBacklog.Item item = items.get(i);
            writes.turnTo(item.edit());
            RowEdit edit = item.lsn() == 0 ? item.edit() : echoFilter.admit(item.lsn(), item.edit());
            if (edit == null) {
                continue;
            }
            if (!anyOwn) {
                anyOwn = true;
                requireNotRestored(
                        sites.checkpoint(Side.TARGET).map(Checkpoint::serial).orElse(0L));
            }
            if (sites.isHeld(Side.SOURCE, edit) || guard.holdsBack(edit)) {
                inFlight.defer(edit);
                continue;
            }
            Row existing = present.at(edit.rowId());
            InFlightRow entry = inFlight.entryFor(edit);
            if (existing == null && edit.before() != null && edit.after() != null && awaitsLoad(edit)) {
                inFlight.defer(edit);
                inFlight.put(edit.rowId(), inFlight.entryFor(edit).agreeing(null, false));
                continue;
            }
            ExpectedEcho watch = ExpectedEcho.DIRTY;
            String refusal = refused.get(i);
            if (refusal == null
                    && (trespasses(edit, present, foreign)
                            || (isMoved(items, i + 1)
                                    && trespasses(items.get(i + 1).edit(), present, foreign)))) {
                refusal = "Its row with that key is outside the branch's filter.";
            }
            if (refusal == null
                    && (blanksKey(edit)
                            || (isMoved(items, i + 1)
                                    && blanksKey(items.get(i + 1).edit())))) {
                refusal = "A table file's row cannot have a blank key.";
            }
            if (refusal != null && mayWait(items, i)) {
                inFlight.defer(edit);
                continue;
            }
            if (refusal == null && entry.agreesWith(existing) && !RowImages.same(existing, edit.after())) {
                writes.put(edit.rowId(), edit.after());
                watch = entry.hub().expecting(edit, branch.hub().queue().head().lsn());
                entry = entry.agreeing(edit.after(), true);
            } else {
                if (!RowImages.same(existing, edit.after())) {
                    Row result = decide(entry, edit, existing, refusal);
                    if (!RowImages.same(existing, result)) {
                        writes.put(edit.rowId(), result);
                    }
                }
                // The branch's row is now the one to start from, so whatever else the hub holds goes back as an edit.
                entry = entry.agreeing(edit.after(), false);
            }
            inFlight.put(edit.rowId(), entry.watching(Side.SOURCE, watch));
        }
        sites.writeAtHub(writes.changes());
    }

    /** Whether the hub may lack the row only because the load of its inward table has yet to reach it. */
    private boolean awaitsLoad(RowEdit edit) {
        String table = edit.rowId().table();
        UplinkPosition.Member member = inFlight.uplinkPosition().members().get(table);
        return guards.directions().isInward(table) && member != null && !member.verified();
    }

    private @Nullable Row decide(InFlightRow entry, RowEdit edit, @Nullable Row existing, @Nullable String refusal) {
        ApplyContext.Table table = sites.formsOf(edit.rowId().table()).table();
        RowConflict conflict = RowConflict.of(edit.key(), entry.agreed(), existing, edit.after());
        if (!entry.known() && conflict.kind() == ConflictRecord.Kind.BOTH_INSERTED) {
            conflict = conflict.as(ConflictRecord.Kind.BOTH_CHANGED);
        }
        return refusal == null
                ? resolver.decide(conflict, table, Side.SOURCE)
                : resolver.refuse(conflict, table, refusal);
    }

    /** Settles, by the checkpoints of both sides, whether the last commit took effect. It comes before any other. */
    void recover() {
        resolver.log().settleDoubt(pendingCommit -> pendingCommit.isWon(sites::checkpoint));
        if (!inFlight.isLoaded()) {
            inFlight.load(
                    sites::checkpoint,
                    (side, keys) -> sites.target(side).guarantee() == Guarantee.EXACTLY_ONCE
                            ? Optional.empty()
                            : Optional.of(sites.present(side, keys)));
        }
    }

    /** Commits one transaction at the hub, or only the rows in flight if the work has not touched the hub. */
    void transact(Runnable work) {
        recover();
        try {
            work.run();
            OptionalLong serial = sites.nextHubSerial();
            if (serial.isEmpty()) {
                inFlight.save();
                return;
            }
            PendingCommit pendingCommit = new PendingCommit(Side.SOURCE, serial.getAsLong());
            resolver.log().prepare(pendingCommit);
            inFlight.prepare(pendingCommit);
            sites.commitHub(inFlight.uplinkPosition());
        } catch (RuntimeException | Error failure) {
            abandon();
            throw failure;
        }
        branch.moved();
        resolver.log().committed();
        inFlight.committed();
    }

    private void abandon() {
        sites.rollBackHub();
        resolver.log().dropDrafts();
        inFlight.failed();
    }

    private static void requireBlamed(ProblemException failure) {
        if (!Changes.isBlamedFor(failure.problem())) {
            throw failure;
        }
    }
}
