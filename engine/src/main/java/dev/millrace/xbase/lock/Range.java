package dev.millrace.xbase.lock;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Bytes of a file, mostly far beyond its data. */
record Range(long start, long length) {
    static Range at(long position) {
        return new Range(position, 1);
    }

    long end() {
        return start + length;
    }

    /** The same bytes as ranges that neither overlap nor touch, since a handle cannot hold one byte twice. */
    static List<Range> merged(List<Range> ranges) {
        List<Range> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparingLong(Range::start));
        List<Range> merged = new ArrayList<>();
        for (Range range : sorted) {
            if (merged.isEmpty() || merged.getLast().end() < range.start) {
                merged.add(range);
            } else {
                Range last = merged.removeLast();
                merged.add(new Range(last.start, Math.max(last.end(), range.end()) - last.start));
            }
        }
        return merged;
    }
}
