package dev.millrace.connector.folder.sweep;

import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.review.SweepHolds;
import dev.millrace.connector.folder.review.SweepReview;
import dev.millrace.connector.folder.review.UncountedRecordCheck;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowBuilder;
import dev.millrace.connector.folder.shadow.ShadowDraft;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.connector.folder.shadow.ShadowTransaction;
import dev.millrace.connector.folder.shadow.TableChanges;
import dev.millrace.connector.folder.sweep.ReadCoverage.Moment;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One round over the published tables, which reads each of them whole, in part or not at all. The changes that it
 * finds become one transaction.
 */
public final class SweepPass implements Closeable {
    private final ShadowStore store;
    private final WatchedTables watches;
    private final Moment moment;
    private final SchemaTraits traits;
    private final HeldTables heldTables;
    private final SweepHolds holds;
    private final Instant now;
    private final ShadowTransaction step;
    private final ParentWaits parentWaits;
    private final DeleteWaits deleteWaits;
    private final List<Shadow> copies = new ArrayList<>();
    private final List<WatchedTable> swept = new ArrayList<>();
    private final Set<WatchedTable> restructured = new LinkedHashSet<>();
    private final List<WatchedTable> looked = new ArrayList<>();
    private final Set<WatchedTable> readInPart = new HashSet<>();
    private List<Long> held = new ArrayList<>();

    public SweepPass(ShadowStore store, WatchedTables watches, HeldTables heldTables, Instant now) {
        this.store = store;
        this.watches = watches;
        this.moment = watches.pass();
        this.traits = watches.traits();
        this.parentWaits = new ParentWaits(store, watches, now);
        this.heldTables = heldTables;
        this.holds = heldTables.holds();
        this.now = now;
        this.step = new ShadowTransaction(store);
        this.deleteWaits = new DeleteWaits(store, watches, step);
    }

    /** Compares a table with its shadow if there is need, or makes its first. Its own trouble is left with its watch. */
    public void look(WatchedTable watch, boolean thorough) throws IOException {
        if (thorough) {
            watch.requestFullCompare();
        }
        if (watch.awaitsBudget(now)) {
            return;
        }
        WatchedTable.Need need = watch.need(now);
        if (need != WatchedTable.Need.NOTHING
                || watch.pace().hasTurn()
                || watch.isCatchingUp()
                || parentWaits.mayGoOn(watch)) {
            look(watch, need, thorough);
        } else {
            watch.passOver(moment);
        }
        TableChanges difference = step.differenceOf(watch.name());
        if (difference != null) {
            parentWaits.beforeParentsOf(difference);
        }
    }

    public boolean mayMissChildren() {
        return deleteWaits.mayMissChildren();
    }

    /** Ends the looks, which must have been at children before their parents. */
    public void keepRelatedRowsTogether() throws IOException {
        parentWaits.keepBack(step, swept);
        for (WatchedTable watch : swept) {
            deleteWaits.keepBack(watch);
        }
    }

    private void look(WatchedTable watch, WatchedTable.Need need, boolean thorough) throws IOException {
        looked.add(watch);
        boolean memos = watch.comparesMemos(need);
        boolean firstTry = !watch.hasBeenTried();
        attempt(watch, need, memos, thorough, table -> {
            Shadow shadow = store.get(watch.name());
            if (shadow != null && !shadow.form().readsLike(table.form())) {
                restructured.add(watch);
            } else if (shadow == null || !shadow.state().filled()) {
                SweepReview.requireNoQuestion(holds, watch.name());
                RecordSchema form = traits.describe(table, shadow == null ? null : shadow.schema(), true);
                Shadow copy = store.create(form, form.hasMemos());
                // If that comes to nothing, the next try reads everything twice.
                if (firstTry) {
                    table.relyOnLease();
                }
                ShadowBuilder.copy(table, copy, watch.digestsOf(copy, now), held);
                copies.add(copy);
                watch.readAllBut(List.of());
                watch.advance(null, true, moment);
                swept.add(watch);
                watch.needsDescribing();
            } else {
                boolean describe = watch.needsDescribing() || thorough;
                TableSchema schema =
                        describe ? traits.describe(table, shadow.schema(), true).schema() : shadow.schema();
                compare(watch, table, shadow, memos, schema);
            }
        });
    }

    /** Reads as much of a table as it is allowed, or all of it where a part cannot tell what has happened. */
    private void compare(WatchedTable watch, SourceTable table, Shadow shadow, boolean memos, TableSchema schema)
            throws IOException {
        TablePart part = watch.part(table, shadow, memos, moment);
        if (part != null && sweep(watch, table, shadow, part, memos, schema)) {
            readInPart.add(watch);
            watch.advance(part, memos, moment);
        } else if (part == null || watch.needWhole(now)) {
            held.clear();
            watch.beginWhole(now);
            if (sweep(watch, table, shadow, null, memos, schema)) {
                watch.advance(null, memos, moment);
            }
        }
    }

    /**
     * Takes the records that our own writer changed, or else all that differ in their table. Refuses to take only some
     * of them, since they are one transaction.
     */
    public void take(WatchedTable watch, Collection<Long> records, BooleanSupplier maySweep) throws IOException {
        Shadow shadow = store.get(watch.name());
        if (shadow == null || !shadow.state().filled() || records.isEmpty()) {
            return;
        }
        held = new ArrayList<>();
        try (SourceTable table = watch.open()) {
            if (!shadow.form().readsLike(table.form())) {
                throw new UnstableReadException(watch.name());
            }
            settleCount(watch, table, false);
            TableSweep sweep = new TableSweep(table, step.draft(shadow), records.size(), held);
            TableChanges difference =
                    heldTables.waits(watch.name()) ? null : sweep.only(records).orElse(null);
            if (difference != null) {
                step.add(difference);
            } else {
                step.discard();
                watch.noteOwnWrites(records);
                sweep(watch, table, shadow, null, true, shadow.schema());
                if (heldTables.isTied(watch.name())
                        || watch.unqueued().awaited().findAny().isPresent()
                        || heldTables.refresh(now)
                        || !maySweep.getAsBoolean()) {
                    throw new UnstableReadException(watch.name());
                }
            }
        }
        if (!Collections.disjoint(new HashSet<>(held), records)) {
            throw new UnstableReadException(watch.name());
        }
    }

    public boolean isEmpty() {
        return looked.isEmpty();
    }

    /** Whether it has found differences in a table. */
    public boolean changes(String table) {
        return step.changes(table);
    }

    /** Makes the next pass do again what this one did. */
    public void abandon() {
        for (WatchedTable watch : looked) {
            if (readInPart.contains(watch)) {
                watch.requestLook();
            } else {
                watch.requestFullCompare();
            }
        }
    }

    /** Commits what it has {@linkplain #take taken}. */
    public void commitTaken() throws IOException {
        step.commit(watches.order(), "", store.replq());
        forgetWhatIsSettled();
    }

    /** Commits what its looks have found. Returns whether a table has been restructured, and is yet to be swept. */
    public boolean commit() throws IOException {
        step.commitSweep(watches.order(), (store.isPartial() || !step.isEmpty()) && watches.endsWholePass());
        store.install(copies);
        watches.all().forEach(watch -> watch.progress().commit());
        forgetWhatIsSettled();
        for (WatchedTable watch : looked) {
            Shadow shadow = store.get(watch.name());
            if (shadow != null) {
                watch.troubles().noteBlankKeys(shadow, now);
            }
        }
        boolean more = false;
        List<WatchedTable> pending = List.copyOf(restructured);
        restructured.clear();
        for (WatchedTable watch : pending) {
            more |= restructure(watch);
        }
        return more;
    }

    @Override
    public void close() throws IOException {
        looked.forEach(watch -> watch.progress().rollBack());
        deleteWaits.requestRereads();
        step.close();
    }

    private void forgetWhatIsSettled() {
        swept.forEach(watch -> holds.forget(watch.name(), SweepReview::isAboutChanges));
        swept.forEach(watch -> watch.unqueued().forgetQueuedOwnWrites());
    }

    private boolean attempt(
            WatchedTable watch, WatchedTable.Need need, boolean memos, boolean thorough, IOConsumer<SourceTable> look)
            throws IOException {
        held = new ArrayList<>();
        try (SourceTable table = watch.begin(moment, need, memos)) {
            try {
                settleCount(watch, table, thorough);
                look.accept(table);
            } catch (ProblemException failure) {
                throw watch.troubles().withKeyOffer(table, table.explain(failure));
            }
            if (!restructured.contains(watch)) {
                watch.looked(now, held);
            }
            return true;
        } catch (ProblemException failure) {
            watch.failed(moment, failure, held);
        } catch (RuntimeException fault) {
            watch.failed(moment, InternalErrors.of("read table " + watch.name(), fault), held);
        }
        return false;
    }

    private void settleCount(WatchedTable watch, SourceTable table, boolean atOnce) {
        Shadow shadow = store.get(watch.name());
        watch.uncounted()
                .settle(
                        table,
                        holds,
                        shadow == null || !shadow.state().filled() ? UncountedRecordCheck.NO_SHADOW : shadow.records(),
                        now,
                        atOnce);
    }

    /** Compares a part, or with null the whole table. Returns false if nothing comes of that. */
    private boolean sweep(
            WatchedTable watch,
            SourceTable table,
            Shadow shadow,
            @Nullable TablePart part,
            boolean memos,
            TableSchema schema)
            throws IOException {
        SweepReview review = new SweepReview(holds, shadow, table, now);
        boolean besideRestore = heldTables.isBesideRestore(now);
        boolean tied = heldTables.isTied(table.name());
        if (part != null && (besideRestore || tied || !review.allowsPart())) {
            return false;
        }
        ShadowDraft draft = step.draft(shadow);
        try {
            TableSweep sweep = new TableSweep(table, draft, watch.digestsOf(shadow, now), held);
            TableChanges difference = part == null
                    ? sweep.all(memos, review)
                    : sweep.part(part, memos, review).orElse(null);
            if (difference == null) {
                step.discard();
                return false;
            }
            review.checkChanges(
                    difference, besideRestore, held, watch.unqueued().ownWrites());
            if (tied) {
                watch.waitWithHeldTable();
                step.discard();
                return false;
            }
            deleteWaits.requireChildrenRead(watch, difference, review.usesApproval());
            watch.noteChanged(draft, now);
            watch.readAllBut(sweep.blank());
            swept.add(watch);
            if (draft.entries().count() == 0
                    && schema.equals(shadow.schema())
                    && shadow.state().activity().timed()) {
                step.discard();
            } else {
                step.add(difference);
                step.redescribe(shadow, schema);
            }
            return true;
        } catch (RuntimeException failure) {
            step.discard();
            throw failure;
        }
    }

    private boolean restructure(WatchedTable watch) throws IOException {
        Shadow old = Objects.requireNonNull(store.get(watch.name()));
        ShadowRestructure restructure = new ShadowRestructure(store, traits);
        List<Shadow> successor = new ArrayList<>();
        if (!attempt(watch, WatchedTable.Need.RECORDS_AND_MEMOS, true, false, table -> {
            successor.add(restructure.successor(old, table, fresh -> watch.digestsOf(fresh, now), held));
            new SweepReview(holds, old, table, now).checkSuccessor(successor.getFirst());
        })) {
            return false;
        }
        store.replace(old, successor.getFirst());
        watch.requestFullCompare();
        return true;
    }
}
