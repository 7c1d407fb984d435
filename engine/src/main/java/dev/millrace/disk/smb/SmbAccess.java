package dev.millrace.disk.smb;

import dev.millrace.disk.SharePath;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decides when one disk may connect to its share again. */
final class SmbAccess {
    private static final Duration AFTER_OUTAGE = Duration.ofMillis(500);
    /** It doubles, since a domain locks an account after a few wrong passwords. */
    private static final Duration AFTER_REFUSAL = Duration.ofSeconds(30);

    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(30);

    private record Failure(ShareUnavailableException reason, ShareLogin login, long at, Duration pause) {}

    private final SharePath root;
    private final Supplier<ShareLogin> logins;
    private final Set<WritingHandle> writers = ConcurrentHashMap.newKeySet();
    private @Nullable SmbConnection connection;
    private @Nullable Failure failure;

    SmbAccess(SharePath root, Supplier<ShareLogin> logins) {
        this.root = root;
        this.logins = logins;
    }

    /** The files that are open for writing. */
    Set<WritingHandle> writers() {
        return writers;
    }

    /** Whoever still has a file of a lost connection open believes in locks that are gone, and must not go on. */
    synchronized SmbConnection connection() throws ShareUnavailableException {
        for (WritingHandle writer : writers) {
            if (writer.connection().isLost()) {
                throw writer.connection().lose();
            }
        }
        if (connection == null || !connection.claim()) {
            connection = connect(logins.get());
        }
        return connection;
    }

    private SmbConnection connect(ShareLogin login) throws ShareUnavailableException {
        Failure last = failure != null && failure.login().equals(login) ? failure : null;
        if (last != null && System.nanoTime() - last.at() < last.pause().toNanos()) {
            throw last.reason();
        }
        try {
            SmbConnection made = SmbConnections.to(root, login);
            failure = null;
            return made;
        } catch (ShareUnavailableException failed) {
            failure = new Failure(failed, login, System.nanoTime(), pauseAfter(failed, last));
            throw failed;
        }
    }

    private static Duration pauseAfter(ShareUnavailableException failed, @Nullable Failure last) {
        if (!failed.isRefusal()) {
            return AFTER_OUTAGE;
        }
        Duration pause =
                last != null && last.reason().isRefusal() ? last.pause().multipliedBy(2) : AFTER_REFUSAL;
        return pause.compareTo(LONGEST_PAUSE) < 0 ? pause : LONGEST_PAUSE;
    }
}
