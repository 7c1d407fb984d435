package dev.millrace.api;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Writes tables as they were into a new folder or an empty database. It touches neither source nor subscriptions. */
public interface Rewind extends AutoCloseable {
    /**
     * What to write, and where.
     *
     * @param to the tables are as at the last whole pass at or before it. LSN 0 is the first load
     * @param target an address as for a subscription.
     * @param base the folder at which a relative path in it starts
     */
    record Request(PointInTime to, List<String> tables, String target, Path base, String user, String password) {
        public Request {
            tables = List.copyOf(tables);
        }

        /** A relative path starts at the caller's working folder. */
        public Request(PointInTime to, List<String> tables, String target, String user, String password) {
            this(to, tables, target, Path.of("").toAbsolutePath(), user, password);
        }

        /** Leaves out the password. */
        @Override
        public String toString() {
            return "rewind to " + to;
        }
    }

    record Written(String table, long rows) {}

    /** {@code notes} say what the target did not get, such as a table that was first captured later. */
    record Report(Flashback.Moment moment, List<Written> tables, List<String> notes) {}

    /** Rebuilds every table before it writes any. After a kill or a failure, the same request starts over. */
    Report run();

    /** How far {@link #run} has come. It never waits. */
    Optional<Progress> progress();

    /** After a refusal, the nearest point that can be reached, if there is one. */
    Optional<PointInTime> nearest();

    /** Cancels a run that is under way. */
    @Override
    void close();
}
