package dev.millrace.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. The user {@code postgres} needs no password, and every other user does. */
public final class PostgresServer extends DatabaseServer {
    private static @Nullable PostgresServer shared;

    private final boolean durable;

    private PostgresServer(boolean durable) {
        this.durable = durable;
    }

    /** The one server of this JVM, which does not sync. Do not kill it: {@link #start} one of your own. */
    public static synchronized PostgresServer shared() {
        if (shared == null) {
            shared = start(false);
        }
        return shared;
    }

    /** A server for the caller alone. A durable one syncs its commits, and has the memory of a real one. */
    public static PostgresServer start(boolean durable) {
        PostgresServer server = new PostgresServer(durable);
        try {
            if (AS_ROOT) {
                Files.setOwner(
                        server.folder,
                        FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            }
            server.run(command("initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"));
            Files.writeString(
                    server.folder.resolve("data/pg_hba.conf"),
                    "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        server.restart();
        return server;
    }

    /** The path of one of PostgreSQL's programs, such as {@code psql}. */
    public static String program(String name) {
        File[] versions = Objects.requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
        return program(
                name,
                Stream.of(versions)
                        .sorted(Comparator.reverseOrder())
                        .map(version -> version.toPath().resolve("bin")));
    }

    @Override
    List<String> serverCommand() {
        return command(
                "postgres",
                "-D",
                "data",
                "--port=" + port,
                "--listen_addresses=127.0.0.1",
                "--unix_socket_directories=",
                // A killed server leaves these kinds of shared memory behind.
                "--dynamic_shared_memory_type=mmap",
                "--autovacuum=off",
                "--fsync=" + durable,
                "--shared_buffers=" + (durable ? "1GB" : "32MB"));
    }

    @Override
    TestDatabase database(String name) {
        String place = "127.0.0.1:%d/%s".formatted(port, name.isEmpty() ? "postgres" : name);
        return new TestDatabase("postgresql://postgres@" + place, "jdbc:postgresql://" + place + "?user=postgres");
    }

    private static List<String> command(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (AS_ROOT) {
            // PostgreSQL refuses to run as root.
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(program(program));
        command.addAll(List.of(arguments));
        return command;
    }
}
