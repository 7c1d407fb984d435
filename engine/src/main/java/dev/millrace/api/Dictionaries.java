package dev.millrace.api;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** This user's dictionaries: those in the data folder, and those that were remembered. */
public interface Dictionaries {
    /** All that exist, by path. It opens none, so it works beside their owners. */
    List<DictionarySummary> list();

    /** The entries of a dictionary's event log whose id is above the given one, oldest first. It opens no engine. */
    List<LoggedEvent> events(Path dictionary, long afterId);

    /** By subscription, its tables: from the process that runs them, or else as last stored. It opens no engine. */
    Map<String, List<TableStatus>> tables(Path dictionary);

    /** Adds a dictionary to the list, until its file is gone. A data folder that cannot be written is no failure. */
    void remember(Path dictionary);

    /**
     * Drops every subscription as {@link Engine#drop} does. A dictionary in the data folder is then deleted with its state,
     * unless another process has it open. Any other stays, since other programs may use it.
     */
    DropReport drop(Path dictionary, boolean force);
}
