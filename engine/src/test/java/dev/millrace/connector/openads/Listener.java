package dev.millrace.connector.openads;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import javax.net.ServerSocketFactory;

/** A loopback port that serves each connection on a thread of its own. */
final class Listener implements AutoCloseable {
    interface Service {
        /** {@code number} counts the connections from 0. */
        void serve(int number, Socket client) throws IOException;
    }

    private final ServerSocket socket;

    Listener(ServerSocketFactory sockets, Service service) throws IOException {
        socket = sockets.createServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Thread.ofPlatform().daemon().start(() -> {
            try {
                for (int number = 0; ; number++) {
                    serve(service, number, socket.accept());
                }
            } catch (IOException _) {
                // The test is over.
            }
        });
    }

    int port() {
        return socket.getLocalPort();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    private static void serve(Service service, int number, Socket client) {
        Thread.ofPlatform().daemon().start(() -> {
            try (client) {
                client.setTcpNoDelay(true);
                service.serve(number, client);
            } catch (IOException _) {
                // One side has hung up.
            }
        });
    }
}
