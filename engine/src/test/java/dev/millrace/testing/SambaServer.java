package dev.millrace.testing;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/**
 * A real Samba server of our own on loopback, in a temporary folder. It ends with the JVM at the latest. Its shares all
 * serve the same folder: {@code data} with Samba's defaults, {@code secret} only encrypted, {@code unleased} without
 * leases, and {@code readonly}.
 */
public final class SambaServer implements AutoCloseable {
    public static final String USER = "anna";
    public static final String PASSWORD = "s3cret p@ss/word";

    private static @Nullable SambaServer shared;

    private final Path home;
    private final int port;
    private final AtomicInteger folders = new AtomicInteger();
    private @Nullable Process process;

    /** A folder of the share, as the server's own disk has it and as a client names it. */
    public record Folder(SambaServer server, Path local, String name) {
        /** With user and password. */
        public String address() {
            return addressAt(server.port, "data");
        }

        public String addressAt(int port, String share) {
            return "smb://%s:%s@127.0.0.1:%d/%s/%s".formatted(USER, PASSWORD, port, share, name);
        }

        /** As messages and stored paths have it. */
        public String place() {
            return "smb://127.0.0.1:%d/data/%s".formatted(server.port, name);
        }
    }

    private SambaServer(String... settings) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        program("smbd");
        home = Files.createTempDirectory("millrace-samba").toRealPath();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        Files.createDirectory(home.resolve("share"));
        Files.createDirectory(home.resolve("state"));
        String account = System.getProperty("user.name");
        Files.writeString(home.resolve("users"), "%s = %s%n".formatted(account, USER));
        Files.writeString(home.resolve("smb.conf"), """
                [global]
                server role = standalone server
                workgroup = SHOP
                interfaces = 127.0.0.1
                bind interfaces only = yes
                smb ports = PORT
                disable netbios = yes
                load printers = no
                disable spoolss = yes
                multicast dns register = no
                private dir = HOME/state
                lock directory = HOME/state
                state directory = HOME/state
                cache directory = HOME/state
                pid directory = HOME/state
                ncalrpc dir = HOME/state/rpc
                log file = HOME/log
                passdb backend = smbpasswd:HOME/state/passwords
                username map = HOME/users
                path = HOME/share
                read only = no
                SETTINGS
                [data]
                comment = Samba's defaults
                [secret]
                server smb encrypt = required
                [unleased]
                oplocks = no
                [readonly]
                read only = yes
                """.replace("PORT", Integer.toString(port))
                .replace("SETTINGS", String.join("\n", settings))
                .replace("HOME", home.toString()));
        addUser(account);
        restart();
    }

    /** One for all tests that do not stop it. */
    public static synchronized SambaServer shared() {
        if (shared == null) {
            shared = start();
        }
        return shared;
    }

    /** {@code settings} are further lines for the global section. */
    public static SambaServer start(String... settings) {
        try {
            return new SambaServer(settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds one of Samba's programs, or skips the test. */
    public static String program(String name) {
        return DatabaseServer.program(name, Stream.of(Path.of("/usr/sbin")));
    }

    public int port() {
        return port;
    }

    /** A new, empty folder. */
    public Folder newFolder() {
        String name = "shop" + folders.incrementAndGet();
        try {
            return new Folder(this, Files.createDirectory(home.resolve("share").resolve(name)), name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts the server on the same port and folder, and waits until it listens. */
    public synchronized void restart() throws IOException {
        kill();
        // It ends when its standard input closes, and so with this JVM however that ends.
        Process started = launch(
                program("smbd"), "--foreground", "--configfile=" + home.resolve("smb.conf"), "-l", home.toString());
        process = started;
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .dontCatchUncaughtExceptions()
                .failFast(() -> !started.isAlive())
                .ignoreExceptionsInstanceOf(IOException.class)
                .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
    }

    /** Ends the server and its children as {@code kill -9} does. */
    public synchronized void kill() {
        if (process != null) {
            List<ProcessHandle> children = process.descendants().toList();
            children.forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
            process = null;
        }
    }

    @Override
    public synchronized void close() {
        kill();
        TestFolders.delete(home);
    }

    /** Unlike smbpasswd, pdbedit writes our own file and asks no server, whoever runs it. */
    private void addUser(String account) throws IOException {
        Files.createFile(home.resolve("state/passwords"));
        Process adding =
                launch(program("pdbedit"), "-s", home.resolve("smb.conf").toString(), "-t", "-a", "-u", account);
        try (OutputStream typed = adding.getOutputStream()) {
            typed.write((PASSWORD + "\n" + PASSWORD + "\n").getBytes(StandardCharsets.UTF_8));
        }
        if (adding.onExit().join().exitValue() != 0) {
            throw new IllegalStateException("The user was not added: " + Files.readString(home.resolve("output")));
        }
    }

    private Process launch(String... command) throws IOException {
        return new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.resolve("output").toFile()))
                .start();
    }
}
