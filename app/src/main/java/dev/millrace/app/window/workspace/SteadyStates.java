package dev.millrace.app.window.workspace;

import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import java.time.Duration;

/**
 * Keeps a subscription that is keeping up from flickering. Under the timer a busy source nearly always has some changes
 * on their way, so one that has caught up shows as behind only once the oldest of them is late.
 */
final class SteadyStates {
    private static final Duration LATE = Duration.ofSeconds(2);

    private SteadyStates() {}

    /** The counts stay as they are. */
    static Status of(Status now, Status shown) {
        return now.interval() == null
                ? now
                : new Status(
                        now.time(),
                        now.owned(),
                        now.interval(),
                        now.lsn(),
                        now.queueBytes(),
                        now.source(),
                        now.subscriptions().stream()
                                .map(each -> keepsUp(each, shown) ? each.in(State.CAUGHT_UP) : each)
                                .toList());
    }

    // Coming back takes half the lag, so that one at the limit does not flicker either.
    private static boolean keepsUp(SubscriptionStatus now, Status shown) {
        boolean wasCaughtUp = shown.subscription(now.name())
                .filter(last -> last.state() == State.CAUGHT_UP)
                .isPresent();
        return now.state() == State.BEHIND && now.lag().compareTo(wasCaughtUp ? LATE : LATE.dividedBy(2)) < 0;
    }
}
