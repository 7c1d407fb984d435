package dev.millrace.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Monitor;
import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StatusTest {
    @TempDir
    Path home;

    private final AtomicReference<Duration> skew = new AtomicReference<>(Duration.ZERO);
    private Engine engine;
    private TestTables items;
    private Path copy;

    @BeforeEach
    void catchUpUnderAClockThatCanJump() {
        try (Rig rig = new Rig(home)) {
            items = rig.published("items", "ID N5, NAME C10");
            items.append(1, "bolt");
            copy = rig.subscribeFolder("copy");
            engine = open(rig);
        }
        engine.replication().process();
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void anIdleHourIsStillCaughtUp() {
        engine.replication().start(Duration.ofMillis(20));

        skew.set(Duration.ofHours(1));

        awaitState(State.CAUGHT_UP);
        assertThat(status().lag()).isZero();
    }

    @Test
    void aRunThatTakesHoursStillEndsCaughtUp() {
        Path dictionary = engine.dictionary();
        engine.close();
        AtomicLong readings = new AtomicLong();
        InstantSource slowApply = () -> Instant.now()
                .plus(Duration.ofMinutes(
                        readings.addAndGet(Thread.currentThread().getName().equals("millrace-request") ? 2 : 0)));
        engine = LocalEngine.open(Millrace.load(), new LocalDisk(), slowApply, dictionary);

        assertThat(engine.replication().process().subscriptions().getFirst().state())
                .isEqualTo(State.CAUGHT_UP);
    }

    @Test
    void anHourInWhichNobodyLookedIsUnknown() {
        skew.set(Duration.ofHours(1));

        assertThat(status().state()).isEqualTo(State.UNKNOWN);
    }

    @Test
    void otherProcessesSeeALiveEngineAndNeverADeadOneAsGreen() {
        Supplier<SubscriptionStatus> outside = () ->
                Millrace.load().status(engine.dictionary()).subscriptions().getFirst();
        assertThat(outside.get().state()).isEqualTo(State.CAUGHT_UP);

        engine.close();

        assertThat(outside.get().state()).isEqualTo(State.UNKNOWN);
        assertThat(outside.get().contactAt()).isNotNull();
    }

    @Test
    void aTargetThatVanishesIsWaitedForAndNeverMadeAnew() throws IOException {
        Instant before = status().contactAt();
        engine.replication().start(Duration.ofMillis(20));
        Rig.await("the timer has connected", () -> status().contactAt().isAfter(before));
        Files.move(copy, home.resolve("unmounted"));
        skew.set(Duration.ofSeconds(5));
        awaitState(State.WAITING);
        assertThat(status().contactAt()).isNotNull();

        items.append(2, "nut");
        Rig.await("the change waits", () -> status().state() == State.WAITING && status().behind() == 1);
        Files.move(home.resolve("unmounted"), copy);

        awaitState(State.CAUGHT_UP);
        assertThat(TestTables.open(copy.resolve("items.dbf")).rows()).hasSize(2);
    }

    @Test
    void aTableHeldExclusivelyIsWaitedForWithThePositionUnchanged() throws IOException {
        long lsn = status().lsn();
        engine.replication().start(Duration.ofMillis(20));
        try (DiskFile held = new LocalDisk().open(copy.resolve("items.dbf"), Disk.Access.WRITE)) {
            Rig.await("the table is ours", () -> holdsExclusively(held));
            items.append(2, "nut");

            Rig.await("the change waits", () -> status().state() == State.WAITING && status().behind() == 1);
            assertThat(status().problem().message()).contains("items");
            assertThat(status().lsn()).isEqualTo(lsn);
        }
        awaitState(State.CAUGHT_UP);
    }

    @Test
    void aPausedSubscriptionShowsHowFarBehindItIsAndSinceWhen() {
        engine.replication().pause("COPY");
        items.append(2, "nut");
        items.append(3, "pin");
        engine.replication().process();

        skew.set(Duration.ofMinutes(3));

        assertThat(status().state()).isEqualTo(State.PAUSED);
        assertThat(status().behind()).isEqualTo(2);
        assertThat(status().lag()).isGreaterThanOrEqualTo(Duration.ofMinutes(3));
    }

    @Test
    void aRunningEngineComparesDailyAndAlertsOnceWithOneAllClear() throws IOException {
        List<String> posted = new CopyOnWriteArrayList<>();
        HttpServer hook = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        hook.createContext("/", exchange -> {
            posted.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(204, -1);
        });
        hook.start();
        try {
            String address = "http://127.0.0.1:" + hook.getAddress().getPort();
            Path heard = home.resolve("heard");
            engine.monitor()
                    .setAlertSettings(new AlertSettings(
                            true,
                            Duration.ofDays(9),
                            Duration.ofDays(9),
                            0,
                            address,
                            List.of("tee", "-a", heard.toString())));
            engine.replication().start(Duration.ofMillis(20));
            skew.set(Duration.ofHours(25));
            Rig.await("the first compare", () -> status().verifiedAt() != null);

            TestTables.open(copy.resolve("items.dbf")).append(9, "planted");
            skew.set(Duration.ofHours(50));
            Rig.await("the alert", () -> !alerts().isEmpty());
            engine.repairs().repair("copy");
            engine.repairs().compare("copy");
            Rig.await("the all-clear", () -> alerts().size() == 2);
            engine.close();

            assertThat(alerts()).extracting(Alert::cleared).containsExactly(false, true);
            assertThat(posted)
                    .filteredOn(json -> json.contains("COMPARE_FAILED"))
                    .hasSize(2)
                    .noneMatch(json -> json.contains("planted"));
            assertThat(Files.readAllLines(heard)).isEqualTo(posted);
        } finally {
            hook.stop(0);
        }
    }

    @Test
    void theTracerTimesEachHopAndTheHistorySurvivesARestart() {
        assertThat(engine.monitor().trace()).extracting(Monitor.Hop::to).containsExactly("queue", "copy");
        assertThat(engine.monitor().trace())
                .allSatisfy(hop -> assertThat(hop.took()).isNotNull());
        Rig.await("a sample", () -> !engine.monitor().history("copy").isEmpty());
        Monitor.Sample first = engine.monitor().history("copy").getFirst();

        engine.close();
        engine = Engine.open(engine.dictionary());

        Rig.await("the history", () -> !engine.monitor().history("copy").isEmpty());
        assertThat(engine.monitor().history("copy").getFirst().time().toEpochMilli())
                .isEqualTo(first.time().toEpochMilli());
    }

    @Test
    void cutoverSaysGoOnlyForAnEqualCopy() {
        assertThat(engine.repairs().cutover("copy").go()).isTrue();

        TestTables.open(copy.resolve("items.dbf")).append(9, "planted");

        assertThat(engine.repairs().cutover("copy").go()).isFalse();
        assertThat(status().verifiedAt()).isNull();
    }

    private Engine open(Rig rig) {
        rig.close();
        return LocalEngine.open(
                Millrace.load(), new LocalDisk(), () -> Instant.now().plus(skew.get()), rig.dictionary());
    }

    private static boolean holdsExclusively(DiskFile file) {
        try {
            return file.tryShare(true);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<Alert> alerts() {
        return engine.monitor().alertsAfter(0).stream()
                .filter(alert -> alert.kind() == Monitor.Kind.COMPARE_FAILED)
                .toList();
    }

    private SubscriptionStatus status() {
        return engine.replication().status().subscriptions().getFirst();
    }

    private void awaitState(State state) {
        Rig.await("it is " + state, () -> status().state() == state);
    }
}
