package dev.millrace.runtime;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.api.Target;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.folder.target.FolderTarget;
import dev.millrace.connector.jdbc.JdbcTargets;
import dev.millrace.connector.jsonl.JsonLinesTarget;
import dev.millrace.connector.kafka.KafkaAddress;
import dev.millrace.connector.kafka.KafkaTarget;
import dev.millrace.connector.openads.OpenAdsTarget;
import dev.millrace.connector.receiver.ReceiverTarget;
import dev.millrace.disk.Disk;
import dev.millrace.replicate.TargetSpec;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Picks the connector for an address. */
final class Targets {
    // Two letters at least, so that a Windows drive is a path.
    private static final Pattern SCHEME =
            Pattern.compile("([a-z][a-z0-9+.:-]+)://.*|(jdbc:[a-z0-9]+):.*", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private static final Pattern AUTHORITIES = Pattern.compile("(?i)(?<=[?&]ca=)[^&]+");

    private Targets() {}

    /** {@code memory} is a file of ours by which a folder that has vanished is told from one that is yet to be made. */
    static Target open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path memory) {
        if (KafkaAddress.accepts(spec.address())) {
            return KafkaTarget.open(disk, clock, spec);
        }
        if (JsonLinesTarget.accepts(spec.address())) {
            return JsonLinesTarget.open(disk, clock, spec, memory, Waits::rest);
        }
        if (ReceiverTarget.accepts(spec.address())) {
            return ReceiverTarget.open(spec, LocalReceiver.THREADS);
        }
        if (OpenAdsTarget.accepts(spec.address())) {
            return OpenAdsTarget.open(clock, spec, memory == null ? null : memory.getParent());
        }
        return isFolder(spec.address()) ? FolderTarget.open(disk, clock, spec, memory) : JdbcTargets.open(spec);
    }

    static void test(Disk disk, TargetSpec spec) {
        if (KafkaAddress.accepts(spec.address())) {
            KafkaTarget.open(disk, InstantSource.system(), spec).close();
        } else if (JsonLinesTarget.accepts(spec.address())) {
            JsonLinesTarget.test(disk, spec);
        } else if (isFolder(spec.address())) {
            FolderTarget.test(disk, spec);
        } else if (OpenAdsTarget.accepts(spec.address())) {
            OpenAdsTarget.test(spec);
        } else if (ReceiverTarget.accepts(spec.address())) {
            ReceiverTarget.test(spec, LocalReceiver.THREADS);
        } else {
            JdbcTargets.test(spec);
        }
    }

    /** A place to look at a target without touching any subscription's checkpoint. */
    static TargetSpec visitor(String address, Path base, String user, String password) {
        TargetAddress typed = TargetAddress.parse(address);
        return new TargetSpec(
                typed.address(),
                base,
                user,
                password.isEmpty() ? typed.password() : password,
                new UUID(0, 0).toString());
    }

    /** The folder that an absolute address names, or empty for a database. */
    static Optional<Path> folderOf(String address) {
        return isFolder(address)
                ? Optional.of(Path.of(address.replaceFirst("(?i)^file://", "").replaceFirst("\\?\\w+=.*", "")))
                : Optional.empty();
    }

    static boolean takesEvents(String address) {
        return KafkaAddress.accepts(address) || JsonLinesTarget.accepts(address);
    }

    /** A short stand-in for an address, fit for a file name. */
    static String digest(String address) {
        return HexFormat.of().toHexDigits(Hashing.xxh3_64().hashCharsToLong(address), 12);
    }

    /** The address with any path in it made absolute, since a mirror's dictionary lives far from where it was typed. */
    static String absolute(String address) {
        if (KafkaAddress.accepts(address)) {
            return KafkaAddress.withPath(address, Targets::absolutePath);
        }
        if (OpenAdsTarget.accepts(address)) {
            return AUTHORITIES
                    .matcher(address)
                    .replaceAll(file -> Matcher.quoteReplacement(absolutePath(file.group())));
        }
        for (String prefix : List.of("sqlite:", "jdbc:sqlite:", JsonLinesTarget.SCHEME)) {
            if (address.regionMatches(true, 0, prefix, 0, prefix.length())) {
                return prefix + absolutePath(address.substring(prefix.length()));
            }
        }
        return SCHEME.matcher(address).matches() || address.matches("(?is)(file:|[a-z]:|\\\\\\\\).*")
                ? address
                : absolutePath(address);
    }

    private static String absolutePath(String path) {
        return path.isEmpty()
                ? path
                : Path.of(path.replace('\\', '/')).toAbsolutePath().normalize().toString();
    }

    private static boolean isFolder(String address) {
        if (JdbcTargets.accepts(address)
                || takesEvents(address)
                || OpenAdsTarget.accepts(address)
                || ReceiverTarget.accepts(address)) {
            return false;
        }
        Matcher scheme = SCHEME.matcher(address);
        if (scheme.matches() && !"file".equalsIgnoreCase(scheme.group(1))) {
            throw Code.NOT_SUPPORTED.exception(
                    "Millrace cannot write to a %s target."
                            .formatted(Objects.requireNonNullElse(scheme.group(1), scheme.group(2))),
                    "Give a folder, a dictionary, postgresql://, kafka://, jsonl:FILE, mariadb://, sqlite:FILE, millrace://, or tcp:// or tls:// for OpenADS.");
        }
        return true;
    }
}
