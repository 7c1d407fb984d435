package dev.millrace.xbase.index;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.xbase.expression.Collation;
import dev.millrace.xbase.expression.Collations;
import java.util.Arrays;
import java.util.List;

/**
 * The order of a tag's keys under all the collations that it may have. Where they differ it refuses, so a search
 * through a tree fails just when the key's place depends on which is the true one.
 */
final class KeyOrder {
    static final KeyOrder BYTES = new KeyOrder(List.of(Collations.BYTES), "");

    private final List<Collation> collations;
    private final String tag;
    private final boolean sortsBytes;
    private final boolean keepsAscii;

    KeyOrder(List<Collation> collations, String tag) {
        this.collations = collations;
        this.tag = tag;
        this.sortsBytes = collations.stream().allMatch(Collation::sortsBytes);
        this.keepsAscii = collations.stream().allMatch(Collation::keepsAscii);
    }

    static ProblemException undecided(String tag, List<Collation> collations) {
        return Code.INDEX_NOT_MAINTAINABLE.exception(
                "A new key of %s depends on the program's collation, and the existing keys do not show which it is."
                        .formatted(tag),
                "State the target's collation setting: EN if the program selects no language. These fit so far: %s."
                        .formatted(collations));
    }

    /** Whether it may refuse keys that hold national letters, or that hold none. */
    boolean mayRefuse(boolean national) {
        return !sortsBytes && collations.size() > 1 && (national || !keepsAscii);
    }

    /** Where a byte sorts under the likeliest collation. */
    byte weight(byte value) {
        return (byte) collations.getFirst().weight(value);
    }

    int compare(byte[] left, int from, byte[] right) {
        int at = Arrays.mismatch(left, from, from + right.length, right, 0, right.length);
        if (at < 0) {
            return 0;
        }
        if (sortsBytes || (keepsAscii && left[from + at] >= 0 && right[at] >= 0)) {
            return Byte.compareUnsigned(left[from + at], right[at]);
        }
        byte[] key = Arrays.copyOfRange(left, from, from + right.length);
        int order = Integer.signum(collations.getFirst().compare(key, right));
        for (Collation other : collations.subList(1, collations.size())) {
            if (Integer.signum(other.compare(key, right)) != order) {
                throw undecided(tag, collations);
            }
        }
        return order;
    }
}
