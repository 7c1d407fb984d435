package dev.millrace.queue.record;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;

/** Runs of bytes with their length in front. A length that overruns the payload throws {@link BufferUnderflowException}. */
public final class Payloads {
    private Payloads() {}

    public static void putText(ByteBuffer payload, byte[] text) {
        payload.putChar((char) text.length).put(text);
    }

    /** Text after a 16-bit length. */
    public static String text(ByteBuffer payload, Charset charset) {
        return new String(take(payload, payload.getChar()), charset);
    }

    /** Bytes after a 32-bit length. */
    public static byte[] image(ByteBuffer payload) {
        return take(payload, payload.getInt());
    }

    private static byte[] take(ByteBuffer payload, int length) {
        if (length < 0 || length > payload.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        payload.get(bytes);
        return bytes;
    }
}
