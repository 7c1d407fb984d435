package dev.millrace.twoway.inflight;

import dev.millrace.spi.Source;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far the branch's queue has been sent to the hub, and which tables take part.
 *
 * @param queueId tells the branch's queue, and the place from which it is fed, from any other
 * @param sentLsn the last commit of that queue that has been dealt with
 * @param branchSerial a serial that the branch's checkpoint has had, and is below only after a restore
 * @param members the tables whose changes at the branch are followed, by their names there in lower case
 */
public record UplinkPosition(
        String queueId, long sentLsn, long branchSerial, boolean restored, Map<String, Member> members) {
    static final UplinkPosition NONE = new UplinkPosition("", 0, 0, false, Map.of());

    /**
     * One table that takes part.
     *
     * @param epoch of the branch's history of the table, or null until that has begun
     * @param sinceLsn changes up to here are from before the table joined
     * @param verified whether it has been compared since the last gap in that history
     * @param inward whether the hub's changes have been passing it by. Release 0.1.0 stored none
     */
    public record Member(
            Source.Published table,
            List<String> hubIdentity,
            @Nullable String epoch,
            long sinceLsn,
            boolean verified,
            @Nullable Boolean inward) {
        public Member verified(boolean now) {
            return new Member(table, hubIdentity, epoch, sinceLsn, now, inward);
        }

        /** As it is when its history has begun anew. */
        public Member in(String nextEpoch, long since) {
            return new Member(table, hubIdentity, nextEpoch, since, false, inward);
        }

        public boolean wasInward() {
            return inward != null && inward;
        }

        public Member inward(boolean now) {
            return new Member(table, hubIdentity, epoch, sinceLsn, verified, now);
        }
    }

    public UplinkPosition {
        members = Collections.unmodifiableMap(new TreeMap<>(members));
    }

    public List<Source.Published> tables() {
        return members.values().stream().map(Member::table).toList();
    }

    public UplinkPosition sentTo(long lsn) {
        return new UplinkPosition(queueId, lsn, branchSerial, restored, members);
    }

    public UplinkPosition seenAt(long serial) {
        return new UplinkPosition(queueId, sentLsn, serial, restored, members);
    }

    public UplinkPosition afterRestore() {
        return new UplinkPosition(queueId, sentLsn, branchSerial, true, members);
    }

    public UplinkPosition with(String table, @Nullable Member member) {
        Map<String, Member> changed = new HashMap<>(members);
        changed.compute(table, (_, _) -> member);
        return new UplinkPosition(queueId, sentLsn, branchSerial, restored, changed);
    }
}
