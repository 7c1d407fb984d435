package dev.millrace.app.demo;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.Replication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableSession;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** A busy shop in a temporary folder, with a copy in a branch's folder and one in SQLite. Closing it removes all that. */
public final class Demo implements AutoCloseable {
    private static final String PUBLICATION = "sales";
    private static final long SEED = 1;
    private static final int MEAN_PAUSE_MILLIS = 30;

    private final Path folder;
    private final Engine engine;
    private final CountDownLatch closingTime = new CountDownLatch(1);
    private final CompletableFuture<Void> writer;
    private final Thread atExit = new Thread(this::remove, "demo-cleanup");
    private boolean removed;

    private Demo(Path folder, Engine engine) {
        this.folder = folder;
        this.engine = engine;
        this.writer = CompletableFuture.runAsync(
                this::keepShop,
                work -> Thread.ofPlatform().name("demo-shop").daemon().start(work));
    }

    /** Opens the shop, and starts its writer and the engine's timer. */
    public static Demo start(Millrace millrace) {
        Path folder;
        try {
            folder = Files.createTempDirectory("millrace-demo-");
            Files.createDirectory(folder.resolve("shop"));
            Files.createDirectory(folder.resolve("branch"));
        } catch (IOException e) {
            throw ProblemException.io("make a folder for the demo", e);
        }
        try {
            Demo demo = new Demo(folder, openShop(millrace, folder.resolve("shop")));
            Runtime.getRuntime().addShutdownHook(demo.atExit);
            return demo;
        } catch (RuntimeException failed) {
            delete(folder);
            throw failed;
        }
    }

    public Engine engine() {
        return engine;
    }

    /** Lets the writer finish its transaction, and ends it. */
    public void stopWriting() {
        closingTime.countDown();
        writer.join();
    }

    @Override
    public void close() {
        remove();
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException exiting) {
            // The hook runs anyway, and finds nothing left to do.
        }
    }

    private static Engine openShop(Millrace millrace, Path shop) {
        List<Edit> edits = new ArrayList<>(List.of(
                new Edit.CreatePublication(new Publication(PUBLICATION, "Customers, products and orders", true))));
        for (TableSchema table : ShopTables.ALL) {
            millrace.createTable(shop.resolve(table.name() + ".dbf"), table);
            edits.add(new Edit.CreateArticle(Article.of(PUBLICATION, table.name(), table.keyNames())));
        }
        edits.add(new Edit.CreateSubscription(Subscription.of("branch", PUBLICATION, "../branch")));
        edits.add(new Edit.CreateSubscription(Subscription.of("reporting", PUBLICATION, "sqlite:../reporting.db")));
        Engine engine = millrace.create(shop.resolve("shop.add"), shop);
        try (TableSession session = engine.tables().session()) {
            engine.setup().apply(edits);
            ShopTables.fill(session, new Random(SEED));
            engine.replication().start(Replication.DEFAULT_INTERVAL);
            return engine;
        } catch (RuntimeException failed) {
            engine.close();
            throw failed;
        }
    }

    private void keepShop() {
        Random random = new Random(SEED);
        try (TableSession session = engine.tables().session()) {
            Shopkeeper shopkeeper = new Shopkeeper(session, random);
            while (!closingTime.await(random.nextInt(2 * MEAN_PAUSE_MILLIS), TimeUnit.MILLISECONDS)) {
                try {
                    shopkeeper.work();
                } catch (ProblemException refused) {
                    // A visitor who edits the tables can get in the shop's way; the next order may succeed.
                    LoggerFactory.getLogger(Demo.class).warn("The demo's shop lost an order: {}", refused.problem());
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void remove() {
        if (removed) {
            return;
        }
        removed = true;
        try (Engine _ = engine) {
            stopWriting();
        } finally {
            delete(folder);
        }
    }

    private static void delete(Path folder) {
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw ProblemException.io("remove the demo's folder", e);
        }
    }
}
