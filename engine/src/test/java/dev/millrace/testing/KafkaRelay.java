package dev.millrace.testing;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.protocol.ApiKeys;

/** The link to one of the test broker's listeners, which can be cut at a chosen request, or stall. */
public final class KafkaRelay {
    private record Cut(ApiKeys request, boolean delivered) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Cut> planned = new AtomicReference<>();
    private volatile boolean down;
    private volatile boolean stalling;
    private volatile boolean holding;

    KafkaRelay(int brokerPort) throws IOException {
        Thread.ofPlatform()
                .daemon()
                .start(() -> quietly(() -> {
                    while (true) {
                        Socket client = listener.accept();
                        Thread.startVirtualThread(() -> quietly(() -> serve(client, brokerPort)));
                    }
                }));
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** The link goes down at the next such request, which the broker gets or not, and stays down. */
    public void cutAt(ApiKeys request, boolean delivered) {
        planned.set(new Cut(request, delivered));
    }

    public boolean isDown() {
        return down;
    }

    /** Records wait in the relay from now on. */
    public void stall() {
        stalling = true;
    }

    public boolean isHolding() {
        return holding;
    }

    public void mend() {
        planned.set(null);
        down = false;
        stalling = false;
        holding = false;
    }

    private void serve(Socket client, int brokerPort) throws IOException {
        clients.add(client);
        try (client;
                Socket broker = new Socket(InetAddress.getLoopbackAddress(), brokerPort)) {
            client.setTcpNoDelay(true);
            broker.setTcpNoDelay(true);
            Thread replies = Thread.startVirtualThread(
                    () -> quietly(() -> broker.getInputStream().transferTo(client.getOutputStream())));
            DataInputStream requests = new DataInputStream(client.getInputStream());
            while (!down) {
                byte[] body = requests.readNBytes(requests.readInt());
                ApiKeys request = ApiKeys.forId(ByteBuffer.wrap(body).getShort());
                while (stalling && request == ApiKeys.PRODUCE) {
                    holding = true;
                    LockSupport.parkNanos(10_000_000);
                }
                Cut cut = planned.get();
                boolean cutting = cut != null && cut.request() == request;
                if (cutting) {
                    down = true;
                    for (Socket each : clients) {
                        each.close();
                    }
                }
                if (!cutting || cut.delivered()) {
                    broker.getOutputStream()
                            .write(ByteBuffer.allocate(4 + body.length)
                                    .putInt(body.length)
                                    .put(body)
                                    .array());
                }
                if (cutting && cut.delivered()) {
                    Rig.await("the broker has answered", () -> !replies.isAlive());
                }
            }
        } finally {
            clients.remove(client);
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void quietly(Work work) {
        try {
            work.run();
        } catch (IOException closed) {
            // One side has hung up.
        }
    }
}
