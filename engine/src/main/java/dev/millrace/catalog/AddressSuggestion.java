package dev.millrace.catalog;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The address that a mistyped one probably meant. It is built only from parts that cannot be a password. */
final class AddressSuggestion {
    static final List<String> SERVER_SCHEMES =
            List.of("postgresql", "postgres", "mariadb", "kafka", "millrace", "tcp", "tls", "smb");
    static final List<String> FILE_SCHEMES = List.of("sqlite", "jsonl");
    /** How PostgreSQL's own programs, ODBC and .NET name a server. */
    static final Pattern SETTINGS = Pattern.compile(
            "(?i)(host|hostaddr|server|port|dbname|database|user|uid|password|pwd|driver|dsn|data source)\\s*=");

    static final String HOST = "(?:[\\w.-]+|\\[[\\p{XDigit}:.]+])";

    /** A host that needs no user or port to be known for one, and a database. */
    static final Pattern HOST_AND_DATABASE = Pattern.compile("(?i)(localhost|[\\w-]+(\\.[\\w-]+){2,})/[\\w-]+");

    private static final int MAX_TYPOS = 2;
    private static final int MIN_LENGTH_FOR_TYPOS = 5;
    private static final Map<String, String> ALIASES = Map.of(
            "pg",
            "postgresql",
            "psql",
            "postgresql",
            "pgsql",
            "postgresql",
            "mysql",
            "mariadb",
            "ndjson",
            "jsonl",
            "cifs",
            "smb",
            "samba",
            "smb");
    private static final Map<String, String> SCHEME_BY_PORT = Map.of("3306", "mariadb", "9092", "kafka", "6262", "tcp");
    private static final Pattern PREFIX = Pattern.compile("(?i)(?:jdbc:)?([a-z][a-z0-9]+)(?:\\+\\w+)?(:/*|;?//)");
    private static final Pattern SERVER = Pattern.compile("(?s)(?:(?<user>[\\w.-]*)(?::.*)?@)?(?<host>" + HOST
            + ")(?::(?<port>\\d{1,5}))?(?:/(?<path>[\\w./-]*))?(?:[?;][^@]*)?");
    private static final Pattern SECRET_PARAMETER = Pattern.compile("(?is)(password\\d?|pwd)\\s*=.*");
    private static final Pattern SETTING =
            Pattern.compile("(\\w+)\\s*=\\s*('(?:[^'\\\\]|\\\\.)*+'?|\"[^\"]*\"?|\\{[^}]*}?|[^;\\s]*)");
    private static final Pattern SQLITE_FILE = Pattern.compile("(?is).+\\.(db3?|s3db|sqlite3?)");
    private static final Pattern JSON_FILE = Pattern.compile("(?is).+\\.(jsonl?|ndjson)");

    private AddressSuggestion() {}

    static Optional<String> of(String address) {
        if (SETTINGS.matcher(address).lookingAt()) {
            return ofSettings(address);
        }
        Matcher prefix = PREFIX.matcher(address);
        if (prefix.lookingAt()) {
            String rest = address.substring(prefix.end());
            Optional<String> scheme = nearestScheme(prefix.group(1));
            // In postgres:secret@db and postgres:5432/shop, the first word is a user or a host.
            if (prefix.group(2).contains("/") || (scheme.isPresent() && !rest.matches("(?s).*@.*|\\d+(/.*)?"))) {
                return scheme.flatMap(
                        known -> FILE_SCHEMES.contains(known) ? ofFile(known, rest) : ofServer(known, rest));
            }
        }
        return address.matches("(?s)[^/\\\\]*(@|:\\d).*")
                        || HOST_AND_DATABASE.matcher(address).matches()
                ? ofServer("", address)
                : ofFileName(address);
    }

    /** Whether it begins with a scheme that has lost its colon. */
    static boolean lacksColon(String address) {
        Matcher prefix = PREFIX.matcher(address);
        return prefix.lookingAt() && nearestScheme(prefix.group(1)).isPresent();
    }

    /** Empty unless the name ends as that of a file which Millrace can write. */
    static Optional<String> ofFileName(String path) {
        if (SQLITE_FILE.matcher(path).matches()) {
            return ofFile("sqlite", path);
        }
        return JSON_FILE.matcher(path).matches() ? ofFile("jsonl", path) : Optional.empty();
    }

    private static Optional<String> ofFile(String scheme, String path) {
        return path.isEmpty() || PasswordDetector.showIn(path) ? Optional.empty() : Optional.of(scheme + ":" + path);
    }

    private static Optional<String> ofServer(String scheme, String text) {
        Matcher parts = SERVER.matcher(SECRET_PARAMETER.matcher(text).replaceFirst(""));
        if (!parts.matches()) {
            return Optional.empty();
        }
        return Optional.of(join(
                scheme,
                Objects.requireNonNullElse(parts.group("user"), ""),
                parts.group("host"),
                Objects.requireNonNullElse(parts.group("port"), ""),
                Objects.requireNonNullElse(parts.group("path"), "")));
    }

    private static Optional<String> ofSettings(String text) {
        Map<String, String> values = new HashMap<>();
        SETTING.matcher(text)
                .results()
                .filter(setting -> setting.group(2).matches("[\\w.-]+"))
                .forEach(setting -> values.putIfAbsent(setting.group(1).toLowerCase(Locale.ROOT), setting.group(2)));
        return Optional.of(join(
                "",
                values.getOrDefault("user", values.getOrDefault("uid", "")),
                values.getOrDefault("host", values.getOrDefault("server", "HOST")),
                values.getOrDefault("port", ""),
                values.getOrDefault("dbname", values.getOrDefault("database", ""))));
    }

    private static String join(String scheme, String user, String host, String port, String path) {
        String chosen = scheme.isEmpty() ? SCHEME_BY_PORT.getOrDefault(port, "postgresql") : scheme;
        boolean database = chosen.startsWith("postgres") || chosen.equals("mariadb");
        // Before a receiver, which has no path, stands its token and not a user.
        return chosen + "://" + (user.isEmpty() || path.isEmpty() || !database ? "" : user + "@") + host
                + (port.isEmpty() ? "" : ":" + port)
                + (path.isEmpty() ? database ? "/DATABASE" : "" : "/" + path);
    }

    private static Optional<String> nearestScheme(String typed) {
        String name = typed.toLowerCase(Locale.ROOT);
        int allowed = name.length() < MIN_LENGTH_FOR_TYPOS ? 0 : MAX_TYPOS;
        return Optional.ofNullable(ALIASES.get(name))
                .or(() -> Stream.concat(SERVER_SCHEMES.stream(), FILE_SCHEMES.stream())
                        .min(Comparator.comparingInt(scheme -> editDistance(name, scheme)))
                        .filter(scheme -> editDistance(name, scheme) <= allowed));
    }

    private static int editDistance(String one, String other) {
        int[] row = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 1; i <= one.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= other.length(); j++) {
                int replaced = diagonal + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[other.length()];
    }
}
