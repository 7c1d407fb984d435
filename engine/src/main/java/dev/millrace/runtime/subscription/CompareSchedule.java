package dev.millrace.runtime.subscription;

import dev.millrace.api.CompareReport;
import dev.millrace.api.LoggedEvent;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.spi.SourceContext;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Starts a subscription's periodic compare when it is due, runs its steps, and keeps its outcome for the alerts. */
final class CompareSchedule {
    private static final Duration RETRY_INTERVAL = Duration.ofMinutes(10);

    private final SubscriptionTask task;
    private final SubscriptionAuditor auditor;
    private volatile @Nullable Problem failure;
    private boolean running;
    private Instant notBefore = Instant.MIN;

    CompareSchedule(SubscriptionTask task, SubscriptionAuditor auditor) {
        this.task = task;
        this.auditor = auditor;
    }

    /** Whether the compare under way is the schedule's, and not a caller's. */
    boolean isRunning() {
        return running;
    }

    /** Any thread may ask. */
    @Nullable
    Problem failure() {
        return failure;
    }

    void startIfDue(SubscriptionConfig config) {
        SourceContext context = task.sourceContext();
        Duration every = config.subscription().compareEvery();
        Instant now = context.clock().instant();
        SubscriptionState state = task.state();
        boolean due = now.isAfter(notBefore)
                && isDue(
                        every,
                        config.subscription().compareAt(),
                        state.comparedAt(),
                        now.atZone(ZoneId.systemDefault()));
        if (due
                && !auditor.isComparing()
                && state.isRunning()
                && state.target.inStep()
                // A table that cannot be captured has a stale shadow, against which a stale copy would pass.
                && context.source().health().troubleWith(config.tables()).isEmpty()) {
            notBefore = now.plus(Collections.min(List.of(every, RETRY_INTERVAL)));
            if (auditor.expectsEquality()) {
                auditor.startCompare(true);
                running = true;
            }
        }
    }

    /** A compare of a day or more apart starts at its time of day or, if no engine ran then, when one next does. */
    static boolean isDue(Duration every, @Nullable LocalTime at, Instant last, ZonedDateTime now) {
        if (!every.isPositive()) {
            return false;
        }
        if (at == null || every.toDays() == 0) {
            return now.toInstant().isAfter(last.plus(every));
        }
        ZonedDateTime earliest = last.atZone(now.getZone()).plusDays(every.toDays() - 1);
        ZonedDateTime thatDay = earliest.toLocalDate().atTime(at).atZone(now.getZone());
        ZonedDateTime due = thatDay.isAfter(earliest)
                ? thatDay
                : earliest.toLocalDate().plusDays(1).atTime(at).atZone(now.getZone());
        return !now.isBefore(due);
    }

    void step() {
        try {
            if (auditor.isComparing()) {
                auditor.compareStep(true).ifPresent(report -> {
                    noteOutcome(report);
                    task.events()
                            .byEngine(
                                    LoggedEvent.Kind.COMPARE,
                                    task.name(),
                                    "",
                                    "The scheduled compare has ended. Rows compared: %,d. Rows that differ: %,d."
                                            .formatted(report.total().rows(), report.differenceCount()));
                });
            }
        } catch (ProblemException failed) {
            failure = failed.problem();
        }
        running = auditor.isComparing();
    }

    /** Starts a compare for a caller, in place of any that the schedule has running. */
    void startRequested() {
        running = false;
        auditor.startCompare(false);
    }

    void noteOutcome(CompareReport report) {
        failure = report.repaired() || report.differenceCount() == 0
                ? null
                : Code.TARGET_DIFFERS.problem(
                        "A compare of %s found rows that differ: %,d. %s"
                                .formatted(report.subscription(), report.differenceCount(), report.repairSummary()),
                        "Look at the differences before you repair.");
    }
}
