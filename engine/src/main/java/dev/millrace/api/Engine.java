package dev.millrace.api;

import java.nio.file.Path;
import java.util.List;

/** An open dictionary and its replication. Any thread may call it, and any call may wait for I/O unless it says not. */
public interface Engine extends AutoCloseable {
    static Engine open(Path dictionary) {
        return Millrace.load().open(dictionary);
    }

    Path dictionary();

    /** Whether another process owns the dictionary and does the work. Closing this engine then stops nothing. */
    boolean isAttached();

    Setup setup();

    Replication replication();

    Repairs repairs();

    Conflicts conflicts();

    Tables tables();

    Monitor monitor();

    Statements statements();

    /** Our own queue and then, where there is one, OpenADS's. The caller closes each. */
    List<QueueReader> openQueues();

    /** Stops the timer, lets the batches under way finish, and gives up the dictionary. */
    @Override
    void close();
}
