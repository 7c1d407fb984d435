package dev.millrace.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** A long or bad line on loopback, between a client and a server that the test has started. */
public final class DelayingProxy implements AutoCloseable {
    private static final int CHUNK_BYTES = 32 << 10;
    // What Linux lets a socket's send buffer grow to.
    private static final int BYTES_IN_FLIGHT = 4 << 20;

    @SuppressWarnings("ArrayRecordComponent") // It is only passed along.
    private record Chunk(byte[] bytes, long dueNanos) {}

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final List<Line> lines = new CopyOnWriteArrayList<>();
    private final AtomicLong bytesUp = new AtomicLong();
    private final long oneWayNanos;
    private volatile int serverPort;
    private volatile long tripAtBytes = Long.MAX_VALUE;
    private volatile Runnable trip = () -> {};

    private static final class Line {
        final Socket client;
        final Socket server = new Socket();
        volatile boolean deadUp;
        volatile boolean deadDown;

        Line(Socket client) {
            this.client = client;
        }
    }

    public DelayingProxy(String receiverAddress, Duration roundTrip) throws IOException {
        oneWayNanos = roundTrip.toNanos() / 2;
        leadTo(receiverAddress);
        Thread.ofPlatform().daemon().start(this::accept);
    }

    /** New connections go to the port at the end of this address. */
    public void leadTo(String address) {
        serverPort = Integer.parseInt(address.substring(address.lastIndexOf(':') + 1));
    }

    /** The address with this proxy's port in place of its own. */
    public String before(String address) {
        return address.substring(0, address.lastIndexOf(':') + 1) + listener.getLocalPort();
    }

    public long bytesUp() {
        return bytesUp.get();
    }

    /** Runs something once, just before the clients' next so many bytes have passed. */
    public void after(long bytes, Runnable event) {
        trip = event;
        tripAtBytes = bytesUp.get() + bytes;
    }

    /** The clients that are connected hear nothing more. */
    public void loseReplies() {
        lines.forEach(line -> line.deadDown = true);
    }

    /** Nothing more passes between those that are connected, not even that one has hung up. */
    public void goDead() {
        loseReplies();
        lines.forEach(line -> line.deadUp = true);
    }

    public void cut() {
        for (Line line : lines) {
            hangUp(line.client);
            hangUp(line.server);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                Line line = new Line(listener.accept());
                lines.add(line);
                Thread.ofPlatform().daemon().start(() -> join(line));
            } catch (IOException closed) {
                // The test is over.
            }
        }
    }

    private void join(Line line) {
        try {
            // TCP's own handshake takes a round trip.
            waitUntil(System.nanoTime() + 2 * oneWayNanos);
            line.server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), serverPort));
            line.server.setTcpNoDelay(true);
            line.client.setTcpNoDelay(true);
            pass(line.client, line.server, this::count, () -> line.deadUp);
            pass(line.server, line.client, _ -> {}, () -> line.deadDown);
        } catch (IOException down) {
            hangUp(line.client);
        }
    }

    private void count(int bytes) {
        if (bytesUp.addAndGet(bytes) >= tripAtBytes) {
            tripAtBytes = Long.MAX_VALUE;
            trip.run();
        }
    }

    private void pass(Socket from, Socket to, IntConsumer counter, BooleanSupplier dead) {
        Queue<Chunk> flight = new ConcurrentLinkedQueue<>();
        Semaphore room = new Semaphore(BYTES_IN_FLIGHT);
        Semaphore sent = new Semaphore(0);
        Thread.ofPlatform().daemon().start(() -> {
            byte[] buffer = new byte[CHUNK_BYTES];
            try {
                for (int count; (count = from.getInputStream().read(buffer)) > 0; sent.release()) {
                    room.acquireUninterruptibly(count);
                    flight.add(new Chunk(Arrays.copyOf(buffer, count), System.nanoTime() + oneWayNanos));
                }
            } catch (IOException closed) {
                // It is passed on as an end.
            }
            sent.release();
        });
        Thread.ofPlatform().daemon().start(() -> {
            try {
                sent.acquireUninterruptibly();
                for (Chunk chunk; (chunk = flight.poll()) != null; sent.acquireUninterruptibly()) {
                    waitUntil(chunk.dueNanos());
                    int count = chunk.bytes().length;
                    counter.accept(count);
                    if (!dead.getAsBoolean()) {
                        to.getOutputStream().write(chunk.bytes());
                    }
                    // The window opens when the acknowledgement is back.
                    CompletableFuture.delayedExecutor(oneWayNanos, TimeUnit.NANOSECONDS, Runnable::run)
                            .execute(() -> room.release(count));
                }
            } catch (IOException closed) {
                hangUp(from);
                room.release(BYTES_IN_FLIGHT);
            }
            if (!dead.getAsBoolean()) {
                hangUp(to);
            }
        });
    }

    private static void waitUntil(long nanos) {
        while (nanos - System.nanoTime() > 0) {
            LockSupport.parkNanos(nanos - System.nanoTime());
        }
    }

    private static void hangUp(Socket socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
