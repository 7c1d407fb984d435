package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.app.Main;
import dev.millrace.change.Json;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The service as a real process. */
class ServeTest extends CliFixture {
    private Process service;
    private int port;

    @AfterEach
    void endService() throws InterruptedException {
        service.destroyForcibly().waitFor();
    }

    @Test
    void itFollowsAnswersOtherCommandsSurvivesAKillAndEndsCleanlyOnASignal() throws Exception {
        TestTables items = table("items", "ID N5, NAME C10");
        items.append(1, "bolt");
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        mirror(0, copy.address());
        start();

        items.append(2, "secret");
        Rig.await(
                "the row is counted",
                () -> get("/metrics").body().contains("subscription=\"copy\"} 1.0")
                        && copy.query("select id from items").size() == 2);
        Rig.await("it is healthy", () -> get("/health").statusCode() == 200);
        assertThat(get("/metrics").body())
                .contains("millrace_subscription_applied_total", "state=\"caught_up\",subscription=\"copy\"} 1.0")
                .doesNotContain("secret");
        assertThat(exits(1, "serve", dictionary()).err()).contains("Another Millrace");

        copy.execute("insert into items values (3, 'theirs')");
        items.append(3, "pin");
        Rig.await("it is stopped", () -> get("/health").body().equals("copy: stopped\n"));
        exits(0, "resolve", dictionary(), "--overwrite");

        service.destroyForcibly().waitFor();
        assertThat(exits(0, "status", dictionary(), "--json").fields("state")).doesNotContain("caught up");
        items.append(4, "clip");
        start();
        exits(0, "compare", dictionary());
        assertThat(copy.query("select name from items order by id")).containsExactly("bolt", "secret", "pin", "clip");

        service.destroy();
        assertThat(service.waitFor()).isZero();
    }

    private void start() throws IOException {
        service = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-Dmillrace.home=" + folder.resolve("home"),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "serve",
                        dictionary().toString(),
                        "--metrics",
                        "0",
                        "--json")
                .redirectError(folder.resolve("errors").toFile())
                .start();
        String line = service.inputReader().readLine();
        assertThat(line).as(Files.readString(folder.resolve("errors"))).isNotNull();
        port = Json.MAPPER.readTree(line).get("metricsPort").asInt();
    }

    private HttpResponse<String> get(String path) {
        try (HttpClient client = HttpClient.newHttpClient()) {
            return client.sendAsync(
                            HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString())
                    .join();
        }
    }
}
