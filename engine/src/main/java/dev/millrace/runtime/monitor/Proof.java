package dev.millrace.runtime.monitor;

import dev.millrace.api.DecisionRecord;
import dev.millrace.api.NotCopied;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Says since when one subscription's target is proven equal to its source, and notices when that no longer holds. */
final class Proof {
    private @Nullable List<NotCopied> lacking;
    private @Nullable Instant lackingMoreSince;

    /** Goes on from what an earlier engine knew. {@code compared} is what the tables say by themselves. */
    synchronized void resume(SubscriptionStatus last, Optional<Instant> compared) {
        lacking = last.notCopied();
        if (last.verifiedAt() == null && !lacking.isEmpty()) {
            lackingMoreSince = compared.orElse(null);
        }
    }

    /** The oldest of the tables' compares, if each was clean and nothing has been decided about the table since. */
    static Optional<Instant> ofTables(List<TableStatus> tables, List<DecisionRecord> decisions) {
        Map<String, Instant> decidedAt = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        decisions.forEach(decision -> decidedAt.put(decision.table(), decision.time()));
        Instant oldest = null;
        for (TableStatus table : tables) {
            TableStatus.Compared compared = table.lastCompare();
            if (compared == null
                    || compared.differenceCount() > 0
                    || table.skipped() > 0
                    || table.problem() != null
                    || decidedAt.getOrDefault(table.sourceTable(), Instant.MIN).isAfter(compared.time())) {
                return Optional.empty();
            }
            oldest = oldest == null || compared.time().isBefore(oldest) ? compared.time() : oldest;
        }
        return Optional.ofNullable(oldest);
    }

    /** A table or column that the source has gained since a compare, and the target has not, ends its proof. */
    synchronized Optional<Instant> unlessOutgrown(Optional<Instant> compared, List<NotCopied> notCopied) {
        if (lacking != null && !lacking.equals(notCopied) && !new HashSet<>(lacking).containsAll(notCopied)) {
            lackingMoreSince = compared.orElse(null);
        }
        lacking = notCopied;
        return compared.filter(time -> notCopied.isEmpty() || !time.equals(lackingMoreSince));
    }
}
