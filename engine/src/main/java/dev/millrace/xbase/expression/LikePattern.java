package dev.millrace.xbase.expression;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A pattern of SQL's {@code LIKE}. It backs up to the last {@code %} only, so that no pattern takes exponential time. */
final class LikePattern {
    static final int NO_ESCAPE = -1;

    private static final int ANY_RUN = -2;
    private static final int ANY_ONE = -3;

    private final int[] parts;

    LikePattern(String pattern, int escape) {
        IntStream.Builder found = IntStream.builder();
        int[] points = pattern.codePoints().toArray();
        int at = 0;
        while (at < points.length) {
            int point = points[at++];
            if (point == escape && at < points.length) {
                found.add(points[at++]);
            } else {
                found.add(point == '%' ? ANY_RUN : point == '_' ? ANY_ONE : point);
            }
        }
        parts = found.build().toArray();
    }

    boolean matches(String text) {
        int[] points = text.codePoints().toArray();
        int part = 0;
        int afterRun = -1;
        int runEnd = 0;
        int at = 0;
        while (at < points.length) {
            if (part < parts.length && parts[part] == ANY_RUN) {
                afterRun = ++part;
                runEnd = at;
            } else if (part < parts.length && (parts[part] == ANY_ONE || parts[part] == points[at])) {
                part++;
                at++;
            } else if (afterRun >= 0) {
                part = afterRun;
                at = ++runEnd;
            } else {
                return false;
            }
        }
        return Arrays.stream(parts, part, parts.length).allMatch(rest -> rest == ANY_RUN);
    }
}
