package dev.millrace.connector.postgres;

import dev.millrace.api.SourceHealth;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.postgres.catalog.CapturedTable;
import dev.millrace.connector.postgres.catalog.CapturedTables;
import dev.millrace.connector.postgres.catalog.ForeignKeys;
import dev.millrace.connector.postgres.catalog.Prerequisites;
import dev.millrace.connector.postgres.connection.SourceAddress;
import dev.millrace.connector.postgres.connection.SourceConnection;
import dev.millrace.connector.postgres.connection.TransactionSnapshot;
import dev.millrace.connector.postgres.inventory.DeclaredSchema;
import dev.millrace.connector.postgres.inventory.DumpedSchema;
import dev.millrace.connector.postgres.inventory.TableNames;
import dev.millrace.connector.postgres.snapshot.SnapshotConnections;
import dev.millrace.connector.postgres.snapshot.SnapshotOverlay;
import dev.millrace.connector.postgres.snapshot.SnapshotReader;
import dev.millrace.connector.postgres.snapshot.WholeTableReader;
import dev.millrace.connector.postgres.stream.ReplicationStream;
import dev.millrace.connector.postgres.stream.StreamLock;
import dev.millrace.connector.postgres.stream.StreamSupervisor;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A PostgreSQL database as a source. Its changes come from a logical slot, which is confirmed only as far as the queue
 * is synced. Its rows come from snapshots, each brought to the queue's head by a marker and a {@link SnapshotOverlay}.
 * Whichever thread needs the stream to move takes the {@link StreamLock} and reads from it.
 */
public final class PostgresSource implements Source {
    /** While changes keep coming, the stream is polled without a pause. */
    private static final Duration ACTIVE_PERIOD = Duration.ofSeconds(1);

    private static final Duration IDLE_REST = Duration.ofMillis(20);
    private static final int READ_ATTEMPTS = 10;

    /** A commit in the queue, and where the transactions before it start that a snapshot lacks. */
    private record Cut(long lsn, List<Long> unseen) {}

    /** Reads within a snapshot, which with the overlay is exact at the LSN. */
    private interface SnapshotWork<T> {
        T run(SourceConnection server, CapturedTable table, SnapshotOverlay overlay, long lsn);
    }

    private final InstantSource clock;
    private final SourceAddress address;
    private final ChangeQueue queue;
    private final CapturedTables captured;
    private final SnapshotConnections readers;
    private final StreamLock streamLock;
    private final ForeignKeys foreignKeys;
    private volatile Instant activeAt = Instant.MIN;

    private PostgresSource(StreamSupervisor.Context context, SourceAddress address) {
        this.address = address;
        clock = context.clock();
        queue = context.queue();
        captured = new CapturedTables(context.disk(), context.folder(), queue);
        foreignKeys = new ForeignKeys(clock, address, captured);
        readers = new SnapshotConnections(address);
        streamLock = new StreamLock(clock, new StreamSupervisor(context, address, captured), readers::close);
    }

    public static boolean accepts(String address) {
        return SourceAddress.accepts(address);
    }

    /** Connects when it first captures. */
    public static PostgresSource open(
            Disk disk, InstantSource clock, String address, String password, Path stateFolder, ChangeQueue queue) {
        return new PostgresSource(
                new StreamSupervisor.Context(disk, clock, stateFolder.resolve("postgres"), queue),
                SourceAddress.parse(address, password));
    }

    /** The same for a login that may change. */
    static PostgresSource open(
            Disk disk, InstantSource clock, Supplier<TargetAddress> login, Path stateFolder, ChangeQueue queue) {
        Supplier<SourceAddress> latest = () -> {
            TargetAddress now = login.get();
            return SourceAddress.parse(now.address(), now.password());
        };
        return new PostgresSource(
                new StreamSupervisor.Context(disk, clock, stateFolder.resolve("postgres"), queue),
                latest.get().following(latest));
    }

    /** Has the next step connect anew, without the pause that a failed login has earned. */
    void reconnect() {
        streamLock.reconnect();
    }

    /** Keeps away from the slot for as long as there is a reason, as a copy of a dictionary must. */
    @Override
    public void holdWhile(Supplier<Optional<Problem>> reason) {
        streamLock.holdWhile(reason);
    }

    @Override
    public void publish(List<Published> tables) {
        streamLock.want(tables);
    }

    /** The timer's call never asks for another, so that a busy source holds up nobody who waits for a first look. */
    @Override
    public boolean capture(boolean thorough) {
        if (thorough) {
            return streamLock.catchUp();
        }
        if (streamLock.poll()) {
            activeAt = clock.instant();
        }
        return false;
    }

    @Override
    public Duration rest(Duration interval) {
        return activeAt.plus(ACTIVE_PERIOD).isAfter(clock.instant())
                ? Duration.ZERO
                : Collections.min(List.of(interval, IDLE_REST));
    }

    @Override
    public SourceHealth health() {
        return streamLock.health();
    }

    @Override
    public Optional<TableSchema> schema(String table) {
        return captured.named(table).map(CapturedTable::schema);
    }

    @Override
    public Chunk read(String table, String cursor) {
        return exactly(
                table, (server, known, overlay, lsn) -> new SnapshotReader(server, known, overlay, lsn).read(cursor));
    }

    @Override
    public void readWhole(String table, Consumer<Snapshot> work) {
        exactly(table, (server, known, overlay, lsn) -> {
            work.accept(new WholeTableReader(server, known, overlay, lsn));
            return true;
        });
    }

    @Override
    public boolean repeats(String table, String cursor) {
        return captured.named(table)
                .filter(known -> SnapshotReader.isStale(known, cursor))
                .isPresent();
    }

    @Override
    public Chunk find(String table, List<Row> keys) {
        return exactly(
                table, (server, known, overlay, lsn) -> new SnapshotReader(server, known, overlay, lsn).find(keys));
    }

    @Override
    public Commit mark() {
        return streamLock.following(supervisor -> {
            streamLock.passMarker();
            Commit commit = supervisor.stream().appender().mark();
            queue.sync();
            return commit;
        });
    }

    /** It asks no questions. */
    @Override
    public void approve(String table) {}

    @Override
    public List<Relation> relations() {
        return foreignKeys.relations();
    }

    @Override
    public List<String> tableNames() {
        return fromCatalog((_, names) -> names.all());
    }

    @Override
    public Map<String, Problem> obstacles(List<String> tables) {
        return fromCatalog((server, names) -> new Prerequisites(server).obstacles(names.entries(tables)));
    }

    @Override
    public SourceSchema declaredSchema() {
        return fromCatalog(DeclaredSchema::read);
    }

    @Override
    public List<SchemaStatement> dumpSchema(String dialect) {
        return dialect.equals(DumpedSchema.DIALECT)
                ? fromCatalog((server, names) -> DumpedSchema.read(server, names, System.getenv()))
                : List.of();
    }

    @Override
    public boolean burdensItsServer() {
        return true;
    }

    @Override
    public void release() {
        streamLock.release();
    }

    @Override
    public OptionalLong backlogAfter(long replqLsn) {
        return OptionalLong.empty();
    }

    @Override
    public long replqLsn(Commit commit) {
        return 0;
    }

    @Override
    public void close() {
        try (readers) {
            streamLock.close();
        }
    }

    private <T> T fromCatalog(BiFunction<SourceConnection, TableNames, T> read) {
        try (SourceConnection server = SourceConnection.connect(address)) {
            return read.apply(
                    server,
                    new TableNames(
                            server,
                            streamLock.wanted().stream().map(Published::table).toList()));
        }
    }

    private <T> T exactly(String name, SnapshotWork<T> work) {
        for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
            CapturedTable table = captured(name);
            Optional<T> result = readers.inTransaction(
                    table,
                    server -> cut(table, server)
                            .flatMap(cut -> SnapshotOverlay.read(queue, cut.unseen(), table.schema())
                                    .map(overlay -> work.run(server, table, overlay, cut.lsn()))));
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw Code.SOURCE_UNAVAILABLE.exception(
                "Table %s keeps being altered, or has a large transaction that is committed and not yet visible."
                        .formatted(name),
                "If that lasts, check that the source's synchronous standby is there.");
    }

    /** Empty if the table was not as we knew it. All that the snapshot sees committed before the marker. */
    private Optional<Cut> cut(CapturedTable locked, SourceConnection reader) {
        return streamLock.following(supervisor -> {
            ReplicationStream stream = supervisor.stream();
            // Within the stream lock, so that no newer snapshot settles a transaction that this one does not see.
            TransactionSnapshot snapshot = TransactionSnapshot.take(reader);
            String marker = stream.emitMarker();
            while (!stream.appender().hasPassed(marker)) {
                streamLock.requireOpen();
                stream.pump(marker);
            }
            if (captured.named(locked.schema().name()).filter(locked::equals).isPresent() && stream.isCurrent(locked)) {
                return Optional.of(new Cut(queue.head().lsn(), stream.unseenBy(snapshot)));
            }
            supervisor.expireTimers();
            streamLock.passMarker();
            return Optional.empty();
        });
    }

    private CapturedTable captured(String name) {
        health().troubles().stream()
                .filter(trouble -> trouble.table().equalsIgnoreCase(name))
                .findFirst()
                .ifPresent(trouble -> {
                    throw new ProblemException(trouble.problem());
                });
        return captured.named(name)
                .filter(table -> !table.schema().key().isEmpty())
                .orElseThrow(() -> Code.TABLE_UNAVAILABLE.exception(
                        "Table %s has not been captured yet, or has lost its key.".formatted(name),
                        "Process the queues first."));
    }
}
