package dev.millrace.runtime.attach;

import dev.millrace.api.Engine;
import dev.millrace.api.Statements;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Where an engine takes clients: a Unix socket, or a port on Windows, not all of whose releases have those. */
public final class ControlSocket implements AutoCloseable {
    private static final int MAX_CLIENTS = 64;
    private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(1);

    private final ControlEndpoint endpoint;
    private final Engine engine;
    private final Supplier<Statements> statements;
    private final Set<ControlChannel> clients = ConcurrentHashMap.newKeySet();

    private ControlSocket(ControlEndpoint endpoint, Engine engine, Supplier<Statements> statements) {
        this.endpoint = endpoint;
        this.engine = engine;
        this.statements = statements;
    }

    /** The caller owns the dictionary. {@code name} is the same for it in every process. */
    public static ControlSocket listen(Path state, String name, Engine engine, Supplier<Statements> statements)
            throws IOException {
        return listen(
                LocalDisk.WINDOWS ? LoopbackEndpoint.open(state, name) : UnixEndpoint.open(state, name),
                engine,
                statements);
    }

    static ControlSocket listen(ControlEndpoint endpoint, Engine engine, Supplier<Statements> statements) {
        ControlSocket control = new ControlSocket(endpoint, engine, statements);
        Thread.ofPlatform().name("millrace-control").daemon().start(control::accept);
        return control;
    }

    /** The engine that owns a dictionary, if one does and this user may reach it. */
    public static Optional<Engine> attach(Path state, String name) {
        return (LocalDisk.WINDOWS ? LoopbackEndpoint.connect(state, name) : UnixEndpoint.connect(state, name))
                .map(channel -> RemoteEngine.over(new ControlChannel(channel)));
    }

    @Override
    public void close() {
        try {
            endpoint.server().close();
            endpoint.remove();
        } catch (IOException e) {
            throw ProblemException.io("close the control socket", e);
        } finally {
            clients.forEach(ControlChannel::close);
        }
    }

    /** A failure, such as a shortage of threads or file handles, costs one client and not all later ones. */
    private void accept() {
        while (endpoint.server().isOpen()) {
            try {
                start(endpoint.server().accept());
            } catch (IOException | RuntimeException | Error e) {
                if (endpoint.server().isOpen()) {
                    LoggerFactory.getLogger(ControlSocket.class).warn("A process could not attach: {}", e.toString());
                    LockSupport.parkNanos(REST_AFTER_FAILURE.toNanos());
                }
            }
        }
    }

    private void start(SocketChannel channel) {
        ControlChannel wire = new ControlChannel(channel);
        boolean started = false;
        clients.add(wire);
        try {
            if (clients.size() <= MAX_CLIENTS && endpoint.server().isOpen()) {
                Thread.ofPlatform().name("millrace-client").daemon().start(() -> serve(channel, wire));
                started = true;
            }
        } finally {
            if (!started) {
                dismiss(wire);
            }
        }
    }

    private void serve(SocketChannel channel, ControlChannel wire) {
        try {
            new AttachedClient(wire, endpoint.admit(channel), engine, statements).serve();
        } catch (IOException refused) {
            LoggerFactory.getLogger(ControlSocket.class).info("A process was not let in: {}", refused.toString());
        } finally {
            dismiss(wire);
        }
    }

    private void dismiss(ControlChannel wire) {
        clients.remove(wire);
        wire.close();
    }
}
