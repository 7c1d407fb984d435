package dev.millrace.connector.receiver;

import dev.millrace.net.Sockets;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * One connection's frames. Once started it reads ahead, and sends pulses, by which the other end tells long work from
 * a dead link.
 *
 * <pre>
 * frame = u32 length, big-endian; zlib stream      (length 0 is a pulse)
 * </pre>
 */
final class FrameChannel implements AutoCloseable {
    static final int MAX_BYTES = 64 << 20;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final int FRAMES_AHEAD = 2;
    private static final byte[] NOTHING = {};

    private final Socket socket;
    private final ReceiverLimits limits;
    private final DataInputStream input;
    private final DataOutputStream output;
    // An empty frame marks the end.
    private final BlockingQueue<byte[]> arrived = new ArrayBlockingQueue<>(FRAMES_AHEAD);
    private final CompletableFuture<IOException> ended = new CompletableFuture<>();
    private volatile boolean closed;

    FrameChannel(Socket socket, PinnedTls tls, ReceiverLimits limits) throws IOException {
        this.socket = socket;
        this.limits = limits;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(Math.toIntExact(limits.silence().toMillis()));
        Socket secured = tls.secure(socket);
        input = new DataInputStream(secured.getInputStream());
        output = new DataOutputStream(new BufferedOutputStream(secured.getOutputStream()));
    }

    void start(Executor threads) {
        threads.execute(this::listen);
        threads.execute(this::pulse);
    }

    boolean isOpen() {
        return !ended.isDone();
    }

    void send(byte[] frame) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        Deflater deflater = new Deflater(Deflater.BEST_SPEED);
        try (OutputStream packer = new DeflaterOutputStream(packed, deflater, Math.min(frame.length, BUFFER_BYTES))) {
            packer.write(frame);
        } finally {
            deflater.end();
        }
        write(packed.toByteArray());
    }

    /** The next frame, straight from the socket. Memory grows with what really arrives, whatever a length claims. */
    byte[] read(int mostBytes) throws IOException {
        int length = 0;
        while (length == 0) {
            length = input.readInt();
        }
        // Bytes that do not compress grow a little.
        if (length < 0 || length > mostBytes + mostBytes / 100) {
            throw new ProtocolException("a frame is too long");
        }
        byte[] packed = input.readNBytes(length);
        if (packed.length < length) {
            throw new EOFException();
        }
        byte[] frame;
        Inflater inflater = new Inflater();
        try (InputStream unpacker =
                new InflaterInputStream(new ByteArrayInputStream(packed), inflater, Math.min(length, BUFFER_BYTES))) {
            frame = unpacker.readNBytes(mostBytes + 1);
        } catch (ZipException | EOFException e) {
            throw FrameReader.garbled();
        } finally {
            inflater.end();
        }
        if (frame.length == 0 || frame.length > mostBytes) {
            throw new ProtocolException("a frame unpacks to nothing, or to too much");
        }
        return frame;
    }

    /** The next frame that was read ahead, or null if none comes in time. */
    byte @Nullable [] receive(Duration patience) throws IOException {
        try {
            byte[] frame = arrived.poll(patience.toMillis(), TimeUnit.MILLISECONDS);
            // Closing makes room for the frame that the listener holds, which must not overtake those that were
            // dropped.
            if (closed || (frame != null && frame.length == 0)) {
                arrived.offer(NOTHING);
                throw ended.join();
            }
            return frame;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }

    /** Also drops what was read ahead. */
    @Override
    public void close() {
        end(new EOFException());
        closed = true;
        arrived.clear();
        arrived.offer(NOTHING);
    }

    private void end(IOException why) {
        ended.complete(why);
        Sockets.cut(socket);
    }

    private synchronized void write(byte[] packed) throws IOException {
        try {
            output.writeInt(packed.length);
            output.write(packed);
            output.flush();
        } catch (IOException e) {
            throw ended.getNow(e);
        }
    }

    private void listen() {
        try {
            IOException why = new EOFException();
            try {
                while (isOpen()) {
                    arrived.put(read(MAX_BYTES));
                }
            } catch (IOException e) {
                why = e;
            } finally {
                end(why);
                // After a close there is room, or else the end is marked already.
                while (!arrived.contains(NOTHING) && !arrived.offer(NOTHING, 1, TimeUnit.SECONDS)) {}
            }
        } catch (InterruptedException e) {
            close();
        }
    }

    private void pulse() {
        try {
            while (true) {
                try {
                    ended.get(limits.pulse().toMillis(), TimeUnit.MILLISECONDS);
                    return;
                } catch (TimeoutException due) {
                    write(NOTHING);
                }
            }
        } catch (IOException | ExecutionException | InterruptedException _) {
            // Whoever listens, here or there, finds the link dead.
        }
    }
}
