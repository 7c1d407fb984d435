package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Monitor;
import dev.millrace.api.Subscription;
import dev.millrace.json.Json;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** With a marker in every row and password, every error that can be provoked is, and all that is said is searched. */
class SecrecyTest extends CliFixture {
    private static final String MARKER = "S3CRET";
    /** Where rows wait to be sent, and where passwords belong. */
    private static final Pattern MAY_HOLD_IT = Pattern.compile("(queue|shadow|writes)/.*|passwords\\.json");

    private final StringBuilder said = new StringBuilder();
    private final List<String> posted = new CopyOnWriteArrayList<>();

    @Test
    void noMistakeOnTheCommandLineIsQuoted() throws IOException {
        table("items", "ID N5, NAME C10, BORN D").append(1, MARKER);
        mirror(0, folder.resolve("copy"));
        int closed = closedPort();

        for (String address : List.of(
                "postgresql:/me:%s@127.0.0.1:%d/db",
                "postgresql//me:%s@127.0.0.1:%d/db",
                "me:%s@127.0.0.1:%d/db",
                "password=%s host=127.0.0.1 port=%d",
                "mysql://me:%s@127.0.0.1:%d/db",
                "postgresql://me:%s@127.0.0.1:%d",
                "postgresql://me:%s@127.0.0.1:%d/db?sslmode=none",
                "mariadb://me:%s@127.0.0.1:%d/db?sslMode=none",
                "postgresql://127.0.0.1:%2$d/db?sslpassword=%1$s",
                "kafka://me:%s@127.0.0.1:%d/a/b",
                "tls://me:%s@127.0.0.1:%d/x?ca=absent",
                "millrace://%s@127.0.0.1:%d")) {
            String typed = address.formatted(MARKER, closed);
            hear(exits(1, "check", source(), typed));
            hear(exits(
                    1, "sql", dictionary(), "EXECUTE PROCEDURE sp_TestReplicationConnection('%s')".formatted(typed)));
            hear(mirror(1, typed));
            if (!typed.contains("://")) {
                hear(exits(
                        1,
                        "sql",
                        dictionary(),
                        "EXECUTE PROCEDURE sp_CreateSubscription('s', 'mirror', '%s')".formatted(typed)));
            }
            hear(exits(2, "status", dictionary(), typed));
        }
        for (String statement : List.of(
                "INSERT INTO items (ID) VALUES ('%s')",
                "INSERT INTO items (ID, BORN) VALUES (2, '%s')",
                "INSERT INTO items (ID, NAME) VALUES (2, '%s is too long')",
                "INSERT INTO items (ID, NAME) VALUES (2, '%s顧')",
                "INSERT INTO items (ID, NAME) VALUES (1, '%s')",
                "UPDATE items SET NAME = '%s",
                "DELETE FROM items WHERE ID = '%s' +",
                "SELECT * FROM items WHERE NAME '%s'",
                "EXECUTE PROCEDURE sp_CreateSubscription('a', 'b', 'c', 'd', '%s', 1)",
                "EXECUTE PROCEDURE sp_ModifySubscriptionProperty('nobody', 'PASSWORD', '%s')")) {
            hear(exits(1, "sql", dictionary(), statement.formatted(MARKER)));
        }
        hear(exits(1, "status", dictionary(), "--json"));
        hear(exits(0, "export", dictionary()));

        assertNothingHoldsTheMarker();
    }

    @Test
    void noLogMetricAlertOrStatusOfAServiceHasARowOrAPassword() throws Exception {
        TestTables items = table("items", "ID C20, NAME C20, BORN D");
        TestTables twins = table("twins", "ID C20");
        items.append(MARKER + 1, "");
        twins.append(MARKER);
        mirror(0, folder.resolve("copy"));
        List<TestDatabase> databases = Stream.of(TestDatabase.Kind.values())
                .map(kind -> kind.create(folder))
                .toList();
        Map<String, String> targets = new TreeMap<>();
        for (TestDatabase database : databases) {
            targets.put("clash" + targets.size(), database.address());
        }
        TestDatabase narrow = TestDatabase.Kind.POSTGRESQL.create(folder);
        narrow.execute("CREATE TABLE items (id varchar(20) PRIMARY KEY, name varchar(2), born date)");
        targets.put("narrow \"\\{=cmd}", narrow.address());
        targets.put("dirty", "jsonl:" + folder.resolve("events.jsonl"));
        for (TestDatabase database : databases.subList(0, 2)) {
            targets.put(
                    "login" + targets.size(), database.address().replaceFirst("//[^@]*@", "//nobody:" + MARKER + "@"));
        }
        targets.put("file", Files.createFile(folder.resolve("two\nlines")).toString());
        int stoppable = targets.size() + 1;
        for (String scheme : List.of("postgresql", "mariadb", "kafka", "tcp", "tls")) {
            targets.put("away " + scheme, "%s://me:%s@127.0.0.1:%d/db".formatted(scheme, MARKER, closedPort()));
        }
        targets.put(
                "away receiver",
                "millrace://:m1%s@127.0.0.1:%d".formatted(MARKER.repeat(11).substring(0, 64), closedPort()));

        AtomicBoolean refusesNext = new AtomicBoolean();
        HttpServer webhook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        webhook.createContext("/", exchange -> {
            posted.add(new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8));
            exchange.sendResponseHeaders(refusesNext.getAndSet(false) ? 500 : 204, -1);
            exchange.close();
        });
        webhook.start();
        Path told = folder.resolve("told $(x); 'y'.jsonl");
        try (Engine engine = Engine.open(dictionary())) {
            String publication =
                    engine.setup().definitions().publications().getFirst().name();
            targets.forEach((name, target) ->
                    engine.setup().apply(new Edit.CreateSubscription(Subscription.of(name, publication, target))));
            engine.replication().process();
            engine.monitor()
                    .setAlertSettings(new Monitor.AlertSettings(
                            true,
                            Duration.ofHours(1),
                            Duration.ofHours(1),
                            0,
                            "http://127.0.0.1:%d/hook"
                                    .formatted(webhook.getAddress().getPort()),
                            List.of("tee", "-a", told.toString())));
        }
        databases.forEach(database -> database.execute("INSERT INTO items (id) VALUES ('%s2')".formatted(MARKER)));
        TestTables.open(folder.resolve("copy/items.dbf")).append(MARKER + 2);
        items.append(MARKER + 2, MARKER);
        items.poke(items.append(MARKER + 3), "BORN", MARKER);
        refusesNext.set(true);
        try (Service service = new Service(folder, dictionary())) {
            Rig.await(
                    "all that can stop has",
                    () -> service.get("/health")
                                    .body()
                                    .lines()
                                    .filter(line -> line.endsWith("stopped"))
                                    .count()
                            >= stoppable);
            Rig.await("the odd name is posted", () -> posted.stream().anyMatch(alert -> alert.contains("narrow")));
            hear(exits(1, "process", dictionary()));
            twins.append(MARKER);
            hear(exits(1, "process", dictionary()));
            said.append(service.get("/health").body())
                    .append(service.get("/metrics").body());
            hear(exits(1, "status", dictionary(), "--json"));
            hear(exits(1, "status", dictionary()));
            hear(exits(0, "export", dictionary()));
            assertThat(service.end()).isZero();
        } finally {
            webhook.stop(0);
        }

        assertThat(Pattern.compile("(?<=\\[)[A-Z_]+(?= \\d)")
                        .matcher(said)
                        .results()
                        .map(MatchResult::group)
                        .distinct())
                .contains(
                        "KEY_EXISTS",
                        "VALUE_DOES_NOT_FIT",
                        "DIRTY_VALUE",
                        "LOGIN_FAILED",
                        "TARGET_UNREACHABLE",
                        "DUPLICATE_KEY");
        assertThat(said).contains("subscription=\"narrow \\\"\\\\{=cmd}\"");
        for (List<String> alerts : List.of(posted, Files.readAllLines(told))) {
            assertThat(alerts)
                    .map(alert ->
                            Json.MAPPER.readTree(alert).get("subscription").asText())
                    .contains("narrow \"\\{=cmd}");
            said.append(alerts);
        }
        String log = Files.readString(folder.resolve("home/logs/millrace.log"));
        assertThat(log)
                .contains("two?lines", "dirty stopped", "away kafka waits", "The webhook answered with HTTP status");
        said.append(log).append(Files.readString(folder.resolve("errors")));
        assertNothingHoldsTheMarker();
    }

    private void hear(Outcome outcome) {
        said.append(outcome.out()).append(outcome.err());
    }

    private void assertNothingHoldsTheMarker() throws IOException {
        assertThat(said.toString().lines())
                .filteredOn(line -> line.toUpperCase(Locale.ROOT).contains(MARKER))
                .isEmpty();
        Path state = folder.resolve("state");
        try (Stream<Path> tree = Files.walk(state)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                String name = state.resolve("shop.millrace").relativize(file).toString();
                String content =
                        MAY_HOLD_IT.matcher(name).matches() ? "" : Files.readString(file, StandardCharsets.ISO_8859_1);
                assertThat((name + content).contains(MARKER))
                        .as("%s holds the marker", name)
                        .isFalse();
            }
        }
    }

    private static int closedPort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
