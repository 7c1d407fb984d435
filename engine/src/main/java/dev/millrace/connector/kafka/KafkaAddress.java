package dev.millrace.connector.kafka;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * {@code kafka://[user@]host:port[,…][/topic-prefix][?properties=FILE]}.
 *
 * @param properties the file of client settings as it was typed, or empty
 */
public record KafkaAddress(String user, List<String> servers, String prefix, String properties) {
    private static final String SCHEME = "kafka://";
    private static final String PROPERTIES = "?properties=";
    private static final int DEFAULT_PORT = 9092;
    private static final Pattern FORM =
            Pattern.compile("(?is)kafka://(?:([^/?]*)@)?([^/?]+)(?:/([^?]*?)/?)?(?:\\?properties=([^&]+))?");
    private static final Pattern SERVER = Pattern.compile("(\\[[0-9a-fA-F:.]+]|[\\w.-]+)(?::(\\d{1,5}))?");
    private static final Pattern PREFIX = Pattern.compile("[\\w.-]{1,150}");

    public static boolean accepts(String address) {
        return address.regionMatches(true, 0, SCHEME, 0, SCHEME.length());
    }

    /** The address with the path of its properties file changed, if it has one. */
    public static String withPath(String address, UnaryOperator<String> change) {
        String path = parse(address).properties();
        return path.isEmpty() ? address : address.substring(0, address.indexOf('?')) + PROPERTIES + change.apply(path);
    }

    static KafkaAddress parse(String address) {
        Matcher form = FORM.matcher(address);
        if (!form.matches()) {
            throw refusal("The Kafka address has no broker, or a setting other than properties=FILE.");
        }
        String prefix = Objects.requireNonNullElse(form.group(3), "");
        if (!prefix.isEmpty() && !PREFIX.matcher(prefix).matches()) {
            throw refusal("A topic prefix has at most 150 ASCII letters, digits, dots, dashes and underscores.");
        }
        return new KafkaAddress(
                Objects.requireNonNullElse(form.group(1), ""),
                Stream.of(form.group(2).split(",", -1))
                        .map(KafkaAddress::server)
                        .toList(),
                prefix.isEmpty() ? "millrace" : prefix,
                Objects.requireNonNullElse(form.group(4), ""));
    }

    /** Characters that Kafka refuses are spelled out, so that two tables never share a topic. */
    String topicOf(String table) {
        return prefix + "."
                + table.chars()
                        .mapToObj(each -> each < 128 && (Character.isLetterOrDigit(each) || "._-".indexOf(each) >= 0)
                                ? Character.toString(each)
                                : "_u%04x".formatted(each))
                        .collect(Collectors.joining());
    }

    /**
     * Names a subscription's checkpoint topic and its transactions. Access rules for the prefix cover it, and readers
     * of {@code prefix\..*} do not meet it.
     */
    String checkpointOf(String subscriptionId) {
        return prefix + "-checkpoint-" + subscriptionId;
    }

    String brokers() {
        return String.join(",", servers);
    }

    private static String server(String typed) {
        Matcher server = SERVER.matcher(typed.strip());
        int port = !server.matches() ? 0 : server.group(2) == null ? DEFAULT_PORT : Integer.parseInt(server.group(2));
        if (port < 1 || port > 65_535) {
            throw refusal("A broker in the Kafka address is not a host with a port from 1 to 65535.");
        }
        return server.group(1) + ":" + port;
    }

    /** It quotes nothing, since a mistyped address may hold a secret. */
    private static ProblemException refusal(String message) {
        return Code.INVALID_ARGUMENT.exception(
                message,
                "Write kafka://host:port[,host:port][/topic-prefix][?properties=FILE], with client settings in that file.");
    }
}
