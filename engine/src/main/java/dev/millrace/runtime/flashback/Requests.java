package dev.millrace.runtime.flashback;

import dev.millrace.api.Undo;
import dev.millrace.change.Code;
import dev.millrace.flashback.HistoryCursor;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.apache.commons.io.function.IOSupplier;

/** The long reads of history that are under way, which must end before the queue and the source are closed. */
final class Requests {
    private final ReadWriteLock running = new ReentrantReadWriteLock();
    private final List<Undo> undos = new CopyOnWriteArrayList<>();
    private final Set<String> places = ConcurrentHashMap.newKeySet();
    private volatile boolean closing;

    /** Work looks at this often, and gives up once it is true. */
    boolean isClosing() {
        return closing;
    }

    <T> T run(Supplier<T> work) {
        running.readLock().lock();
        try {
            HistoryCursor.requireNotCancelled(this::isClosing);
            return work.get();
        } finally {
            running.readLock().unlock();
        }
    }

    /** For work that is cancelled by closing its undo. */
    <T> T run(Undo undo, Supplier<T> work) {
        undos.add(undo);
        try {
            return run(work);
        } finally {
            undos.remove(undo);
        }
    }

    /** Lets one rewind at a time write into a place. */
    <T> T writingInto(String place, IOSupplier<T> work) throws IOException {
        if (!places.add(place)) {
            throw Code.TARGET_NOT_EMPTY.exception(
                    "Another rewind is writing into %s.".formatted(place),
                    "Wait for it to end, or name another place.");
        }
        try {
            return work.get();
        } finally {
            places.remove(place);
        }
    }

    /** Cancels them, and waits. */
    void close() {
        closing = true;
        undos.forEach(Undo::close);
        running.writeLock().lock();
        try {
            undos.clear();
        } finally {
            running.writeLock().unlock();
        }
    }
}
