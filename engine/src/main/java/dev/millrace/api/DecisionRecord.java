package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One entry in the log of decisions.
 *
 * @param skipped how many changes it left out and keeps for {@link Repairs#replay}
 * @param skippedByTable the same count by source table, since a transaction may have changed several
 */
public record DecisionRecord(
        Instant time,
        String user,
        Decision decision,
        String table,
        Problem cause,
        long skipped,
        @Nullable Instant replayedAt,
        Map<String, Long> skippedByTable) {
    public DecisionRecord(
            Instant time,
            String user,
            Decision decision,
            String table,
            Problem cause,
            long skipped,
            @Nullable Instant replayedAt,
            @Nullable Map<String, Long> skippedByTable) {
        this.time = time;
        this.user = user;
        this.decision = decision;
        this.table = table;
        this.cause = cause;
        this.skipped = skipped;
        this.replayedAt = replayedAt;
        this.skippedByTable =
                skippedByTable != null ? Map.copyOf(skippedByTable) : skipped == 0 ? Map.of() : Map.of(table, skipped);
    }
}
