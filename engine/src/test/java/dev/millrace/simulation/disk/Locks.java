package dev.millrace.simulation.disk;

import dev.millrace.disk.DiskFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The byte ranges and open modes that handles hold on one file. */
final class Locks {
    private record Range(SimulatedFile owner, long position, long length, boolean shared) {}

    private final List<Range> ranges = new ArrayList<>();
    private final Map<SimulatedFile, Boolean> exclusiveOpens = new HashMap<>();

    DiskFile.@Nullable Lock tryLock(SimulatedFile owner, long position, long length, boolean shared) {
        if (conflicts(owner, position, length, shared)) {
            return null;
        }
        Range range = new Range(owner, position, length, shared);
        ranges.add(range);
        return () -> ranges.remove(range);
    }

    boolean conflicts(SimulatedFile asker, long position, long length, boolean shared) {
        for (Range held : ranges) {
            if (!held.owner().equals(asker)
                    && !(shared && held.shared())
                    && position - held.position() < held.length()
                    && held.position() - position < length) {
                return true;
            }
        }
        return false;
    }

    boolean tryShare(SimulatedFile owner, boolean exclusive) {
        exclusiveOpens.remove(owner);
        if (exclusive ? !exclusiveOpens.isEmpty() : exclusiveOpens.containsValue(true)) {
            return false;
        }
        exclusiveOpens.put(owner, exclusive);
        return true;
    }

    void release(SimulatedFile owner) {
        ranges.removeIf(range -> range.owner().equals(owner));
        exclusiveOpens.remove(owner);
    }
}
