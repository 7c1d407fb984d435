package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.testing.MariaDbServer;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** The files and servers of which the manual's examples speak. Every place that an example names is moved here. */
final class ExampleWorld implements AutoCloseable {
    private static final Pattern FILE = Pattern.compile(
            "(sqlite:|jsonl:|.*[?&](?:ca|properties)=)?(\\.{0,2}/.*|[\\w/-]+\\.(?:add|adt|db|dbf|jar|jsonl|md|pem|properties|replq|sql))");

    private final Path root;
    private final Map<String, String> addresses = new HashMap<>();
    private @Nullable PostgresServer publisher;

    ExampleWorld(Path root) throws IOException, GeneralSecurityException {
        this.root = root;
        for (String folder : List.of("shop", "/srv/shop", "/srv/stock")) {
            stock(Files.createDirectories(path(folder)));
        }
        Path hub = Files.createDirectories(path("hub"));
        TestTables.create(hub.resolve("prices.dbf"), "SKU C8, PRICE N8.2").append("MR-100", 4);
        TestTables.create(hub.resolve("sales.dbf"), "SALE_ID N8, STORE N3").append(1, 7);
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init((KeyStore) null);
        byte[] anyAuthority = ((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()[0].getEncoded();
        Files.write(Files.createDirectories(path("/etc/millrace")).resolve("ca.pem"), anyAuthority);
    }

    Path path(String named) {
        Path path = (named.startsWith("/")
                        ? root.resolve(named.substring(1))
                        : root.resolve("work").resolve(named))
                .normalize();
        assertThat(path.startsWith(root)).as(named).isTrue();
        return path;
    }

    /** The dictionary of {@code ./shop}, which lists its tables. */
    Path dictionary() {
        return path("shop/shop.add");
    }

    /** A word of an example, with a test's own file or server for the one that it names. */
    String place(String word) {
        if (word.contains("://")) {
            return addresses.computeIfAbsent(word, this::serverFor);
        }
        Matcher file = FILE.matcher(word);
        return file.matches() ? Objects.requireNonNullElse(file.group(1), "") + path(file.group(2)) : word;
    }

    /** The same for a source, which may be a PostgreSQL database or a FoxPro container. */
    String source(String word) {
        if (word.startsWith("/srv/northwind")) {
            String sample = addresses.computeIfAbsent(
                    "/srv/northwind",
                    _ -> Shared.copy("tables/public/vfp-contacts", path("/srv/northwind"))
                            .toString());
            return word.endsWith(".dbc") ? Path.of(sample, "FOXPRO-DB-TEST.DBC").toString() : sample;
        }
        if (word.startsWith("smb://")) {
            return addresses.computeIfAbsent(word, _ -> {
                SambaServer.Folder share = SambaServer.shared().newFolder();
                stock(share.local());
                return share.address();
            });
        }
        return !word.startsWith("postgresql://")
                ? place(word)
                : addresses.computeIfAbsent(word, _ -> {
                    publisher = publisher == null ? PostgresServer.start(false).logical() : publisher;
                    TestDatabase database = publisher.newDatabase();
                    database.execute(
                            "CREATE TABLE orders (id int PRIMARY KEY, note text)",
                            "INSERT INTO orders VALUES (1, 'first')");
                    return database.address();
                });
    }

    /** Makes {@code shop.add} a dictionary that has replicated a change, unless the page has made it. */
    void replicateShop() {
        if (!Files.exists(path("shop.add"))) {
            MirrorPlan plan =
                    MirrorPlan.of(path("shop"), path("shop-copy").toString()).withDictionary(path("shop.add"));
            try (Engine engine = Millrace.load().mirror(plan).engine()) {
                engine.replication().process();
                TestTables.open(path("shop/orders.dbf")).update(1, "CUST_ID", 8);
                engine.replication().process();
            }
        }
    }

    /** Runs SQL that a page gives for a PostgreSQL source. */
    void executeAtSource(String sql) {
        Objects.requireNonNull(publisher).newDatabase().execute("CREATE TABLE visit (page text)", sql);
    }

    @Override
    public void close() {
        if (publisher != null) {
            publisher.close();
        }
    }

    private String serverFor(String address) {
        return switch (address.replaceFirst("://.*", "")) {
            case "postgresql" -> PostgresServer.shared().newDatabase().address();
            case "mariadb" -> MariaDbServer.shared().newDatabase().address();
            case "smb" -> SambaServer.shared().newFolder().address();
            case "tls", "tcp" ->
                address.replaceFirst("(://(?:[^/]*@)?)[^/]*", "$1127.0.0.1:" + closedPort())
                        .replace("ca=/", "ca=" + root + "/");
            default -> throw new AssertionError("No test server stands in for " + address);
        };
    }

    private static int closedPort() {
        try (ServerSocket bound = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return bound.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void stock(Path folder) {
        TestTables.create(folder.resolve("customers.dbf"), "CUST_ID N6, NAME C30, BALANCE N10.2, ACTIVE L")
                .append(7, "Ada", 10, true);
        TestTables.create(folder.resolve("orders.dbf"), "ORDER_ID N8, CUST_ID N6, ORDERED D")
                .append(1041, 7, "2024-03-01");
        TestTables.create(folder.resolve("orderlines.dbf"), "ORDER_NO N8, LINE N2, QTY N5")
                .append(1041, 1, 2);
        TestTables.create(folder.resolve("products.dbf"), "SKU C8, NAME C30, PRICE N8.2, STOCK N6")
                .append("MR-100", "Flour", 4, 9);
        Millrace.load()
                .create(folder.resolve(folder.getFileName() + ".add"), folder)
                .close();
    }
}
