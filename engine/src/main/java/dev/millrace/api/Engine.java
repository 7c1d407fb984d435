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

    /** The login to the source, and the tables that it offers. */
    SourceSetup source();

    Replication replication();

    Repairs repairs();

    Conflicts conflicts();

    Tables tables();

    TableBrowser browser();

    /** The source's past: rewind, undo, a row's versions and the timeline. */
    Flashback flashback();

    Monitor monitor();

    Statements statements();

    /**
     * Drops a subscription, or all for the empty name, with its checkpoint in the target and its state here. With the last
     * go a source server's replication slot and our publication. All rows stay. It refuses while a two-way target has
     * edits that the source has not got, and while something that it must remove is out of reach.
     *
     * @param force whether to go on regardless, and report what is left behind
     */
    DropReport drop(String subscription, boolean force);

    /** Our own queue and then, where there is one, OpenADS's. The caller closes each. */
    List<QueueReader> openQueues();

    /** Stops the timer, lets the batches under way finish, and gives up the dictionary. */
    @Override
    void close();
}
