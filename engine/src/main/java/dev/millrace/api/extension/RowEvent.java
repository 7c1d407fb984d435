package dev.millrace.api.extension;

import java.util.List;

/** One change to one row, as earlier extensions have left it. It is good until the callback returns. */
public interface RowEvent {
    enum Kind {
        INSERT,
        UPDATE,
        DELETE,
        CHANGE_KEY
    }

    Kind kind();

    /** The target's name for the table. */
    String table();

    /** The change's place in the queue or, in a resync, the commit at which the row stood so. */
    long lsn();

    /** Whether a load, repair or replay sends the row, which the extension may well have seen before. */
    boolean isResync();

    /** The row as it was, by whose key and table the target finds it. An insert has none, and throws. */
    RowImage before();

    /** The row as it is to be. A delete has none, and throws. */
    RowImage after();

    /** Whichever of the two there are. A rule that rewrites keys or redirects rows should treat them alike. */
    List<RowImage> images();
}
