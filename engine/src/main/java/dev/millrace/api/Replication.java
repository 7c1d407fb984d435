package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Duration;
import java.util.List;

/** Runs capture and apply, and tells how they are doing. */
public interface Replication {
    Duration DEFAULT_INTERVAL = Duration.ofMillis(200);

    /** Does no I/O, so it may be polled. */
    Status status();

    /** One for each of a subscription's articles. Does no I/O. */
    List<TableStatus> tables(String subscription);

    /** Captures all that has been written, and drains every enabled subscription once. A stopped one tries again. */
    Status process();

    /** Captures and applies by itself from now on. That is remembered until {@link #stop}. */
    void start(Duration interval);

    /** Starts the timer if it was left on when the dictionary was last open on this host and at this path. */
    void startIfLeftOn();

    /** Stops the timer. */
    void stop();

    /** Holds a subscription's changes in the queue, also across restarts. */
    void pause(String subscription);

    /** Ends a pause, and lets a stopped subscription try again. */
    void resume(String subscription);

    /** Answers yes to the questions that hold a subscription up, and returns them. The empty name means all. */
    List<Problem> approve(String subscription);

    /** Gives one of its answers to a question that a subscription's status shows. */
    void answer(String subscription, Hold hold, HoldAnswer answer);

    /** Drops the source's replication slot, so that its server keeps no WAL for us. No subscription may be left. */
    void dropSlot();

    /** Connects to a subscription's target and disconnects, or throws. */
    void testConnection(String subscription);
}
