package dev.millrace.runtime.flashback;

import dev.millrace.api.Undo;
import dev.millrace.flashback.HistoryCursor;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** The long reads of history that are under way, which must end before the queue and the source are closed. */
final class Requests {
    private final ReadWriteLock running = new ReentrantReadWriteLock();
    private final List<Undo> undos = new CopyOnWriteArrayList<>();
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
