package dev.millrace.runtime;

import dev.millrace.catalog.Secrets;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.jdbc.JdbcTargets;
import dev.millrace.connector.jsonl.JsonLinesTarget;
import dev.millrace.connector.kafka.KafkaAddress;
import dev.millrace.connector.openads.OpenAdsTarget;
import dev.millrace.connector.receiver.ReceiverTarget;
import dev.millrace.replicate.extension.ExtensionTarget;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an address names. */
enum TargetKind {
    FOLDER,
    DATABASE,
    OPENADS,
    RECEIVER,
    KAFKA,
    JSON_LINES,
    EXTENSION,
    /** It looks like a server's address. Taken for a folder, a mistyped one would put its password in a file's name. */
    UNKNOWN;

    // Two letters at least, so that a Windows drive is a path.
    private static final Pattern SCHEME = Pattern.compile("(?i)(?!file:)((?:jdbc:)?[a-z][a-z0-9+.-]+):");

    static TargetKind of(String address) {
        if (JdbcTargets.accepts(address)) {
            return DATABASE;
        } else if (OpenAdsTarget.accepts(address)) {
            return OPENADS;
        } else if (ReceiverTarget.accepts(address)) {
            return RECEIVER;
        } else if (KafkaAddress.accepts(address)) {
            return KAFKA;
        } else if (JsonLinesTarget.accepts(address)) {
            return JSON_LINES;
        } else if (ExtensionTarget.accepts(address)) {
            return EXTENSION;
        }
        return SCHEME.matcher(address).lookingAt() || Secrets.showIn(address) ? UNKNOWN : FOLDER;
    }

    /** It quotes no more than a scheme, since the rest may hold a password. */
    static ProblemException refusal(String address) {
        Matcher scheme = SCHEME.matcher(address);
        return Code.NOT_SUPPORTED.exception(
                scheme.lookingAt() && address.startsWith("//", scheme.end())
                        ? "Millrace cannot write to a %s target.".formatted(scheme.group(1))
                        : "The target's address looks like a server's, but has no form that Millrace knows.",
                "Give a folder, a dictionary, postgresql://, kafka://, jsonl:FILE, mariadb://, sqlite:FILE, millrace://, or tcp:// or tls:// for OpenADS. Put ./ before a folder with a colon in its name.");
    }
}
