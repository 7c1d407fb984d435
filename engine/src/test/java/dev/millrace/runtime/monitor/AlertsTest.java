package dev.millrace.runtime.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.Hold;
import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.Monitor.Kind;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.disk.LocalDisk;
import dev.millrace.json.Json;
import dev.millrace.state.EventLog;
import dev.millrace.testing.Rig;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AlertsTest {
    private static final Problem CLASH = Code.KEY_EXISTS.problem("A key is taken.", "Decide.");

    @TempDir
    Path home;

    private final List<Alert> taken = new CopyOnWriteArrayList<>();
    private final AtomicInteger refusalsLeft = new AtomicInteger();
    private HttpServer hook;
    private AlertRules alerts;
    private List<Hold> holds = List.of();
    private Instant now = Instant.EPOCH;
    private SourceHealth source = new SourceHealth(null, 0, List.of());

    @BeforeEach
    void open() throws IOException {
        hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            Alert alert = Json.read(exchange.getRequestBody().readAllBytes(), Alert.class, "The alert");
            boolean takes = refusalsLeft.getAndDecrement() <= 0;
            if (takes) {
                taken.add(alert);
            }
            exchange.sendResponseHeaders(takes ? 204 : 503, -1);
        });
        hook.start();
        alerts = new AlertRules(new LocalDisk(), home.resolve("shop.add"), home, EventLog.NONE);
    }

    @AfterEach
    void close() {
        alerts.close();
        hook.stop(0);
    }

    @Test
    void anAlertIsSentAgainUntilTheWebhookTakesIt() {
        refusalsLeft.set(2);
        notifyBy(webhook());

        review(State.STOPPED, CLASH);

        Rig.await("it is taken", () -> !taken.isEmpty());
        assertThat(taken).isEqualTo(alerts.after(0));
    }

    @Test
    void unsentAlertsOutlastARestartAndKeepTheirOrder() {
        refusalsLeft.set(Integer.MAX_VALUE);
        notifyBy(webhook());
        review(State.STOPPED, CLASH);
        review(State.CAUGHT_UP, null);
        review(State.STOPPED, CLASH);
        alerts.close();
        refusalsLeft.set(0);

        alerts = new AlertRules(new LocalDisk(), home.resolve("shop.add"), home, EventLog.NONE);
        restart();
        restart();

        assertThat(taken).extracting(Alert::id).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aFailingCommandIsRunAgainAndDoesNotHoldUpTheWebhook() throws IOException {
        Path heard = home.resolve("later/heard");
        notifyBy(webhook(), "tee", "-a", heard.toString());
        review(State.STOPPED, CLASH);
        review(State.CAUGHT_UP, null);
        alerts.close();
        assertThat(taken).hasSize(2);
        Files.createDirectories(heard.getParent());

        alerts = new AlertRules(new LocalDisk(), home.resolve("shop.add"), home, EventLog.NONE);
        restart();

        assertThat(taken).hasSize(2);
        assertThat(Files.readAllLines(heard))
                .map(line -> Json.read(line.getBytes(StandardCharsets.UTF_8), Alert.class, "The alert"))
                .isEqualTo(taken);
    }

    @Test
    void aFullOutboxKeepsTheLastWordOnEachCondition() {
        AlertOutbox outbox = new AlertOutbox(new LocalDisk(), home.resolve("outbox.json"));
        outbox.add(new Alert(0, now, Kind.STOPPED, "copy", "", false, "", ""));
        for (int id = 1; id <= AlertOutbox.MAX_ALERTS; id++) {
            outbox.add(new Alert(id, now, Kind.LAG, "other", "", id % 2 == 0, "", ""));
        }

        List<Long> first = new ArrayList<>();
        while (first.size() < 2) {
            first.add(outbox.first().orElseThrow().id());
            outbox.remove(outbox.first().orElseThrow());
        }
        assertThat(first).containsExactly(0L, 2L);
    }

    @ParameterizedTest
    @EnumSource(names = {"UNKNOWN", "BEHIND", "LOADING", "WAITING", "PAUSED"})
    void aRestartWhileStoppedGivesNoAllClear(State meanwhile) {
        review(State.STOPPED, CLASH);
        restart();

        review(meanwhile, null);
        review(State.STOPPED, CLASH);

        assertThat(alerts.after(0)).extracting(Alert::cleared).containsExactly(false);
    }

    @Test
    void aStopClearsOnceChangesFlowAgain() {
        review(State.STOPPED, CLASH, 5, Duration.ZERO);
        review(State.BEHIND, null, 5, Duration.ZERO);
        assertThat(alerts.after(1)).isEmpty();

        review(State.BEHIND, null, 6, Duration.ZERO);

        assertThat(alerts.after(1)).extracting(Alert::cleared).containsExactly(true);
    }

    @Test
    void aHeldTableAlertsThoughOthersFlow() {
        Problem question = Code.TABLE_RESTORED.problem("Table items went back.", "Answer.");
        holds = List.of(new Hold("items", Hold.Site.SOURCE, question, List.of()));

        review(State.BEHIND, null, 5, Duration.ZERO);
        review(State.BEHIND, null, 9, Duration.ZERO);

        assertThat(alerts.after(0)).singleElement().satisfies(alert -> {
            assertThat(alert.kind()).isEqualTo(Kind.STOPPED);
            assertThat(alert.message()).contains("waits for an answer", "Table items went back.");
        });
    }

    @Test
    void lagAndRetainedWalDoNotClearWhileTheyAreUnknown() {
        source = new SourceHealth(now, 0, List.of(), new SourceHealth.Retention("slot", 9, 1));
        review(State.BEHIND, null, 0, Duration.ofHours(1));
        restart();

        source = new SourceHealth(source.checkedAt(), 0, List.of());
        review(State.UNKNOWN, null);
        assertThat(alerts.after(0)).extracting(Alert::kind).containsExactly(Kind.RETAINED_WAL, Kind.LAG);

        source = new SourceHealth(now.plusSeconds(1), 0, List.of());
        review(State.CAUGHT_UP, null);
        assertThat(alerts.after(2)).extracting(Alert::cleared).containsExactly(true, true);
    }

    private String webhook() {
        return "http://127.0.0.1:" + hook.getAddress().getPort();
    }

    private void notifyBy(String webhook, String... command) {
        alerts.setSettings(
                new AlertSettings(true, Duration.ofMinutes(1), Duration.ofDays(1), 0, webhook, List.of(command)));
    }

    private void restart() {
        alerts.close();
        alerts = new AlertRules(new LocalDisk(), home.resolve("shop.add"), home, EventLog.NONE);
    }

    private void review(State state, Problem problem) {
        review(state, problem, 0, Duration.ZERO);
    }

    private void review(State state, Problem problem, long applied, Duration lag) {
        now = now.plusSeconds(1);
        SubscriptionStatus copy = SubscriptionStatus.builder("copy")
                .state(state)
                .lsn(1)
                .behind(1)
                .lag(lag)
                .applied(applied)
                .contactAt(now)
                .problem(problem)
                .holds(holds)
                .build();
        alerts.review(
                new Status(now, true, Duration.ofSeconds(1), 1, 0, source, List.of(copy)),
                source.checkedAt(),
                Long.MAX_VALUE,
                _ -> Optional.empty());
    }
}
