package dev.millrace.xbase.expression;

import java.util.stream.IntStream;

/** How a program sorts the bytes of a text and changes their case. */
public final class Collation {
    static final int BYTE_VALUES = 256;

    private static final int ASCII_VALUES = 128;

    private final String name;
    private final int[] weights;

    private final int[] upper;
    private final int[] lower;
    private final boolean sortsBytes;
    private final boolean keepsAscii;

    Collation(String name, int[] weights, int[] upper, int[] lower) {
        this.name = name;
        this.weights = weights;

        this.upper = upper;
        this.lower = lower;
        this.sortsBytes = IntStream.range(1, BYTE_VALUES).allMatch(b -> weights[b - 1] < weights[b]);
        this.keepsAscii = IntStream.range(1, ASCII_VALUES)
                .allMatch(b -> weights[b - 1] < weights[b]
                        && upper[b] == Character.toUpperCase(b)
                        && lower[b] == Character.toLowerCase(b));
    }

    public String name() {
        return name;
    }

    public boolean sortsBytes() {
        return sortsBytes;
    }

    /** Whether it treats text without national letters as plain ASCII does. */
    public boolean keepsAscii() {
        return keepsAscii;
    }

    /** Where a byte sorts. Accented letters may weigh the same as their plain letter. */
    public int weight(byte value) {
        return weights[value & 0xFF];
    }

    public int compare(byte[] left, byte[] right) {

        for (int i = 0; i < Math.min(left.length, right.length); i++) {
            int order = weight(left[i]) - weight(right[i]);
            if (order != 0) {
                return order;
            }
        }
        return left.length - right.length;
    }

    String upper(String bytes) {
        return Texts.map(bytes, b -> upper[b & 0xFF]);
    }

    String lower(String bytes) {
        return Texts.map(bytes, b -> lower[b & 0xFF]);
    }

    @Override
    public String toString() {
        return name;
    }
}
