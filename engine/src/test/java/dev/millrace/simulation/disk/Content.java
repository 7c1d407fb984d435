package dev.millrace.simulation.disk;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The content of a file. Bytes past its size are zero. */
final class Content {
    private byte[] bytes = {};
    private int size;

    int size() {
        return size;
    }

    void resize(int newSize) {
        if (newSize > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(newSize, 2 * bytes.length));
        } else if (newSize < size) {
            Arrays.fill(bytes, newSize, size, (byte) 0);
        }
        size = newSize;
    }

    void write(int position, byte[] from, int start, int length) {
        resize(Math.max(size, position + length));
        System.arraycopy(from, start, bytes, position, length);
    }

    int read(long position, ByteBuffer into) {
        int count = Math.clamp(size - position, 0, into.remaining());
        into.put(bytes, count == 0 ? 0 : (int) position, count);
        return count;
    }

    /** Takes another's bytes in a range, as far as that has any. */
    void copy(Content from, int start, int end) {
        if (start < from.size) {
            write(start, from.bytes, start, Math.min(end, from.size) - start);
        }
    }
}
