package dev.millrace.connector.jdbc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stands between a client and one of our own servers on loopback, and can let a link go dead. */
final class Relay implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
    private final AtomicReference<@Nullable String> lastWords = new AtomicReference<>();

    Relay(int serverPort) throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
                    AtomicBoolean dead = new AtomicBoolean();
                    pass(client, server, sent -> {
                        String words = lastWords.get();
                        if (words != null && sent.contains(words)) {
                            lastWords.set(null);
                            dead.set(true);
                        }
                        return true;
                    });
                    pass(server, client, _ -> !dead.get());
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    /** The next client to send this text hears nothing more. */
    void loseRepliesAfter(String words) {
        lastWords.set(words);
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static void pass(Socket from, Socket to, Predicate<String> passes) {
        Thread.startVirtualThread(() -> {
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                byte[] bytes = new byte[1 << 16];
                for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
                    if (passes.test(new String(bytes, 0, count, ISO_8859_1))) {
                        to.getOutputStream().write(bytes, 0, count);
                    }
                }
            } catch (IOException closed) {
                // One side has hung up.
            }
        });
    }
}
