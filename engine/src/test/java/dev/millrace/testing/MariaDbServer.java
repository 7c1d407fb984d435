package dev.millrace.testing;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** MariaDB. The user {@code root} needs no password. */
public final class MariaDbServer extends DatabaseServer {
    private static @Nullable MariaDbServer shared;

    static {
        // As the engine does, but a test's own connection may load the driver first.
        System.setProperty("mariadb.logging.disable", "true");
    }

    private final boolean durable;

    private MariaDbServer(boolean durable) {
        this.durable = durable;
    }

    /** The one server of this JVM, which does not sync. Do not kill it: {@link #start} one of your own. */
    public static synchronized MariaDbServer shared() {
        if (shared == null) {
            shared = start(false);
        }
        return shared;
    }

    /** A server for the caller alone. A durable one syncs its commits, and has the memory of a real one. */
    public static MariaDbServer start(boolean durable) {
        MariaDbServer server = new MariaDbServer(durable);
        server.run(server.command("mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db"));
        server.restart();
        return server;
    }

    @Override
    List<String> serverCommand() {
        return command(
                "mariadbd",
                "--port=" + port,
                "--bind-address=127.0.0.1",
                "--skip-name-resolve",
                "--character-set-server=utf8mb4",
                "--socket=" + folder.resolve("socket"),
                "--debug-no-sync=" + !durable,
                "--innodb-flush-log-at-trx-commit=" + (durable ? 1 : 2),
                "--innodb-buffer-pool-size=" + (durable ? "1G" : "64M"));
    }

    @Override
    TestDatabase database(String name) {
        String place = "127.0.0.1:%d/%s".formatted(port, name);
        return new TestDatabase(
                "mariadb://root@" + place,
                "jdbc:mariadb://" + place + "?user=root&sessionVariables=sql_mode='ANSI_QUOTES,STRICT_ALL_TABLES'");
    }

    private List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                program(program, Stream.of(Path.of("/usr/sbin"))),
                "--no-defaults",
                "--datadir=" + folder.resolve("data")));
        if (AS_ROOT) {
            command.add("--user=root");
        }
        command.addAll(List.of(arguments));
        return command;
    }
}
