package dev.millrace.simulation;

import ch.qos.logback.classic.Level;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Schedules provoke faults by the thousand, and each would be logged. */
abstract class WithSilentLog {
    private Level logLevel;

    @BeforeEach
    void silenceExpectedWarnings() {
        logLevel = Simulate.setLogLevel(Level.OFF);
    }

    @AfterEach
    void restoreLogLevel() {
        Simulate.setLogLevel(logLevel);
    }
}
