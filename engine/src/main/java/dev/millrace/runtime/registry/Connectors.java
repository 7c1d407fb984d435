package dev.millrace.runtime.registry;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.api.AddressKind;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.MistypedAddresses;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceConnector;
import dev.millrace.connector.TargetConnector;
import dev.millrace.connector.extension.ExtensionConnector;
import dev.millrace.connector.folder.FolderSourceConnector;
import dev.millrace.connector.folder.FolderTargetConnector;
import dev.millrace.connector.folder.ShareSourceConnector;
import dev.millrace.connector.folder.ShareTargetConnector;
import dev.millrace.connector.jdbc.JdbcConnector;
import dev.millrace.connector.jsonl.JsonLinesConnector;
import dev.millrace.connector.kafka.KafkaConnector;
import dev.millrace.connector.openads.OpenAdsConnector;
import dev.millrace.connector.postgres.PostgresConnector;
import dev.millrace.connector.receiver.ReceiverConnector;
import dev.millrace.disk.Disk;
import dev.millrace.disk.TypedPaths;
import dev.millrace.runtime.thread.Threads;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The registry of connectors. A new source or target is one line in one of its two lists. */
public final class Connectors {
    /** For both ends of a receiver's connection. A database's native code could starve virtual ones of their heartbeats. */
    public static final Executor RECEIVER_THREADS =
            work -> Thread.ofPlatform().name("millrace-link").daemon().start(work);

    // In both lists the first that accepts an address gets it. A folder can have nearly any name, so it comes last.
    private static final List<TargetConnector> TARGETS = List.of(
            new ShareTargetConnector(),
            new JdbcConnector(),
            new OpenAdsConnector(),
            new ReceiverConnector(RECEIVER_THREADS),
            new KafkaConnector(),
            new JsonLinesConnector(Threads::rest),
            new ExtensionConnector(),
            new FolderTargetConnector());
    private static final List<SourceConnector> SOURCES = List.of(
            new PostgresConnector(new JdbcConnector()), new ShareSourceConnector(), new FolderSourceConnector());

    private Connectors() {}

    /** Throws if no connector accepts the address. */
    public static TargetConnector target(String address) {
        return findTarget(address).orElseThrow(() -> MistypedAddresses.unknown(address));
    }

    /** Throws if no connector accepts the address. */
    public static SourceConnector source(String address) {
        return findSource(address)
                .orElseThrow(() -> Code.INVALID_ARGUMENT.exception(
                        "The source's address names no database that Millrace can read.",
                        "Begin it with %s."
                                .formatted(SOURCES.stream()
                                        .map(connector -> connector.kind().start())
                                        .filter(start -> !start.isEmpty())
                                        .collect(Collectors.joining(" or ")))));
    }

    /** In the order in which a form offers them, which starts with the one for an empty address. */
    public static List<AddressKind> targetKinds() {
        return allTargetKinds()
                .sorted(Comparator.comparing(kind -> !kind.matches("")))
                .toList();
    }

    /** As {@link #targetKinds}. */
    public static List<AddressKind> sourceKinds() {
        return SOURCES.reversed().stream().map(SourceConnector::kind).toList();
    }

    /** The address may be typed only in part. */
    public static AddressKind targetKindOf(String address) {
        return allTargetKinds()
                .filter(kind -> kind.matches(address))
                .findFirst()
                .orElseThrow();
    }

    /** One that no source accepts is described as a target's would be. */
    public static AddressKind sourceKindOf(String address) {
        return findSource(address).map(SourceConnector::kind).orElseGet(() -> targetKindOf(address));
    }

    /** See {@link TargetConnector#open}. */
    public static Target open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path memory) {
        return target(spec.address()).open(disk, clock, spec, memory);
    }

    /** Throws unless the target can be reached. It disturbs no subscription that is writing there. */
    public static void test(Disk disk, TargetSpec spec) {
        target(spec.address()).test(disk, spec);
    }

    public static boolean takesEvents(String address) {
        return findTarget(address).filter(TargetConnector::takesEvents).isPresent();
    }

    /** Whether a target's own changes can be captured. */
    public static boolean sendsBack(String address) {
        return findTarget(address).stream()
                .flatMap(connector -> connector.kinds().stream())
                .anyMatch(kind -> kind.sendsBack() && kind.matches(address));
    }

    /** See {@link SourceConnector#retainsLog}. The address is that of a source, or of a two-way subscription's target. */
    public static boolean retainsLog(String address) {
        return findSource(address).filter(SourceConnector::retainsLog).isPresent();
    }

    /** See {@link SourceConnector#backlog}. It reads none of the dictionary's private state. */
    public static long backlog(Disk disk, Path dictionary, Subscription subscription) {
        return SOURCES.stream()
                .mapToLong(connector -> connector.backlog(disk, dictionary, subscription))
                .sum();
    }

    /** Throws if a target's address, as it was typed, is mistyped. A relative path starts at {@code base}. */
    public static void refuseMistyped(String typed, Path base) {
        target(TargetAddress.parse(typed).address()).refuseMistyped(typed, base);
    }

    /** A place to look at a target, as a person has typed it, without touching any subscription's checkpoint. */
    public static TargetSpec visitor(String address, Path base, String user, String password) {
        refuseMistyped(address, base);
        TargetAddress typed = TargetAddress.parse(address);
        return TargetSpec.visitor(typed.address(), base, user, password.isEmpty() ? typed.password() : password);
    }

    /** As {@link #visitor}, for an address that is kept, and so must not depend on the working folder. */
    public static TargetSpec absoluteVisitor(String address, String password) {
        TargetSpec typed = visitor(address, Path.of("").toAbsolutePath(), "", password);
        return TargetSpec.visitor(absolute(typed.address()), typed.base(), "", typed.password());
    }

    /** The address with any path in it made absolute, since a mirror's dictionary lives far from where it was typed. */
    public static String absolute(String address) {
        return findTarget(address)
                .map(connector -> connector.withPaths(address, Connectors::absolutePath))
                .orElse(address);
    }

    /** See {@link TargetConnector#placeOf}. */
    public static String placeOf(String address) {
        return findTarget(address).map(connector -> connector.placeOf(address)).orElse(address);
    }

    /** A short stand-in for an address, fit for a file name. */
    public static String digest(String address) {
        return HexFormat.of().toHexDigits(Hashing.xxh3_64().hashCharsToLong(address), 12);
    }

    static Optional<TargetConnector> findTarget(String address) {
        return TARGETS.stream().filter(connector -> connector.accepts(address)).findFirst();
    }

    static Optional<SourceConnector> findSource(String address) {
        return SOURCES.stream().filter(connector -> connector.accepts(address)).findFirst();
    }

    private static Stream<AddressKind> allTargetKinds() {
        return TARGETS.stream().flatMap(connector -> connector.kinds().stream());
    }

    private static String absolutePath(String path) {
        return path.isEmpty()
                ? path
                : TypedPaths.ofTarget(path).toAbsolutePath().normalize().toString();
    }
}
