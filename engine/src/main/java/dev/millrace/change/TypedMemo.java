package dev.millrace.change;

import java.util.Arrays;

/**
 * The cell of a memo in which Clipper or Harbour keeps an array, number or date. It is no text, so it is dirty to a
 * database, but it goes from one FPT to another whole.
 *
 * <pre>
 * cell = mark (8 bytes) | the memo as it lies in an FPT: type (4), length (4), data
 * </pre>
 */
public final class TypedMemo {
    public static final int MARK_LENGTH = 8;

    // No text starts like this. Queued rows hold it, so it must not change.
    private static final byte[] MARK = {(byte) 0xFF, 0, 'x', 'B', 'a', 's', 'e', (byte) 0xFE};

    private TypedMemo() {}

    public static byte[] cell(byte[] framedMemo, int start, int length) {
        byte[] cell = Arrays.copyOf(MARK, MARK_LENGTH + length);
        System.arraycopy(framedMemo, start, cell, MARK_LENGTH, length);
        return cell;
    }

    public static boolean isOne(byte[] bytes, int start, int length) {
        return length >= 2 * MARK_LENGTH && Arrays.equals(bytes, start, start + MARK_LENGTH, MARK, 0, MARK_LENGTH);
    }
}
