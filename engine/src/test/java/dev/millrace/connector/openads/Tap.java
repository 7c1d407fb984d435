package dev.millrace.connector.openads;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.net.ServerSocketFactory;
import org.jspecify.annotations.Nullable;

/** Stands before a real server. It can record, cut the link at a chosen request, and be its TLS proxy. */
final class Tap implements Stage, AutoCloseable {
    private final RealServer server;
    private final Listener listener;
    private volatile @Nullable Predicate<byte[]> cut;

    Tap(RealServer server, ServerSocketFactory sockets, @Nullable Recording recording) throws IOException {
        this.server = server;
        listener = new Listener(sockets, (_, client) -> {
            List<byte[]> frames = Collections.synchronizedList(new ArrayList<>());
            if (recording != null) {
                recording.connections().add(frames);
            }
            pass(client, recording == null ? _ -> {} : frames::add);
        });
    }

    int port() {
        return listener.port();
    }

    @Override
    public String address() {
        return "tcp://127.0.0.1:" + port();
    }

    @Override
    public void aside(Aside aside) throws IOException {
        aside.on(server);
    }

    @Override
    public void cutAfter(Predicate<byte[]> request) {
        cut = request;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void pass(Socket client, Consumer<byte[]> heard) throws IOException {
        try (Socket behind = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
            behind.setTcpNoDelay(true);
            while (true) {
                byte[] request = Frames.read(client.getInputStream());
                heard.accept(request);
                behind.getOutputStream().write(request);
                byte[] reply = Frames.read(behind.getInputStream());
                Predicate<byte[]> last = cut;
                if (last != null && last.test(request)) {
                    cut = null;
                    return;
                }
                heard.accept(reply);
                client.getOutputStream().write(reply);
            }
        }
    }
}
