package dev.millrace.testing;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. The user {@code postgres} needs no password, and every other user does. */
public final class PostgresServer extends DatabaseServer {
    private static @Nullable PostgresServer shared;

    private static @Nullable Path recentPrograms;

    private final boolean durable;
    private final @Nullable Path programs;

    /** {@code programs} is null for those that are installed. */
    private PostgresServer(boolean durable, @Nullable Path programs) {
        this.durable = durable;
        this.programs = programs;
        try {
            if (AS_ROOT) {
                Files.setOwner(
                        folder,
                        FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
        return new PostgresServer(durable, null).initialised();
    }

    /** A server of version 18 for the caller alone, from the archive on the class path. */
    public static synchronized PostgresServer startRecent() {
        if (recentPrograms == null) {
            recentPrograms = unpackRecent();
        }
        return new PostgresServer(false, recentPrograms).initialised();
    }

    /** Restarts the server as a source, which streams any transaction beyond 64 kB while it is in progress. */
    public PostgresServer logical() {
        database("")
                .execute(
                        "ALTER SYSTEM SET wal_level = logical",
                        "ALTER SYSTEM SET logical_decoding_work_mem = '64kB'",
                        "ALTER SYSTEM SET max_replication_slots = 60",
                        "ALTER SYSTEM SET max_prepared_transactions = 2");
        restart();
        return this;
    }

    /** Restarts the server with a certificate of its own making, so that clients use TLS. */
    public PostgresServer encrypted() {
        run(asOwner(
                program("openssl", Stream.empty()),
                "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -keyout data/server.key -out data/server.crt"
                        .split(" ")));
        database("").execute("ALTER SYSTEM SET ssl = on");
        restart();
        return this;
    }

    /** Starts a standby of this server, which restarts for it. It follows the slot {@code standby}, and syncs failover slots. */
    public PostgresServer startStandby() {
        PostgresServer standby = new PostgresServer(durable, programs);
        database("").execute("SELECT pg_create_physical_replication_slot('standby', true)", "CHECKPOINT");
        kill();
        standby.run(List.of("cp", "-a", folder.resolve("data").toString(), "data"));
        standby.run(List.of("rm", "-r", "data/pg_replslot/standby", "data/postmaster.pid"));
        standby.write("standby.signal", "");
        standby.write("postgresql.conf", """
                primary_conninfo = 'host=127.0.0.1 port=%d user=postgres dbname=postgres'
                primary_slot_name = standby
                hot_standby_feedback = on
                sync_replication_slots = on
                """.formatted(port));
        restart();
        standby.restart();
        return standby;
    }

    private PostgresServer initialised() {
        run(command("initdb", "-D", "data", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync"));
        write(
                "pg_hba.conf",
                "host all,replication postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
        restart();
        return this;
    }

    private void write(String file, String text) {
        try {
            Files.writeString(folder.resolve("data").resolve(file), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path unpackRecent() {
        String name = "/postgres-linux-%s.txz"
                .formatted(System.getProperty("os.arch").equals("aarch64") ? "arm_64" : "x86_64");
        try (InputStream archive = PostgresServer.class.getResourceAsStream(name)) {
            Shared.require(
                    archive != null && System.getProperty("os.name").equals("Linux"), "PostgreSQL 18 for this machine");
            Path place = Files.createTempDirectory("millrace-postgres");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> TestFolders.delete(place)));
            Process tar = new ProcessBuilder("tar", "xJ")
                    .directory(place.toFile())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try (OutputStream input = tar.getOutputStream()) {
                archive.transferTo(input);
            }
            if (tar.onExit().join().exitValue() != 0) {
                throw new IllegalStateException("Could not unpack " + name);
            }
            Files.setPosixFilePermissions(place, PosixFilePermissions.fromString("rwxr-xr-x"));
            return place.resolve("bin");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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

    private List<String> command(String program, String... arguments) {
        return asOwner(
                programs == null ? program(program) : programs.resolve(program).toString(), arguments);
    }

    private static List<String> asOwner(String program, String... arguments) {
        List<String> command = new ArrayList<>();
        if (AS_ROOT) {
            // PostgreSQL refuses to run as root.
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(program);
        command.addAll(List.of(arguments));
        return command;
    }
}
