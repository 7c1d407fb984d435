package dev.millrace.catalog;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.TypedPaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses a target's address, as it is typed, that would lead somewhere else than was meant. A stored address is not
 * judged again, and a folder or file that is there already is taken as meant.
 */
public final class MistypedAddresses {
    private static final String FORMS =
            "Give a folder, a dictionary, smb://, postgresql://, kafka://, jsonl:FILE, mariadb://, sqlite:FILE, millrace://, or tcp:// or tls:// for OpenADS.";

    // Two letters at least, so that a Windows drive is a path.
    private static final Pattern SCHEME = Pattern.compile("(?i)(?!file:)((?:jdbc:)?[a-z][a-z0-9+.-]+):");
    private static final Pattern KNOWN_SERVER = Pattern.compile(
            "(?i)(jdbc:)?(%s)://|extension:".formatted(String.join("|", AddressSuggestion.SERVER_SCHEMES)));
    private static final Pattern KNOWN_FILE = Pattern.compile(
            "(?is)(?:jdbc:)?(%s):(?:file:)?(.*)".formatted(String.join("|", AddressSuggestion.FILE_SCHEMES)));
    /** Two slashes make the first name a folder in the root, and three put a bare name there. */
    private static final Pattern IN_ROOT = Pattern.compile("(?s)//(?:([^/].*)|/([^/]+))");

    private static final Pattern LIKE_A_SERVER = Pattern.compile(
            "(?s)[\\w.-]+@%s([:/].*)?|%s:\\d{1,5}([/?].*)?".formatted(AddressSuggestion.HOST, AddressSuggestion.HOST));
    private static final Pattern OTHER_FILE =
            Pattern.compile("(?is).+\\.(dbf|csv|xlsx?|sql|mdb|accdb|duckdb|parquet|xml|zip)");

    private MistypedAddresses() {}

    /** Throws if the address is mistyped. A relative path starts at {@code base}. */
    public static void refuse(String typed, Path base) {
        String address = TargetAddress.parse(typed).address();
        Matcher file = KNOWN_FILE.matcher(address);
        if (file.matches()) {
            refuseInRoot(file.group(1), file.group(2));
        } else if (!KNOWN_SERVER.matcher(address).lookingAt()) {
            if (isNoFolder(address)) {
                throw unknown(address);
            }
            refuseAsFolder(address, base);
        }
    }

    /** Taken for a folder, a server's mistyped address would put its password in a file's name. */
    public static boolean isNoFolder(String address) {
        return SCHEME.matcher(address).lookingAt() || PasswordDetector.showIn(address);
    }

    /** The refusal of an address that {@link #isNoFolder}, and that no connector takes. */
    public static ProblemException unknown(String address) {
        Matcher scheme = SCHEME.matcher(address);
        return Code.NOT_SUPPORTED.exception(
                scheme.lookingAt() && address.startsWith("//", scheme.end())
                        ? "Millrace cannot write to a %s target.".formatted(scheme.group(1))
                        : "The target's address looks like a server's, but has no form that Millrace knows.",
                remedy(AddressSuggestion.of(address)) + " Put ./ before a folder with a colon in its name.");
    }

    private static void refuseInRoot(String scheme, String path) {
        Matcher inRoot = IN_ROOT.matcher(path);
        boolean onShare = LocalDisk.WINDOWS && path.matches("//[^/]+/[^/]+/.+");
        if (inRoot.matches() && !onShare && !Files.exists(TypedPaths.of(path))) {
            String name = inRoot.group(1) == null ? inRoot.group(2) : inRoot.group(1);
            String shown = PasswordDetector.showIn(name) ? "FILE" : name;
            throw Code.INVALID_ARGUMENT.exception(
                    "The slashes after %s: would put the file under the root of the disk.".formatted(scheme),
                    "Did you mean %s:%s? For a path from the root, write %s:/%s."
                            .formatted(scheme, shown, scheme, shown));
        }
    }

    private static void refuseAsFolder(String address, Path base) {
        boolean server = !address.startsWith(".")
                && (LIKE_A_SERVER.matcher(address).matches()
                        || AddressSuggestion.HOST_AND_DATABASE.matcher(address).matches()
                        || AddressSuggestion.lacksColon(address)
                        || AddressSuggestion.SETTINGS.matcher(address).lookingAt());
        String path = address.replaceFirst("(?i)^file:(//)?", "");
        Optional<String> meant = server ? AddressSuggestion.of(address) : AddressSuggestion.ofFileName(path);
        if ((server || meant.isPresent() || OTHER_FILE.matcher(path).matches())
                && !Files.isDirectory(base.resolve(TypedPaths.of(path)))) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The target looks like %s, but as it is written it would be a new folder of tables."
                            .formatted(server ? "a server" : "a file"),
                    remedy(meant) + " For a folder of that name, " + (server ? "put ./ before it." : "end it with /."));
        }
    }

    private static String remedy(Optional<String> meant) {
        return meant.map(address -> "Did you mean " + address + "?").orElse(FORMS);
    }
}
