package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * The window runs in a process that then ends. A test must not change the machine's own systemd, so that process finds
 * a script in its place, which starts the command of the unit file. The service itself is the real one.
 */
@EnabledOnOs(OS.LINUX)
class KeepRunningTest {
    private static final String SYSTEMCTL = """
            #!/bin/sh
            pid=$XDG_CONFIG_HOME/service.pid
            case $2 in
            is-active) kill -0 "$(cat "$pid")" ;;
            enable)
                eval "set -- $(sed -n 's/^ExecStart=//p' "$XDG_CONFIG_HOME/systemd/user/millrace.service")"
                setsid "$@" >"$XDG_CONFIG_HOME/service.log" 2>&1 </dev/null &
                echo $! >"$pid"
                ;;
            disable) kill "$(cat "$pid")" ;;
            esac
            """;

    @TempDir
    Path folder;

    private TestTables orders;
    private TestDatabase copy;
    private Path dictionary;

    /** The DBA's part, in the window's own process. */
    public static void main(String[] arguments) throws Exception {
        // The toolkit's threads would keep the process alive.
        Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> {
            System.err.println(failure);
            System.exit(1);
        });
        try (Dba dba = new Dba(Path.of(arguments[0]))) {
            dba.opens(Path.of(arguments[1]));
            if (arguments[2].equals("leave")) {
                dba.clicks("#timed").sees("timed").clicks("_File", "Quit");
                dba.sees("its target falls behind").pictured("closing").clicks("Keep running as a service");
                dba.waitsUntil("the window has closed", () -> !dba.onFx(dba.stage()::isShowing));
            } else {
                dba.sees("Engine in another process", "Caught up")
                        .clicks("_Replication", "Keep running when the window is closed", "Remove the service")
                        .sees("Engine in this window");
            }
        }
        System.exit(0);
    }

    @BeforeEach
    void aReplicationAndAStandInForSystemd() throws IOException {
        try (Rig rig = new Rig(folder.resolve("shop"))) {
            orders = rig.published("orders", "ID N5");
            orders.append(1);
            copy = rig.subscribeSqlite("copy");
            rig.settle();
            dictionary = rig.dictionary();
        }
        Path programs = Files.createDirectory(folder.resolve("bin"));
        for (Path script : List.of(
                Files.writeString(programs.resolve("systemctl"), SYSTEMCTL),
                Files.writeString(programs.resolve("loginctl"), "#!/bin/sh\n"))) {
            assertThat(script.toFile().setExecutable(true)).isTrue();
        }
    }

    @AfterEach
    void endTheService() throws IOException {
        Path pid = folder.resolve("config/service.pid");
        if (Files.exists(pid)) {
            ProcessHandle.of(Long.parseLong(Files.readString(pid).strip()))
                    .filter(process -> process.info().commandLine().isPresent())
                    .ifPresent(ProcessHandle::destroyForcibly);
        }
    }

    @Test
    void theWindowIsClosedAndReplicationIsFoundStillRunning() throws IOException {
        atTheWindow("leave");
        orders.append(2);

        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(copy.query("select id from orders order by 1"))
                        .containsExactly("1", "2"));

        atTheWindow("return");

        assertThat(folder.resolve("config/systemd/user/millrace.service")).doesNotExist();
        try (Engine engine = Millrace.load().open(dictionary)) {
            assertThat(engine.isAttached()).isFalse();
        }
    }

    private void atTheWindow(String job) throws IOException {
        Path log = folder.resolve(job + ".log");
        ProcessBuilder window = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "--enable-native-access=ALL-UNNAMED",
                        "-Dprism.order=sw",
                        "-Dtestfx.robot=glass",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName(),
                        folder.resolve("data/millrace").toString(),
                        dictionary.toString(),
                        job)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        window.environment().put("PATH", folder.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        window.environment().put("XDG_CONFIG_HOME", folder.resolve("config").toString());
        window.environment().put("XDG_DATA_HOME", folder.resolve("data").toString());

        assertThat(window.start().onExit().join().exitValue())
                .as(Files.readString(log))
                .isZero();
    }
}
