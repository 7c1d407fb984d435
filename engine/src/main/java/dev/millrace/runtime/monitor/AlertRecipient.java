package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.change.Code;
import java.time.Duration;

/** Someone outside who is told of alerts. */
interface AlertRecipient {
    Duration PATIENCE = Duration.ofSeconds(10);
    /** The code of a problem after which some of the recipients have the alert. */
    Code TAKEN_BY_SOME = Code.TARGET_REFUSED;

    /** Returns once the alert has been taken, or throws a problem that quotes no secret. */
    void take(Alert alert) throws InterruptedException;
}
