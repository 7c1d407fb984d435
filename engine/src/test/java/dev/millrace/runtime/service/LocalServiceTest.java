package dev.millrace.runtime.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Service;
import dev.millrace.api.ServiceStatus.State;
import dev.millrace.catalog.StateFolder;
import dev.millrace.disk.Disk;
import dev.millrace.disk.FileTrees;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.TestTables;
import dev.millrace.testing.WatchedDisk;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's systemd does not start where the system has none, so the test takes its calls, and runs the real host. */
@SuppressWarnings("NullAway.Init")
class LocalServiceTest {
    private final Millrace millrace = Millrace.load();
    private final List<String> calls = new ArrayList<>();

    @TempDir
    Path folder;

    private SystemdUserUnit unit;
    private Service service;
    private TestTables parts;
    private Path dictionary;
    private volatile @Nullable Path denied;
    private String failing = "nothing";
    private @Nullable ServiceHost host;
    private CompletableFuture<Void> running = CompletableFuture.completedFuture(null);

    @BeforeEach
    void aMirror() throws IOException {
        parts = TestTables.create(Files.createDirectory(folder.resolve("shop")).resolve("parts.dbf"), "ID N5");
        parts.append(1);
        dictionary = mirror("one");
        Disk disk = new LocalDisk();
        unit = new SystemdUserUnit(
                disk,
                folder.resolve("data/millrace"),
                folder.resolve("config"),
                List.of("/opt/100% \"my\" $HOME\\/millrace"),
                this::systemd);
        service = new LocalService(millrace, disk, unit);
    }

    @AfterEach
    void shutDown() {
        if (host != null) {
            host.stop();
        }
        running.join();
    }

    @Test
    void itIsInstalledBesideTheWindowTakesOverAndComesBackAfterABoot() {
        try (Engine _ = millrace.open(dictionary)) {
            assertThat(service.install(dictionary).state()).isEqualTo(State.STOPPED);
            assertThat(service.start(dictionary).state()).isEqualTo(State.WAITING);
        }
        await().until(() -> service.status(dictionary).state() == State.RUNNING);
        assertThat(isServed(dictionary)).isTrue();

        shutDown();
        assertThat(service.status(dictionary).state()).isEqualTo(State.FAILED);
        parts.append(2);
        boot();

        Path copy = folder.resolve("one-copy/parts.dbf");
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(TestTables.open(copy).rows()).isEqualTo(parts.rows()));
    }

    @Test
    void eachDictionaryStopsAloneAndTheUnitGoesWithTheLast() {
        Path other = mirror("other");
        for (Path each : List.of(dictionary, other)) {
            service.install(each);
            assertThat(service.start(each).state()).isEqualTo(State.RUNNING);
        }
        Path file = folder.resolve("config/systemd/user/millrace.service");
        assertThat(file)
                .content()
                .contains("ExecStart=\"/opt/100%% \\\"my\\\" $$HOME\\\\/millrace\" \"service\" \"run\"\n");

        service.stop(dictionary);
        assertThat(List.of(isServed(dictionary), isServed(other))).containsExactly(false, true);
        service.uninstall(dictionary);
        assertThat(service.status(dictionary).state()).isEqualTo(State.NOT_INSTALLED);
        assertThat(file).exists();
        service.uninstall(other);

        assertThat(file).doesNotExist();
        assertThat(calls).contains("loginctl --no-ask-password enable-linger");
        assertThat(running).isDone();
    }

    @Test
    void tablesThatTheAccountCannotReadAreNamedAndNothingStays() {
        denied = folder.resolve("shop");

        assertThatThrownBy(() -> service.install(dictionary))
                .hasMessageContaining("no permission for " + parts.file())
                .hasMessageContaining("read " + folder.resolve("shop") + ".");

        assertThat(service.status(dictionary).state()).isEqualTo(State.NOT_INSTALLED);
        assertThat(folder.resolve("config/systemd/user")).isEmptyDirectory();
    }

    @Test
    void soAreAStateAndATargetThatItCannotWrite() {
        for (Path closed : List.of(StateFolder.of(dictionary), folder.resolve("one-copy"))) {
            denied = closed;

            assertThatThrownBy(() -> service.install(dictionary)).hasMessageContaining("read and write " + closed);
        }
    }

    @Test
    void aDictionaryThatIsGoneHoldsBackNoOther() throws IOException {
        Path other = mirror("other");
        for (Path each : List.of(dictionary, other)) {
            service.install(each);
            service.start(each);
        }
        shutDown();
        FileTrees.delete(new LocalDisk(), folder.resolve("one"));
        parts.append(2);
        boot();

        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(TestTables.open(folder.resolve("other-copy/parts.dbf"))
                                .rows())
                        .hasSize(2));
        service.uninstall(dictionary);
        assertThat(unit.dictionaries()).containsExactly(other);
    }

    @Test
    void aSystemThatRefusesIsQuotedWithTheRemedy() {
        failing = "systemctl";
        assertThatThrownBy(() -> service.install(dictionary)).hasMessageContaining("Failed to connect to bus");
        assertThat(folder.resolve("config")).doesNotExist();

        failing = "loginctl";
        assertThat(service.install(dictionary).problems())
                .singleElement()
                .asString()
                .contains("sudo loginctl enable-linger");
    }

    private boolean isServed(Path file) {
        try (Engine engine = millrace.open(file)) {
            return engine.isAttached();
        }
    }

    private Path mirror(String name) {
        try {
            Path copy = Files.createDirectory(folder.resolve(name + "-copy"));
            MirrorPlan plan = MirrorPlan.builder(folder.resolve("shop").toString(), copy.toString())
                    .dictionary(Files.createDirectory(folder.resolve(name)).resolve("shop.add"))
                    .build();
            try (Engine engine = millrace.mirror(plan).engine()) {
                return engine.dictionary();
            }
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private SystemdUserUnit.Outcome systemd(String... command) {
        calls.add(String.join(" ", command));
        if (command[0].equals(failing)) {
            return new SystemdUserUnit.Outcome(false, "Failed to connect to bus");
        }
        switch (command[2]) {
            case "enable" -> boot();
            case "disable" -> shutDown();
            default -> {}
        }
        return new SystemdUserUnit.Outcome(!command[2].equals("is-active") || !running.isDone(), "");
    }

    /** The tests may run as root, whom no rights stop, so the host's disk denies what its account would be denied. */
    private void boot() {
        if (running.isDone()) {
            Disk restricted = WatchedDisk.of((file, _) -> {
                Path closed = denied;
                if (closed != null && file.startsWith(closed)) {
                    throw new AccessDeniedException(file.toString());
                }
            });
            host = new ServiceHost(millrace, restricted, unit);
            running = CompletableFuture.runAsync(
                    host::run, work -> Thread.ofPlatform().start(work));
        }
    }
}
