package dev.millrace.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.platform.win32.Crypt32Util;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinCrypt;
import java.util.Base64;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * Secrets as they are stored. On Windows, DPAPI ties them to the machine, so that a backup or a copy gives none away.
 * It does not tie them to the user, since the service has an account of its own: who may read them here is decided by
 * the rights on their folder, which elsewhere are all the protection that they have.
 */
public final class Secrets {
    // No password can begin like this.
    private static final String MARK = "\0dpapi:";

    private Secrets() {}

    /** The text to store. It differs at each call. */
    public static String protect(String secret) {
        if (secret.isEmpty() || !LocalDisk.WINDOWS) {
            return secret;
        }
        byte[] sealed = Crypt32Util.cryptProtectData(
                secret.getBytes(UTF_8), WinCrypt.CRYPTPROTECT_LOCAL_MACHINE | WinCrypt.CRYPTPROTECT_UI_FORBIDDEN);
        return MARK + Base64.getEncoder().encodeToString(sealed);
    }

    /** The secret of a stored text, protected or not. Empty if another machine protected it. */
    public static Optional<String> tryReveal(String stored) {
        if (!stored.startsWith(MARK)) {
            return Optional.of(stored);
        }
        if (!LocalDisk.WINDOWS) {
            return Optional.empty();
        }
        try {
            byte[] sealed = Base64.getDecoder().decode(stored.substring(MARK.length()));
            return Optional.of(
                    new String(Crypt32Util.cryptUnprotectData(sealed, WinCrypt.CRYPTPROTECT_UI_FORBIDDEN), UTF_8));
        } catch (Win32Exception | IllegalArgumentException notOurs) {
            return Optional.empty();
        }
    }

    /** A password from another machine reads as none, so that its dictionary opens and it can be given again. */
    public static String reveal(String stored) {
        return tryReveal(stored).orElseGet(() -> {
            LoggerFactory.getLogger(Secrets.class)
                    .warn("A stored password was protected on another machine. Give it again.");
            return "";
        });
    }
}
