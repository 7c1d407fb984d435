package dev.millrace.apply.table;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.Code;
import dev.millrace.spi.Target;

/**
 * What a checkpoint notes of one target table. Because it commits with the rows, any pass resumes after a crash.
 *
 * @param ours whether we made the table, and so may alter it when its article changes
 * @param definition a digest of the article under which the rows were written
 * @param epoch a digest of the stretch of source history that the table has followed without a gap
 * @param scanningTarget whether the pass has been through the source's rows, and is now going through the target's
 * @param incompleteRows whether some rows still wait for {@code IncompleteRows}
 */
public record TableSyncState(
        SyncPhase phase,
        boolean ours,
        String definition,
        String epoch,
        boolean scanningTarget,
        String cursor,
        boolean incompleteRows) {
    private static final int FIELDS = 6;

    /**
     * Separates an epoch from its revision. A new epoch is a gap, after which the source may have gone back in time. A new
     * revision means that the source is right, and has changed rows without logging them.
     */
    static final char REVISION = '+';

    /** A table that the target meets for the first time. */
    public static TableSyncState first(Target.Presence presence, String definition, String epoch) {
        SyncPhase phase = presence == Target.Presence.POPULATED ? SyncPhase.VERIFY : SyncPhase.EMPTY;
        return new TableSyncState(phase, presence == Target.Presence.ABSENT, definition, epoch, false, "", false);
    }

    public static TableSyncState parse(String stored) {
        String[] parts = stored.split("\\|", FIELDS);
        try {
            SyncPhase phase = SyncPhase.valueOf(parts[0]);
            return new TableSyncState(
                    phase == SyncPhase.LOAD && parts[5].isEmpty() ? SyncPhase.EMPTY : phase,
                    !parts[1].isEmpty(),
                    parts[2],
                    parts[3],
                    parts[4].contains("backward"),
                    parts[5],
                    parts[4].contains("patchy"));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw Code.STATE_DAMAGED.exception(
                    "The checkpoint in the target is damaged, or a later release wrote it.",
                    "Use the release that wrote it, or repair the subscription.");
        }
    }

    public static String digest(String text) {
        return Long.toUnsignedString(Hashing.xxh3_64().hashCharsToLong(text), Character.MAX_RADIX);
    }

    public String stored() {
        return String.join(
                "|",
                (phase == SyncPhase.EMPTY ? SyncPhase.LOAD : phase).name(),
                ours ? "ours" : "",
                definition,
                epoch,
                (scanningTarget ? "backward" : "") + (incompleteRows ? " patchy" : ""),
                cursor);
    }

    /** The state that an event leads to, with its pass at the start. */
    public TableSyncState after(SyncEvent event) {
        return event.from(phase)
                // Rows that are known to lack cells would fail a verification.
                .map(next -> next == SyncPhase.VERIFY && event == SyncEvent.TARGET_REPLACED && incompleteRows
                        ? SyncPhase.CATCH_UP
                        : next)
                .map(next -> new TableSyncState(next, ours, definition, epoch, false, "", incompleteRows))
                .orElse(this);
    }

    /** The state once a chunk is written, with the cursor for the rest of the source's rows or of the target's. */
    public TableSyncState afterChunk(boolean inTarget, String nextCursor) {
        return new TableSyncState(
                after(SyncEvent.CHUNK_WRITTEN).phase, ours, definition, epoch, inTarget, nextCursor, incompleteRows);
    }

    public TableSyncState withIncompleteRows(boolean any) {
        return new TableSyncState(phase, ours, definition, epoch, scanningTarget, cursor, any);
    }

    public TableSyncState under(String newDefinition, String newEpoch) {
        return new TableSyncState(phase, ours, newDefinition, newEpoch, scanningTarget, cursor, incompleteRows);
    }

    /** Whether the target may lack a row, or hold a stale one, so that changes are merged and cannot clash. */
    public boolean mergesChanges() {
        return incompleteRows || phase.mergesChanges();
    }

    /** Whether another epoch differs from this one in its revision alone. */
    public boolean isRevisedBy(String other) {
        return !epoch.equals(other) && withoutRevision(epoch).equals(withoutRevision(other));
    }

    private static String withoutRevision(String epoch) {
        int at = epoch.indexOf(REVISION);
        return at < 0 ? epoch : epoch.substring(0, at);
    }
}
