package dev.millrace.xbase.lock;

import dev.millrace.disk.DiskFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Bytes of a file, mostly far beyond its data. */
record ByteRange(long start, long length) {
    static ByteRange at(long position) {
        return new ByteRange(position, 1);
    }

    long end() {
        return start + length;
    }

    static List<DiskFile.Span> spans(List<ByteRange> ranges) {
        List<DiskFile.Span> spans = new ArrayList<>(ranges.size());
        for (ByteRange range : ranges) {
            spans.add(new DiskFile.Span(range.start, range.length));
        }
        return spans;
    }

    /** The same bytes as ranges that neither overlap nor touch, since a handle cannot hold one byte twice. */
    static List<ByteRange> merged(List<ByteRange> ranges) {
        List<ByteRange> sorted = new ArrayList<>(ranges);
        sorted.sort(Comparator.comparingLong(ByteRange::start));
        List<ByteRange> merged = new ArrayList<>();
        for (ByteRange range : sorted) {
            if (merged.isEmpty() || merged.getLast().end() < range.start) {
                merged.add(range);
            } else {
                ByteRange last = merged.removeLast();
                merged.add(new ByteRange(last.start, Math.max(last.end(), range.end()) - last.start));
            }
        }
        return merged;
    }
}
