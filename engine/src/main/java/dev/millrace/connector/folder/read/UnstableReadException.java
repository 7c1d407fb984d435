package dev.millrace.connector.folder.read;

import dev.millrace.change.ProblemException;
import dev.millrace.xbase.lock.LockScheme;

/** A table was caught between two states, so that what was read of it proves nothing. The next look may do. */
public final class UnstableReadException extends ProblemException {
    public UnstableReadException(String table) {
        this(table, "is changing");
    }

    UnstableReadException(String table, String doing) {
        super(LockScheme.waitingFor("table %s, which another program %s".formatted(table, doing))
                .problem());
    }
}
