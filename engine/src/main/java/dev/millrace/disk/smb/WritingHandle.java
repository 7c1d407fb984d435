package dev.millrace.disk.smb;

import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.SharePath;
import dev.millrace.disk.smb.SmbHandle.Purpose;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Set;

/** A writer's handle, which stays open like that of any program that shares the file. */
final class WritingHandle implements HandleKeeper {
    private final Set<WritingHandle> open;
    private volatile SmbHandle handle;
    private volatile boolean usable = true;
    private boolean exclusive;

    /** It is in {@code open} until it is closed. */
    WritingHandle(SmbHandle handle, Set<WritingHandle> open) {
        this.handle = handle;
        this.open = open;
        open.add(this);
    }

    SharePath path() {
        return handle.path;
    }

    SmbConnection connection() {
        return handle.connection;
    }

    @Override
    public Use use(boolean leased) throws IOException {
        if (!usable) {
            throw new ClosedChannelException();
        }
        SmbHandle used = handle;
        return new Use() {
            @Override
            public SmbHandle handle() {
                return used;
            }

            @Override
            public void close() {}
        };
    }

    /** Share modes are fixed at the open, so this opens the file again. */
    @Override
    public synchronized boolean tryExclusive() throws IOException {
        if (!exclusive) {
            release();
            connection().settle();
            try {
                reopen(Purpose.EXCLUSIVE);
                exclusive = true;
            } catch (FileInUseException shared) {
                reopen(Purpose.WRITE);
            }
        }
        return exclusive;
    }

    /** Closes the handle without waiting for the server. */
    void release() {
        usable = false;
        handle.close();
    }

    @Override
    public void close() {
        release();
        open.remove(this);
        try {
            // Whoever is told that we are done must find our locks gone.
            connection().settle();
        } catch (ShareUnavailableException _) {
            // They went with the connection, and all that had to last was synced.
        }
    }

    private void reopen(Purpose purpose) throws IOException {
        SmbHandle again = SmbHandle.open(connection(), path(), purpose);
        if (again.fileId() != handle.fileId()) {
            again.close();
            throw new FileInUseException(path());
        }
        handle = again;
        usable = true;
    }
}
