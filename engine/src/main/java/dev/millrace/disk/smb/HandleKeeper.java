package dev.millrace.disk.smb;

import java.io.IOException;

/** Keeps the handle behind an open file. */
interface HandleKeeper {
    /** A handle that stays open until this closes. Requests that were sent by then are still answered. */
    interface Use extends AutoCloseable {
        SmbHandle handle();

        /** Whether the handle's lease has been broken, for which a server may not check reads against locks. */
        default boolean isBroken() {
            return false;
        }

        @Override
        void close();
    }

    /** {@code leased} is false for a handle that must have no lease. */
    Use use(boolean leased) throws IOException;

    /** See {@link dev.millrace.disk.DiskFile#hasUnbrokenLease}. */
    default boolean hasUnbrokenLease() {
        return false;
    }

    /** Shuts all other programs out, or returns false. */
    boolean tryExclusive() throws IOException;

    void close() throws IOException;
}
