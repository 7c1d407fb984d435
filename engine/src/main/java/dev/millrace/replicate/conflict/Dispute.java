package dev.millrace.replicate.conflict;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Conflicts;
import dev.millrace.change.Row;
import org.jspecify.annotations.Nullable;

/**
 * Two rows that claim one key, under the target's names. Null is no row.
 *
 * @param base the row from which both started, or null if there was none or it is unknown
 */
public record Dispute(
        Row key,
        ConflictRecord.Kind kind,
        @Nullable Row base,
        @Nullable Row source,
        @Nullable Row target) {
    /** A dispute of the kind that its rows show. */
    public static Dispute of(Row key, @Nullable Row base, @Nullable Row source, @Nullable Row target) {
        ConflictRecord.Kind kind;
        if (source == null || target == null) {
            kind = source == null ? ConflictRecord.Kind.SOURCE_DELETED : ConflictRecord.Kind.TARGET_DELETED;
        } else {
            kind = base == null ? ConflictRecord.Kind.BOTH_INSERTED : ConflictRecord.Kind.BOTH_CHANGED;
        }
        return new Dispute(key, kind, base, source, target);
    }

    public Dispute as(ConflictRecord.Kind other) {
        return new Dispute(key, other, base, source, target);
    }

    public Ruling wonBy(Conflicts.Side side, String by) {
        return side == Conflicts.Side.SOURCE
                ? new Ruling(ConflictRecord.Outcome.SOURCE, source, by)
                : new Ruling(ConflictRecord.Outcome.TARGET, target, by);
    }

    boolean isAbout(Dispute other) {
        return Spot.of(key).equals(Spot.of(other.key));
    }

    boolean repeats(Dispute other) {
        return isAbout(other)
                && kind == other.kind
                && Images.same(source, other.source)
                && Images.same(target, other.target);
    }
}
