package dev.millrace.disk.smb;

import dev.millrace.disk.SharePath;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** This process's connections, one for each share and login, so that opening a disk costs no logon. */
final class SmbConnections {
    private static final Map<Key, Slot> SLOTS = new ConcurrentHashMap<>();

    private record Key(SharePath root, ShareLogin login) {}

    /** A server that is slow to answer holds up only those who want the same one. */
    private static final class Slot {
        private @Nullable SmbConnection connection;

        synchronized SmbConnection get(Key key) throws ShareUnavailableException {
            if (connection == null || !connection.claim()) {
                connection = SmbLogon.connect(key.root(), key.login());
            }
            return connection;
        }
    }

    private SmbConnections() {}

    static SmbConnection to(SharePath root, ShareLogin login) throws ShareUnavailableException {
        Key key = new Key(root, login);
        try {
            return SLOTS.computeIfAbsent(key, _ -> new Slot()).get(key);
        } catch (ShareUnavailableException failed) {
            SLOTS.remove(key);
            throw failed;
        }
    }
}
