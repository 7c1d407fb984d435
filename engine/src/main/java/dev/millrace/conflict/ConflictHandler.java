package dev.millrace.conflict;

import dev.millrace.api.Conflicts;
import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.CommitParticipant;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import java.util.List;
import java.util.function.Consumer;

/** Finds and settles conflicts in one connection's mapped changes, for a target that others write to as well. */
public interface ConflictHandler extends ChangeInterceptor, CommitParticipant, AutoCloseable {
    /** Adds to a writer what a repair must also do where rows may be in conflict. */
    RepairWriter repairsThrough(RepairWriter writer);

    /** Has it tell, in the open transaction, which keys of its claimed tables hold the source's row once it has decided. */
    default void reportOrigins(Consumer<Row> fromSource, Consumer<Row> notFromSource) {}

    /** Whether differences, which are all of one table, are in a table that it has claimed. */
    default boolean claimsRowsOf(List<RowDifference> differences) {
        return !differences.isEmpty()
                && claims(differences.getFirst().edits().getFirst().key().schema());
    }

    /** Does what is due ahead of the source's next batch. Returns whether more is due at once. */
    boolean beforeBatch();

    /** Does what is due once the target has all that was queued. Returns whether more is due at once. */
    boolean atHead();

    /** All tables have been marked for repair. With {@code afresh}, the target's unsent edits are to be given up. */
    default void restarted(boolean afresh) {}

    /** Writes one side's row in place of what was decided, and returns the id of the new record. */
    long overturn(long id, Conflicts.Side side, boolean evenIfChanged);

    /** Gives a table that is held at one site the rows that it had when it was last captured. */
    default void bringForward(Conflicts.Side side, String table) {
        throw Code.NOT_SUPPORTED.exception(
                "Only a two-way subscription can bring a table forward.", "Approve, or put the table back.");
    }

    /** Moves counters for a cutover, and says what it moved. */
    List<String> advanceCounters(ApplyContext.Table table);

    @Override
    default void close() {}
}
