package dev.millrace.api;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;

/** A place in a dictionary's history, as someone names it. */
public sealed interface PointInTime {
    record Lsn(long lsn) implements PointInTime {
        @Override
        public String toString() {
            return "LSN " + lsn;
        }
    }

    record Time(Instant time) implements PointInTime {
        @Override
        public String toString() {
            return TypedTime.format(time, ZoneId.systemDefault());
        }
    }

    /** The head of the queue when it is read, which for an undo is after its own capture. */
    record Now() implements PointInTime {
        @Override
        public String toString() {
            return "now";
        }
    }

    /** Reads an LSN, or a time in this machine's zone unless it names another. Refuses text that could mean two moments. */
    static PointInTime parse(String text) {
        return parse(text, ZonedDateTime.now(ZoneId.systemDefault()));
    }

    static PointInTime parse(String text, ZonedDateTime now) {
        return TypedTime.parse(text, now);
    }

    /** The text that {@link #parse} reads as this point. */
    default String typed() {
        return this instanceof Lsn(long lsn) ? Long.toString(lsn) : toString();
    }
}
