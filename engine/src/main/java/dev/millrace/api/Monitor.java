package dev.millrace.api;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** History, alerts and the tracer. */
public interface Monitor {
    /** A subscription over a few seconds: its worst lag, and the changes that it wrote per second. */
    record Sample(Instant time, long lagMillis, double rate) {}

    /** Raised once when a condition begins, and once more with {@code cleared} when it ends. No row values. */
    record Alert(long id, Instant time, Kind kind, String subscription, String message, boolean cleared) {}

    enum Kind {
        LAG,
        SILENCE,
        STOPPED,
        DISK_SPACE,
        RETAINED_WAL,
        COMPARE_FAILED
    }

    /**
     * When to raise alerts, and whom else to tell.
     *
     * @param silence how long the source or a target may go unchecked while the timer runs
     * @param webhook an address that is sent each alert as JSON, or empty
     * @param command a program and its arguments, which is given each alert as JSON on its input, or empty
     */
    record AlertSettings(
            boolean enabled, Duration lag, Duration silence, long freeDiskBytes, String webhook, List<String> command) {
        public static final AlertSettings DEFAULT =
                new AlertSettings(true, Duration.ofMinutes(1), Duration.ofMinutes(5), 1L << 30, "", List.of());
    }

    /** One leg of a tracer's way. {@code took} is null if the marker did not get through. */
    record Hop(String from, String to, @Nullable Duration took) {}

    /** The last hour, oldest first, also from before a restart. Does no I/O. */
    List<Sample> history(String subscription);

    /** The recent alerts and all-clears whose id is above the given one, oldest first. Does no I/O. */
    List<Alert> alertsAfter(long id);

    /** What each of a subscription's extensions has done, in their order. Does no I/O. */
    List<ExtensionCounts> extensions(String subscription);

    AlertSettings alertSettings();

    void setAlertSettings(AlertSettings settings);

    /** Sends a marker from the source through the queue into each enabled subscription's target. */
    List<Hop> trace();
}
