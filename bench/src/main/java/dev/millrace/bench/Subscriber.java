package dev.millrace.bench;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Replication;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One copy of a PostgreSQL source, which moves only between {@link #start} and {@link #stop}. */
abstract sealed class Subscriber {
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    final TestDatabase source;
    final TestDatabase target;

    private Subscriber(TestDatabase source, TestDatabase target) {
        this.source = source;
        this.target = target;
    }

    /** What is not timed. */
    abstract void prepare();

    abstract void start();

    abstract void stop();

    /** Frees the slot and the target's disk. */
    abstract void drop();

    /** Runs until a query on the target gives true. */
    final void runUntil(String condition, Timings timings) throws Exception {
        prepare();
        try (Connection connection = target.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CHECKPOINT");
            timings.time(() -> {
                start();
                await(statement, condition, Duration.ofMillis(5));
            });
        }
        stop();
    }

    /** A query that is true once the first copy is complete. */
    abstract String loaded();

    static void await(Statement statement, String condition, Duration pause) throws SQLException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            try (ResultSet result = statement.executeQuery(condition)) {
                if (result.next() && result.getBoolean(1)) {
                    return;
                }
            } catch (SQLException e) {
                // The table may be still to come.
                if (!"42P01".equals(e.getSQLState())) {
                    throw e;
                }
            }
            if (System.nanoTime() - deadline > 0) {
                throw new IllegalStateException("Waited in vain for: " + condition);
            }
            LockSupport.parkNanos(pause.toNanos());
        }
    }

    /** PostgreSQL's own logical replication, with its defaults, of the publication {@code everything}. */
    static final class Native extends Subscriber {
        private final String name = "native_" + Long.toHexString(System.nanoTime());

        Native(TestDatabase source, TestDatabase target) {
            super(source, target);
            target.execute("CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION everything WITH (enabled = false)"
                    .formatted(name, source.address()));
        }

        @Override
        void prepare() {
            Rig.await(
                    "the last worker has ended",
                    () -> source.query("SELECT 1 FROM pg_replication_slots WHERE active")
                            .isEmpty());
        }

        @Override
        void start() {
            target.execute("ALTER SUBSCRIPTION " + name + " ENABLE");
        }

        @Override
        void stop() {
            Rig.await(
                    "all tables are ready",
                    () -> target.query("SELECT 1 FROM pg_subscription_rel WHERE srsubstate <> 'r'")
                            .isEmpty());
            target.execute("ALTER SUBSCRIPTION " + name + " DISABLE");
            prepare();
        }

        @Override
        void drop() {
            target.execute("DROP SUBSCRIPTION " + name, "DROP SCHEMA public CASCADE");
        }

        /** The rows are in by this state. The handshake that follows may take a second, and is not held against it. */
        @Override
        String loaded() {
            return "SELECT bool_and(srsubstate IN ('f', 's', 'r')) FROM pg_subscription_rel";
        }
    }

    /** A mirror. If {@code queuesFirst}, the backlog is in its queue before the clock starts. */
    static final class Ours extends Subscriber {
        private final MirrorPlan plan;
        private final boolean queuesFirst;
        private @Nullable Mirror mirror;

        Ours(TestDatabase source, TestDatabase target, Path folder, boolean queuesFirst) throws IOException {
            super(source, target);
            this.queuesFirst = queuesFirst;
            plan = MirrorPlan.of(source.address(), target.address())
                    .withDictionary(Files.createTempDirectory(folder, "state").resolve("mirror.add"));
        }

        @Override
        void prepare() {
            Replication replication = open().engine().replication();
            if (queuesFirst) {
                replication.pause(open().subscription());
                replication.process();
                replication.resume(open().subscription());
            }
        }

        @Override
        void start() {
            open().engine().replication().start(Replication.DEFAULT_INTERVAL);
        }

        @Override
        void stop() {
            open().engine().close();
            mirror = null;
        }

        @Override
        void drop() {
            Engine engine = open().engine();
            engine.setup().apply(new Edit.DropSubscription(open().subscription()));
            engine.replication().dropSlot();
            stop();
            target.execute("DROP SCHEMA public CASCADE");
        }

        @Override
        String loaded() {
            return "SELECT notes ~ 'FOLLOW' AND notes !~ 'LOAD' FROM millrace_checkpoint";
        }

        private Mirror open() {
            if (mirror == null) {
                mirror = Millrace.load().mirror(plan);
            }
            return mirror;
        }
    }
}
