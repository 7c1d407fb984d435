package dev.millrace.change;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Small operations on ranges of a byte array, which cells and records share. An {@code end} is exclusive. */
public final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long EIGHT_SPACES = 0x2020202020202020L;
    private static final long TOP_BITS = 0x8080808080808080L;

    private Bytes() {}

    public static boolean isAscii(byte[] bytes, int start, int end) {
        long seen = 0;
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            seen |= (long) WORDS.get(bytes, at);
        }
        for (; at < end; at++) {
            seen |= bytes[at];
        }
        return (seen & TOP_BITS) == 0;
    }

    public static boolean allAre(byte[] bytes, int start, int end, int value) {
        for (int at = start; at < end; at++) {
            if (bytes[at] != (byte) value) {
                return false;
            }
        }
        return true;
    }

    /** Where the range ends without its trailing spaces. */
    public static int endBeforeSpaces(byte[] bytes, int start, int end) {
        int at = end;
        while (at - Long.BYTES >= start && (long) WORDS.get(bytes, at - Long.BYTES) == EIGHT_SPACES) {
            at -= Long.BYTES;
        }
        while (at > start && bytes[at - 1] == ' ') {
            at--;
        }
        return at;
    }

    /** Where the range ends without its trailing spaces and NULs. */
    public static int endBeforePadding(byte[] bytes, int start, int end) {
        int at = end;
        while (at > start && isPadding(bytes[at - 1])) {
            at--;
        }
        return at;
    }

    /** Where the range starts without its leading spaces and NULs. */
    public static int startAfterPadding(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && isPadding(bytes[at])) {
            at++;
        }
        return at;
    }

    /** A little-endian integer of up to eight bytes. */
    public static long unsigned(byte[] bytes, int start, int length) {
        long value = 0;
        for (int i = length - 1; i >= 0; i--) {
            value = value << 8 | (bytes[start + i] & 0xFF);
        }
        return value;
    }

    /** A little-endian integer of one to eight bytes. */
    public static long signed(byte[] bytes, int start, int length) {
        int spare = Long.SIZE - Byte.SIZE * length;
        return unsigned(bytes, start, length) << spare >> spare;
    }

    /** Writes the lowest bytes of a value, little-endian. */
    public static void put(byte[] bytes, int start, int length, long value) {
        for (int i = 0; i < length; i++) {
            bytes[start + i] = (byte) (value >> (Byte.SIZE * i));
        }
    }

    public static byte[] littleEndian(long value, int length) {
        byte[] bytes = new byte[length];
        put(bytes, 0, length, value);
        return bytes;
    }

    private static boolean isPadding(byte b) {
        return b == ' ' || b == 0;
    }
}
