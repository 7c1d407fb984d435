package dev.millrace.connector.postgres.connection;

import dev.millrace.change.Code;
import dev.millrace.net.ServerAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A source's address, with the parameters that are ours taken out of those for the driver.
 *
 * @param slot empty for a name of our own making
 * @param publications existing ones to read; if there are none, we keep one of our own
 * @param messages the prefixes of the logical messages to pass on
 * @param later gives the address with the login that counts now, if that may change
 */
public record SourceAddress(
        ServerAddress server,
        String slot,
        List<String> publications,
        boolean failover,
        List<String> messages,
        long spillBytes,
        long walAlertBytes,
        @Nullable Supplier<SourceAddress> later) {
    private static final Pattern FORM = Pattern.compile("(?is)(?:jdbc:)?postgres(?:ql)?://(.*)");
    private static final long DEFAULT_SPILL_MB = 32 << 10;
    private static final long DEFAULT_WAL_ALERT_MB = 1 << 10;

    public static boolean accepts(String address) {
        return FORM.matcher(address.strip()).matches();
    }

    public static SourceAddress parse(String address, String password) {
        Matcher form = FORM.matcher(address.strip());
        if (!form.matches()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The source's address names no database that Millrace can read.", "Begin it with postgresql://.");
        }
        ServerAddress whole = ServerAddress.parse(form.group(1), "", password);
        Map<String, String> rest = new HashMap<>(whole.parameters());
        String slot = take(rest, "slot", "", "[a-z0-9_]{0,63}", "up to 63 lower-case letters, digits and underscores");
        List<String> publications = names(rest.remove("publication"));
        boolean failover = Boolean.parseBoolean(take(rest, "failover", "false", "true|false", "true or false"));
        List<String> messages = names(rest.remove("messages"));
        long spill = megabytes(rest, "spill_limit_mb", DEFAULT_SPILL_MB);
        long alert = megabytes(rest, "wal_alert_mb", DEFAULT_WAL_ALERT_MB);
        // Of several hosts, the one that has been promoted.
        rest.putIfAbsent("targetServerType", whole.hosts().contains(",") ? "preferPrimary" : "any");
        rest.putIfAbsent("hostRecheckSeconds", "0");
        return new SourceAddress(
                new ServerAddress(whole.hosts(), whole.database(), rest),
                slot,
                publications,
                failover,
                messages,
                spill,
                alert,
                null);
    }

    /** An address whose connections log in as the supplier then says. */
    public SourceAddress following(Supplier<SourceAddress> latest) {
        return new SourceAddress(server, slot, publications, failover, messages, spillBytes, walAlertBytes, latest);
    }

    /** With the login and TLS settings that count now. */
    public SourceAddress current() {
        return later == null
                ? this
                : new SourceAddress(
                        later.get().server(), slot, publications, failover, messages, spillBytes, walAlertBytes, later);
    }

    public String place() {
        return "PostgreSQL at " + server;
    }

    private static List<String> names(@Nullable String list) {
        return list == null
                ? List.of()
                : Stream.of(list.split(","))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .sorted()
                        .toList();
    }

    private static long megabytes(Map<String, String> parameters, String name, long usual) {
        return Long.parseLong(take(parameters, name, Long.toString(usual), "[1-9]\\d{0,9}", "a number of megabytes"))
                << 20;
    }

    private static String take(Map<String, String> parameters, String name, String usual, String pattern, String form) {
        String value = Objects.requireNonNullElse(parameters.remove(name), usual);
        if (!value.matches(pattern)) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The source's address has a value for %s that is not valid.".formatted(name),
                    "Give %s.".formatted(form));
        }
        return value;
    }
}
