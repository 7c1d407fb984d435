package dev.millrace.disk;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Paths as people type them, and as Windows programs store them. */
public final class TypedPaths {
    private static final Pattern WINDOWS_ROOT = Pattern.compile("(?i)[a-z]:[/\\\\]|\\\\\\\\");

    private TypedPaths() {}

    /** A file that is to be made. Elsewhere than on Windows, a drive would become a folder named {@code C:}. */
    public static Path ofTarget(String typed) {
        if (WINDOWS_ROOT.matcher(typed).lookingAt() && File.separatorChar != '\\') {
            throw onWindows(typed);
        }
        return of(typed);
    }

    public static ProblemException onWindows(String path) {
        return Code.INVALID_ARGUMENT.exception(
                "The target %s is on a Windows drive or share, and this is not Windows.".formatted(path),
                "Mount it, and give the path at which it is mounted.");
    }

    /** Backslashes separate. The refusal does not quote the text, which may be a mistyped address with a password. */
    public static Path of(String typed) {
        try {
            return Path.of(typed.replace('\\', '/'));
        } catch (InvalidPathException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A path has a character that this system does not allow in the name of a file.",
                    "Type it again. For letters beyond ASCII on Linux, run under a UTF-8 locale.");
        }
    }
}
