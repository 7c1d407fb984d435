package dev.millrace.api;

import dev.millrace.change.Problem;
import java.util.List;

/**
 * What the {@link Service} does with one dictionary. How its subscriptions fare is in its {@link Status}.
 *
 * @param account as whom the service runs
 * @param problems why it failed or waits, or else warnings
 */
public record ServiceStatus(State state, String account, List<Problem> problems) {
    public enum State {
        NOT_INSTALLED,
        STOPPED,
        /** Another process has the dictionary open. The service takes over when that closes it. */
        WAITING,
        RUNNING,
        /** It should run, and does not. */
        FAILED
    }

    public ServiceStatus {
        problems = List.copyOf(problems);
    }
}
