package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Engine;
import dev.millrace.app.service.MetricsServer;
import dev.millrace.disk.HostName;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StatusAndEventsTest extends CliFixture {
    private TestTables items;
    private TestDatabase copy;

    @BeforeEach
    void mirrorTwoTables() throws IOException {
        items = table("items", "ID N6, NAME C12");
        items.append(1, "bolt");
        table("orders", "ID N6").append(1);
        copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        mirror(0, copy.address());
    }

    @Test
    void afterASkipTheStatusTheExitCodeTheHealthCheckAndTheEventLogAllSaySo() throws Exception {
        exits(0, "compare", dictionary());
        assertThat(exits(0, "status", dictionary(), "--json").fields("skipped", "measured", "health"))
                .containsExactly("0 false unknown");
        copy.execute("INSERT INTO items (id) VALUES (4711)");
        items.append(4711, "classified");
        exits(1, "process", dictionary());

        exits(0, "resolve", dictionary(), "copy", "--skip");

        JsonNode status = exits(1, "status", dictionary(), "--json").lines().getFirst();
        assertThat(status.path("skipped").asLong()).isEqualTo(1);
        assertThat(status.path("verifiedAt").isNull()).isTrue();
        assertThat(status.path("tables").findValuesAsText("skipped")).containsExactly("1", "0");
        assertThat(exits(1, "status", dictionary()).out())
                .contains("differs, 1 skipped", "items")
                .doesNotContain("orders", "caught up");
        assertThat(exits(0, "events", dictionary()).out())
                .contains("copy is stopped", "4711")
                .doesNotContain("classified");
        assertThat(exits(0, "events", dictionary(), "--kind", "Decision", "--json")
                        .fields("user", "table", "key"))
                .singleElement()
                .asString()
                .startsWith(System.getProperty("user.name") + " items")
                .contains("4711");
        try (Engine engine = Engine.open(dictionary());
                MetricsServer server = MetricsServer.start(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), List.of(engine))) {
            assertThat(get(server, "metrics").body()).containsPattern("subscription_behind\\{.*} NaN");
            engine.replication().process();
            assertThat(get(server, "health").statusCode()).isEqualTo(503);
            engine.repairs().repair("copy");
            assertThat(get(server, "health").statusCode()).isEqualTo(200);
            assertThat(engine.statements()
                            .execute("SELECT * FROM system.events WHERE Kind = 'REPAIR'")
                            .getFirst()
                            .rows())
                    .isNotEmpty();
            assertThat(engine.statements()
                            .execute("SELECT * FROM system.tablestatus")
                            .getFirst()
                            .rows())
                    .hasSize(2);
        }
    }

    @Test
    void aTestAlertNamesHostAndDictionaryAndAFailureIsExplained() {
        Path heard = folder.resolve("heard");
        exits(1, "alerts", dictionary(), "--test");
        exits(1, "alerts", dictionary(), "--mail-to", "nobody");
        exits(2, "events", dictionary(), "--kind", "weather");
        exits(1, "events", folder.resolve("mistyped.add"));

        exits(0, "alerts", dictionary(), "--command", "tee", "--command", heard, "--test");

        assertThat(heard).content().contains("TEST", HostName.get(), "shop.add");
        assertThat(exits(1, "alerts", dictionary(), "--command", "false", "--test")
                        .err())
                .contains("exit code 1");
    }

    private static HttpResponse<String> get(MetricsServer server, String page) throws Exception {
        try (HttpClient client = HttpClient.newHttpClient()) {
            URI address = new URI(
                    "http",
                    null,
                    InetAddress.getLoopbackAddress().getHostAddress(),
                    server.port(),
                    "/" + page,
                    null,
                    null);
            return client.send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
        }
    }
}
