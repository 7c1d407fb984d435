package dev.millrace.disk;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.io.File;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Paths as people type them, and as Windows programs store them. */
public final class TypedPaths {
    private static final Pattern WINDOWS_ROOT = Pattern.compile("(?i)[a-z]:[/\\\\]|\\\\\\\\");
    /** The slashes that an address puts before a drive, as in {@code sqlite:///C:/shop.db}. */
    private static final Pattern BEFORE_DRIVE = Pattern.compile("(?i)^/+(?=[a-z]:[/\\\\])");
    /** What follows is a path from the root, a drive, a relative path, or with its two slashes a server's share. */
    private static final Pattern FILE_URL = Pattern.compile(
            "(?is)file:(?:/{2,3}(?=//[^/])|//(?:localhost)?(?=/)|//(?=[a-z]:|\\.|\\\\\\\\))?(?:/(?=[a-z]:))?(.*)");

    private TypedPaths() {}

    /** A file that is to be made. Elsewhere than on Windows, a drive would become a folder named {@code C:}. */
    public static Path ofTarget(String typed) {
        String path = BEFORE_DRIVE.matcher(withoutFileScheme(typed)).replaceFirst("");
        if (WINDOWS_ROOT.matcher(path).lookingAt() && File.separatorChar != '\\') {
            throw onWindows(path);
        }
        return of(path);
    }

    /**
     * The path in a {@code file:} address, and any other text as it is. {@code file:///C:/My%20Shop} gives
     * {@code C:/My Shop}, and {@code file://server/share} gives {@code //server/share}.
     */
    public static String withoutFileScheme(String typed) {
        Matcher url = FILE_URL.matcher(typed);
        // A percent sign that begins no escape is part of the name.
        return url.matches()
                ? URLDecoder.decode(
                        url.group(1).replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"),
                        StandardCharsets.UTF_8)
                : typed;
    }

    public static ProblemException onWindows(String path) {
        return Code.INVALID_ARGUMENT.exception(
                "The target %s is on a Windows drive or share, and this is not Windows.".formatted(path),
                "Give a folder as smb://user@server/share/folder. Or mount it, and give the path at which it is mounted.");
    }

    /** Backslashes separate. The refusal does not quote the text, which may be a mistyped address with a password. */
    public static Path of(String typed) {
        if (SharePath.isAddress(typed)) {
            return SharePath.parse(typed);
        }
        try {
            return Path.of(typed.replace('\\', '/'));
        } catch (InvalidPathException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A path has a character that this system does not allow in the name of a file.",
                    "Type it again. For letters beyond ASCII on Linux, run under a UTF-8 locale.");
        }
    }
}
