package dev.millrace.disk.smb;

import com.hierynomus.mssmb2.SMB2Packet;
import com.hierynomus.mssmb2.messages.SMB2ReadResponse;
import com.hierynomus.mssmb2.messages.SMB2WriteResponse;
import dev.millrace.disk.DiskFile.Piece;
import dev.millrace.disk.DiskFile.Span;
import dev.millrace.disk.LockedRangeException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Reads, writes and lock tests of any size, sent as many requests at once. */
final class SmbTransfers {
    /** Small enough that the server, the network and we each work on another part of a large read. */
    private static final int CHUNK = 256 << 10;

    private static final int CREDIT = SMB2Packet.SINGLE_CREDIT_PAYLOAD_SIZE;
    private static final int CREDITS_PER_ROUND = 256;
    private static final int LEASED_ATTEMPTS = 5;
    private static final int LOCKED_ATTEMPTS = 10;
    private static final Duration LOCKED_PAUSE = Duration.ofMillis(5);

    private final HandleKeeper keeper;
    private final SmbConnection connection;

    /** Bytes to move. A lock test has no buffer. */
    private record Part(
            long position, long length, @Nullable Target target, int offset) {
        Part after(long done) {
            return new Part(position + done, length - done, target, target == null ? 0 : offset + (int) done);
        }

        Part first(long most) {
            return new Part(position, Math.min(length, most), target, offset);
        }
    }

    /** A buffer that is being filled, as far as the file is known to reach. */
    private static final class Target {
        private final ByteBuffer buffer;
        private int end;

        Target(ByteBuffer buffer) {
            this.buffer = buffer;
            this.end = buffer.limit();
        }
    }

    private record Sent(Part part, SMB2Packet request, Future<SMB2Packet> answer) {
        /** smbj shortens a request when the server has granted too few credits. */
        long asked() {
            return Math.min(part.length(), (long) Math.max(1, request.getCreditsAssigned()) * CREDIT);
        }
    }

    private interface Requests {
        SMB2Packet of(SmbHandle handle, Part part);
    }

    private record Round(HandleKeeper.Use use, List<Sent> sent) {}

    SmbTransfers(HandleKeeper keeper, SmbConnection connection) {
        this.keeper = keeper;
        this.connection = connection;
    }

    void read(List<Piece> pieces) throws IOException {
        List<Target> targets = new ArrayList<>();
        Deque<Part> left = new ArrayDeque<>();
        for (Piece piece : pieces) {
            Target target = new Target(piece.into());
            targets.add(target);
            left.add(new Part(
                    piece.position(),
                    piece.into().remaining(),
                    target,
                    piece.into().position()));
        }
        int chunk = Math.min(CHUNK, connection.protocol().getMaxReadSize());
        for (int refusals = 0; !left.isEmpty(); ) {
            Round round = send(left, chunk, true, SmbTransfers::readRequest);
            boolean locked = false;
            for (Sent sent : round.sent()) {
                SMB2Packet answer = connection.await(sent.answer());
                if (SmbStatus.of(answer) == SmbStatus.LOCKED) {
                    locked = true;
                    left.add(sent.part());
                } else {
                    take(sent, answer, round.use().handle(), left);
                }
            }
            refusals = locked ? pause(refusals, round) : refusals;
        }
        targets.forEach(target -> target.buffer.position(target.end));
    }

    void write(long position, ByteBuffer from) throws IOException {
        byte[] bytes = new byte[from.remaining()];
        from.get(bytes);
        Deque<Part> left = new ArrayDeque<>(List.of(new Part(position, bytes.length, null, 0)));
        int chunk = Math.min(CHUNK, connection.protocol().getMaxWriteSize());
        Requests writes = (handle, part) ->
                handle.write(part.position(), bytes, (int) (part.position() - position), (int) part.length());
        for (int refusals = 0; !left.isEmpty(); ) {
            Round round = send(left, chunk, true, writes);
            // All are awaited before any failure is thrown, so that no write of ours lands after it.
            List<SMB2Packet> answers = new ArrayList<>();
            for (Sent sent : round.sent()) {
                answers.add(connection.await(sent.answer()));
            }
            boolean locked = false;
            for (int i = 0; i < answers.size(); i++) {
                Part part = round.sent().get(i).part();
                if (SmbStatus.of(answers.get(i)) == SmbStatus.LOCKED) {
                    locked = true;
                    left.add(part);
                    continue;
                }
                int written = ((SMB2WriteResponse)
                                SmbStatus.require(answers.get(i), round.use().handle().path))
                        .getBytesWritten();
                if (written == 0) {
                    throw new IOException(round.use().handle().path + ": the server has written nothing");
                } else if (written < part.length()) {
                    left.add(part.after(written));
                }
            }
            refusals = locked ? pause(refusals, round) : refusals;
        }
    }

    /** Reads the ranges, which a server refuses if another has locked any of their bytes. It takes no lock. */
    boolean isAnyLocked(List<Span> spans) throws IOException {
        Deque<Part> left = new ArrayDeque<>();
        spans.forEach(span -> left.add(new Part(span.position(), span.length(), null, 0)));
        for (int breaks = 0; !left.isEmpty(); ) {
            // A table that is written all the time would break every lease. A handle without one is a last resort.
            Round round = send(
                    left, connection.protocol().getMaxReadSize(), breaks < LEASED_ATTEMPTS, SmbTransfers::readRequest);
            for (Sent sent : round.sent()) {
                SMB2Packet answer = connection.await(sent.answer());
                if (SmbStatus.of(answer) == SmbStatus.LOCKED) {
                    return true;
                } else if (SmbStatus.of(answer) != SmbStatus.END) {
                    SmbStatus.require(answer, round.use().handle().path);
                }
                if (round.use().isBroken()) {
                    // Samba lets a lease's holder read through locks until it has answered the break.
                    left.add(sent.part());
                } else if (sent.asked() < sent.part().length()) {
                    left.add(sent.part().after(sent.asked()));
                }
            }
            breaks += round.use().isBroken() ? 1 : 0;
        }
        return false;
    }

    private static SMB2Packet readRequest(SmbHandle handle, Part part) {
        return handle.read(part.position(), (int) part.length());
    }

    private static void take(Sent sent, SMB2Packet answer, SmbHandle handle, Deque<Part> left) throws IOException {
        Part part = sent.part();
        Target target = Objects.requireNonNull(part.target());
        byte[] data = SmbStatus.of(answer) == SmbStatus.END
                ? new byte[0]
                : ((SMB2ReadResponse) SmbStatus.require(answer, handle.path)).getData();
        int length = (int) Math.min(data.length, part.length());
        target.buffer.put(part.offset(), data, 0, length);
        if (length < sent.asked()) {
            target.end = Math.min(target.end, part.offset() + length);
        } else if (length < part.length()) {
            left.add(part.after(length));
        }
    }

    /** Sends the next parts, and lets go of the handle before their answers come. */
    private Round send(Deque<Part> left, int chunk, boolean leased, Requests requests) throws IOException {
        List<Sent> sent = new ArrayList<>();
        try (HandleKeeper.Use use = keeper.use(leased)) {
            for (long credits = 0; credits < CREDITS_PER_ROUND && !left.isEmpty(); ) {
                Part whole = left.removeFirst();
                Part part = whole.first(chunk);
                if (part.length() < whole.length()) {
                    left.addFirst(whole.after(part.length()));
                }
                if (part.length() > 0) {
                    SMB2Packet request = requests.of(use.handle(), part);
                    sent.add(new Sent(part, request, connection.send(request)));
                    credits += Math.ceilDiv(part.length(), CREDIT);
                }
            }
            return new Round(use, sent);
        }
    }

    /** Programs hold a lock inside a file's data, such as a memo file's first byte, for a moment at a time. */
    private static int pause(int refusals, Round round) throws LockedRangeException {
        if (refusals >= LOCKED_ATTEMPTS) {
            throw new LockedRangeException(round.use().handle().path);
        }
        LockSupport.parkNanos(LOCKED_PAUSE.toNanos());
        return refusals + 1;
    }
}
