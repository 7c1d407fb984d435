package dev.millrace.spi;

import dev.millrace.api.SourceHealth;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.spi.inventory.TableDetails;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where changes come from. It is the only writer of its queue. One thread calls {@link #capture}, while any others
 * may call the rest. No method sleeps or starts a thread that outlives it.
 */
public interface Source extends AutoCloseable {
    /** A table to capture, the columns that identify its rows, and those that any article uses. */
    record Published(TableEntry table, List<String> identity, ColumnUsage usage) {
        public Published(TableEntry table, List<String> identity, @Nullable ColumnUsage usage) {
            this.table = table;
            this.identity = identity;
            this.usage = usage == null ? ColumnUsage.ALL : usage;
        }

        public Published(TableEntry table, List<String> identity) {
            this(table, identity, ColumnUsage.ALL);
        }
    }

    /**
     * Rows exactly as they were at a commit that is synced in the queue.
     *
     * @param next the cursor for the rest of the table, which holds across restarts; null after the last chunk
     * @param done how many of the table's rows the scan has passed, roughly
     * @param total exactly how many rows the table had at that commit, or -1
     * @param estimate roughly how many, to show progress by
     */
    record Chunk(
            TableSchema schema,
            long lsn,
            List<Row> rows,
            @Nullable String next,
            long done,
            long total,
            long estimate) {
        public Chunk(TableSchema schema, long lsn, List<Row> rows, @Nullable String next, long done, long total) {
            this(schema, lsn, rows, next, done, total, total);
        }
    }

    /** All of a table's rows exactly as they were at a commit that is synced in the queue. */
    interface Snapshot {
        TableSchema schema();

        long lsn();

        /** Each call gives the same rows, in any order. The chunks have no cursors. */
        void scan(Consumer<Chunk> chunks);
    }

    /** Sets the tables to capture from now on. Others are forgotten. */
    void publish(List<Published> tables);

    /**
     * Queues and syncs what has changed. It never throws for one table's trouble: see {@link #health}.
     *
     * @param thorough read every table whatever its times say, so that all that was written before the call is found
     * @return whether another call should follow at once; a thorough pass is complete when this is false
     */
    boolean capture(boolean thorough);

    /** How long the timer rests after a capture that asked for no other. A source that streams needs less. */
    default Duration rest(Duration interval) {
        return interval;
    }

    /** Whether a server keeps its log for us from the first capture on, so that none may begin without a subscription. */
    default boolean burdensItsServer() {
        return false;
    }

    /** Lifts that burden. Changes are missed until a capture takes it on again. */
    default void release() {}

    /** Keeps away from what its server holds for us for as long as there is a reason, as a copy of a dictionary must. */
    default void holdWhile(Supplier<Optional<Problem>> reason) {}

    /** Has a source that could see half of a commit of ours call {@code finishing} first, and wait while that gives a reason. */
    default void sweepAfter(Supplier<Optional<Problem>> finishing) {}

    /** Never waits for a capture that is under way. */
    SourceHealth health();

    /**
     * The start of the oldest complete look at these tables: what was written to them before it is in the queue.
     * Empty until each has had one. The {@link #health} has the same for all tables.
     */
    default Optional<Instant> checkedAt(Collection<String> tables) {
        return Optional.ofNullable(health().checkedAt());
    }

    /** When capture last got through a step. A complete look at a large table can be minutes older. */
    default Optional<Instant> activeAt() {
        return Optional.ofNullable(health().checkedAt());
    }

    /** Whether a commit ends a whole pass, rather than a look at some tables or at part of one. */
    default boolean isWhole(Commit commit) {
        return true;
    }

    /** A published table's schema at the head of the queue, or empty until it has first been captured. */
    Optional<TableSchema> schema(String table);

    /**
     * The next few megabytes of a table; the first cursor is empty. A scan gives every row that stays unchanged
     * from its start to its end. It gives one twice only if {@link #repeats} says so.
     */
    Chunk read(String table, String cursor);

    /** How a table is read that has no key, and may hold equal rows. The snapshot lasts as long as the work. */
    default void readWhole(String table, Consumer<Snapshot> work) {
        throw Code.NO_IDENTITY.exception(
                "This source cannot tell the rows of table %s apart by their values.".formatted(table),
                "Name the columns that identify them.");
    }

    /** Whether reading from this cursor starts the table over, as after a PACK. */
    boolean repeats(String table, String cursor);

    /** The rows that have the keys of these, which may be of any schema whose key columns are in the same order. */
    Chunk find(String table, List<Row> keys);

    /** Queues and syncs an empty transaction, whose arrival in a target proves the whole way. */
    Commit mark();

    /** Answers yes to the question that is held about a table or, for the empty name, about the whole source. */
    void approve(String table);

    /** Answers that the records about which a table's question asks are not rows. */
    default void ignore(String table) {}

    /** The relations that the source's own catalog declares between its published tables. */
    default List<Relation> relations() {
        return List.of();
    }

    /** What keeps some of these unpublished tables from being published, by their names. */
    default Map<String, Problem> obstacles(List<String> tables) {
        return Map.of();
    }

    /** Reads afresh what the source declares. It reads no rows, and never waits for a capture. */
    default SourceSchema declaredSchema() {
        return SourceSchema.EMPTY;
    }

    /** The names of all its tables, published or not, as in {@link #declaredSchema}. It is asked often, and must be cheap. */
    default List<String> tableNames() {
        return declaredSchema().tables().stream().map(TableDetails::table).toList();
    }

    /** The source's whole schema in its own statements, in the order to run them; none unless the dialect is its own. */
    default List<SchemaStatement> dumpSchema(String dialect) {
        return List.of();
    }

    /**
     * Tells of the foreign keys that one subscription's target has, in the source's names, in place of those that it
     * told of before. A source that makes up its own transactions must not order or hold rows against them.
     */
    default void noteTargetRelations(String subscription, List<Relation> relations) {}

    /**
     * Where a subscription that OpenADS served up to {@code replqLsn} goes on in our queue: the LSN after which its
     * backlog starts. Empty if it has no backlog there.
     */
    OptionalLong backlogAfter(long replqLsn);

    /** How far into OpenADS's own queue a commit of ours reaches, or 0. */
    long replqLsn(Commit commit);

    @Override
    void close();
}
