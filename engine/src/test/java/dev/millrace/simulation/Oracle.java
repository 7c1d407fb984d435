package dev.millrace.simulation;

import dev.millrace.api.ChangeView;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.runtime.subscription.SubscriptionConfig;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.runtime.subscription.SubscriptionTask;
import dev.millrace.spi.Source;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the queue to what the writers did, and the target to the queue. It reads tables straight from their files. */
final class Oracle {
    /** The one filter that an article may have. */
    static final String FILTER = "ID > 3";

    private final World world;
    private final BranchProgram branch;
    private final Map<SourceTable, History> histories = new EnumMap<>(SourceTable.class);
    // By key, the rows that someone has entered at a target.
    private final Map<Integer, Version> clashes = new TreeMap<>();
    private @Nullable Commit seen;

    Oracle(World world, BranchProgram branch) {
        this.branch = branch;
        this.world = world;
    }

    /** Takes in the commits that have become visible. None that was visible may ever go. */
    void followQueue(Owner owner) {
        try {
            if (seen != null) {
                World.require(
                        owner.queue.commitAt(seen.lsn()).equals(Optional.of(seen)),
                        () -> "The queue has lost a synced commit: " + seen.lsn());
                replay(owner.queue.cursorAfter(seen.lsn()));
            }
        } catch (ProblemException e) {
            World.require(isJustified(e.code()), () -> "The queue cannot be read: " + e.getMessage());
            histories.clear();
        }
        seen = owner.queue.head();
        for (SourceTable table : world.plan.tables()) {
            History known = histories.get(table);
            if (known != null
                    && owner.source
                            .schema(table.alias())
                            .filter(schema -> !known.isUnbroken(schema))
                            .isPresent()) {
                World.require(isJustified(Code.QUEUE_DAMAGED), () -> "Capture has lost the thread of " + table);
                histories.remove(table);
            }
            if (!histories.containsKey(table)) {
                begin(table, owner.source);
            }
        }
    }

    /** A subscription that says it is in step has exactly the source's rows as of its checkpoint. */
    void checkTarget(SubscriptionTask task, SubscriptionConfig config) {
        Problem stop = task.state().stoppedBy();
        World.require(
                stop == null || isJustified(stop.code()),
                () -> "Stopped for no good reason: " + stop.code() + " " + stop);
        SubscriptionTask.View view = task.view();
        if (isInStep(task)) {
            histories.forEach((table, history) -> history.asOf(view.position().lsn())
                    .ifPresent(rows -> requireInTarget(
                            "The target as of LSN " + view.position().lsn(), table, rows, config)));
        }
    }

    /** Whether the subscription has all that is queued, under the definitions as they now stand. */
    boolean isLevel(Owner owner) {
        SubscriptionRunner runner = owner.runners().getFirst();
        return runner.locked(() -> owner.runners().contains(runner) && owner.isLevel());
    }

    /** Until a replay or a repair, a target may have this row in place of the source's. */
    void noteClash(Version theirs) {
        clashes.put(theirs.id(), theirs);
    }

    void noteRepair() {
        branch.noteRepair();
    }

    boolean isClash(ChangeView change) {
        return clashes.keySet().stream()
                .anyMatch(id -> id.toString().equals(change.cells().getFirst().after()));
    }

    boolean hasClashingRows(SubscriptionConfig config) {
        return !clashes.isEmpty()
                && world.plan.tables().stream()
                        .flatMap(table -> world.copies.rows(config.target().address(), table).stream())
                        .anyMatch(row ->
                                clashes.values().stream().map(Version::text).anyMatch(row::equals));
    }

    /** Whether only our one subscription has written to the target. */
    boolean isTargetUndisturbed() {
        return clashes.isEmpty() && !world.struck.contains(Fault.RESTORE) && !world.struck.contains(Fault.SECOND_OWNER);
    }

    static boolean isInStep(SubscriptionTask task) {
        SubscriptionTask.View view = task.view();
        return view.inStep()
                && view.position() != null
                && view.waitingFor() == null
                && task.state().stoppedBy() == null;
    }

    /** The source holds what its writers were told it does. */
    void checkSource() {
        world.truth.settleDoubts(table -> table.rows(world.outside, World.SOURCE));
        world.plan
                .tables()
                .forEach(table -> requireSame(
                        "The source", table, world.truth.rows(table), table.rows(world.outside, World.SOURCE)));
    }

    /** The DBA has approved a restore. */
    void allowOlderRows(SourceTable table) {
        histories.get(table).allowOlderRows();
    }

    void checkNotAhead(SourceTable children, Version child, SourceTable parents, Version parent) {
        World.require(
                histories.get(children).firstLsnWith(child)
                        >= histories.get(parents).firstLsnWith(parent),
                () -> "A child was queued ahead of its parent: " + child);
    }

    boolean hasCapturedAll() {
        return world.plan.tables().stream()
                .allMatch(table -> histories.containsKey(table)
                        && histories
                                .get(table)
                                .asOf(Long.MAX_VALUE)
                                .orElseThrow()
                                .equals(List.copyOf(world.truth.rows(table))));
    }

    /** The target equals the source, and each of its tags has the right keys. */
    void checkConverged(SubscriptionConfig config) throws IOException {
        String address = config.target().address();
        clashes.clear();
        for (SourceTable table : world.plan.tables()) {
            requireInTarget("The target in the end", table, world.truth.rows(table), config);
            if (!Copies.isSqlite(address)) {
                // A load adds the tags at its end, and a later subscription takes the table as it finds it.
                table.requireSoundIndex(world.outside, Copies.pathOf(address), world.acted.contains(Action.DROP));
            }
        }
    }

    boolean isJustified(Code problem) {
        return world.struck.stream().anyMatch(fault -> fault.justifies(problem))
                || world.acted.stream().anyMatch(action -> action.justifies(problem));
    }

    private void replay(QueueCursor cursor) {
        List<Change> transaction = new ArrayList<>();
        for (QueueEntry entry = cursor.next(); entry != null; entry = cursor.next()) {
            switch (entry) {
                case QueueEntry.Changed changed -> transaction.add(changed.change());
                case QueueEntry.Committed(Commit commit) -> {
                    world.note("  queued at LSN " + commit.lsn() + " "
                            + transaction.stream().map(Oracle::describe).toList());
                    histories.values().forEach(history -> history.commit(commit.lsn(), transaction));
                    transaction.clear();
                }
            }
        }
    }

    private static String describe(Change change) {
        return switch (change) {
            case Change.Insert(Row after) -> "+" + Version.of(after);
            case Change.Update(Row before, Row after) -> Version.of(before) + " -> " + Version.of(after);
            case Change.Delete(Row before) -> "-" + Version.of(before);
            case Change.Truncate _, Change.Alter _ -> change.getClass().getSimpleName();
        };
    }

    private void begin(SourceTable table, Source source) {
        try {
            Source.Chunk chunk = source.read(table.alias(), "");
            World.require(chunk.next() == null, () -> "The table has outgrown one chunk");
            histories.put(table, new History(table, world.truth, chunk));
        } catch (ProblemException notYet) {
            World.require(
                    notYet.code().effect() == Code.Effect.PASSES || isJustified(notYet.code()),
                    () -> "Capture cannot give " + table + ": " + notYet.getMessage());
        }
    }

    private void requireInTarget(
            String what, SourceTable table, Collection<Version> source, SubscriptionConfig config) {
        boolean filtered = config.assignment().articles().stream()
                .anyMatch(article -> article.table().equals(table.alias())
                        && article.filter().equals(FILTER));
        List<String> found = world.copies.rows(config.target().address(), table);
        List<Version> theirs = clashes.values().stream()
                .filter(row -> found.contains(row.text()))
                .toList();
        Stream<Version> ours = source.stream()
                .filter(row -> !filtered || row.id() > 3)
                .filter(row -> theirs.stream().noneMatch(other -> other.id() == row.id()));
        requireSame(
                what,
                table,
                Stream.of(ours, theirs.stream(), branch.rowsIn(table).stream())
                        .flatMap(rows -> rows)
                        .toList(),
                found);
    }

    private static void requireSame(String what, SourceTable table, Collection<Version> expected, List<String> found) {
        List<String> surplus = new ArrayList<>(found);
        List<Version> missing =
                expected.stream().filter(row -> !surplus.remove(row.text())).toList();
        World.require(
                missing.isEmpty() && surplus.isEmpty(),
                () -> "%s differs: %s lacks %s and has %s".formatted(what, table, missing, surplus));
    }
}
