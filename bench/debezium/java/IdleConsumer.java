import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Takes Debezium's events unserialised, and looks only for the last. Each line of input is a database's address and a
 * round, {@code subscribe} or {@code copy}. The answer is the time from the first event to the last, which leaves out the
 * engine's start.
 */
final class IdleConsumer implements DebeziumEngine.ChangeConsumer<RecordChangeEvent<SourceRecord>> {
    private final Predicate<SourceRecord> isLast;
    private final CompletableFuture<Duration> time = new CompletableFuture<>();
    private long startNanos;

    private IdleConsumer(Predicate<SourceRecord> isLast) {
        this.isLast = isLast;
    }

    public static void main(String[] arguments) {
        try {
            serve(Path.of(arguments[0]));
        } catch (Exception failure) {
            failure.printStackTrace();
            // The engine's threads would keep the process alive.
            System.exit(1);
        }
    }

    private static void serve(Path folder) throws Exception {
        IO.println("ready");
        for (String line = IO.readln(); line != null; line = IO.readln()) {
            String[] words = line.split(" ");
            String task = words[1];
            IdleConsumer consumer = new IdleConsumer(
                    task.matches("\\d+") ? event -> endsRound(event, Integer.parseInt(task)) : IdleConsumer::endsCopy);
            IO.println(consumer.run(settings(URI.create(words[0]), folder, task.equals("copy"))));
        }
    }

    @Override
    public void handleBatch(
            List<RecordChangeEvent<SourceRecord>> events,
            DebeziumEngine.RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
            throws InterruptedException {
        if (events.isEmpty()) {
            return;
        }
        startNanos = startNanos == 0 ? System.nanoTime() : startNanos;
        Duration soFar = Duration.ofNanos(System.nanoTime() - startNanos);
        committer.markProcessed(events.getLast());
        committer.markBatchFinished();
        if (isLast.test(events.getLast().record())) {
            time.complete(soFar);
        }
    }

    private Duration run(Properties settings) throws Exception {
        DebeziumEngine<RecordChangeEvent<SourceRecord>> engine = DebeziumEngine.create(
                        ChangeEventFormat.of(Connect.class))
                .using(settings)
                .using((_, message, cause) -> time.completeExceptionally(new IllegalStateException(message, cause)))
                .notifying(this)
                .build();
        Thread thread = Thread.ofPlatform().daemon().start(engine);
        Duration taken = time.get(2, TimeUnit.MINUTES);
        engine.close();
        thread.join();
        return taken;
    }

    private static boolean endsCopy(SourceRecord event) {
        return "last".equals(((Struct) event.value()).getStruct("source").getString("snapshot"));
    }

    private static boolean endsRound(SourceRecord event, int round) {
        return event.topic().endsWith(".done") && ((Struct) event.key()).getInt32("round") == round;
    }

    private static Properties settings(URI address, Path folder, boolean copies) {
        String database = address.getPath().substring(1);
        String name = copies ? UUID.randomUUID().toString() : database;
        Properties settings = new Properties();
        settings.put("name", name);
        settings.put("topic.prefix", name);
        settings.put("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.put("database.hostname", address.getHost());
        settings.put("database.port", Integer.toString(address.getPort()));
        settings.put("database.user", address.getUserInfo());
        settings.put("database.dbname", database);
        settings.put("plugin.name", "pgoutput");
        settings.put("slot.name", "debezium");
        settings.put("publication.name", "everything");
        settings.put("publication.autocreate.mode", "disabled");
        settings.put("snapshot.mode", copies ? "initial_only" : "initial");
        if (!copies) {
            settings.put("snapshot.include.collection.list", "public.done");
        }
        // The markers of the other contestants, which would follow the row that ends a round.
        settings.put("message.prefix.exclude.list", "millrace");
        settings.put("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
        settings.put(
                "offset.storage.file.filename",
                folder.resolve(name + ".offsets").toString());
        settings.put("offset.flush.interval.ms", "1000");
        // Its defaults of 2,048 events and 500 ms would hold it back.
        settings.put("max.batch.size", "8192");
        settings.put("max.queue.size", "32768");
        settings.put("poll.interval.ms", "5");
        settings.put("extended.headers.enabled", "false");
        return settings;
    }
}
