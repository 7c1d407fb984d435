package dev.millrace.connector;

import dev.millrace.api.AddressKind;
import dev.millrace.change.Code;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.ring.LinkIdentity;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** All that the rest of the engine knows about one kind of target. Addresses are ones that it {@link #accepts}. */
public interface TargetConnector {
    /** What a form offers for this connector. */
    List<AddressKind> kinds();

    boolean accepts(String address);

    /** {@code memory} is a file of ours by which a target that has vanished is told from one that is yet to be made. */
    Target open(Disk disk, InstantSource clock, TargetSpec spec, @Nullable Path memory);

    /** Throws unless the target can be reached. It disturbs no subscription that is writing there. */
    void test(Disk disk, TargetSpec spec);

    /** Throws if an address, as it was typed, would lead somewhere else than was meant. */
    default void refuseMistyped(String address, Path base) {}

    /** The address with each path in it passed through {@code change}. */
    default String withPaths(String address, UnaryOperator<String> change) {
        return address;
    }

    /** The same for two absolute addresses that lead to the same tables, whatever their other parameters. */
    default String placeOf(String address) {
        return LinkIdentity.labelOf(address);
    }

    /** The address that puts all tables into one schema. */
    default String inSchema(String address, String schema) {
        throw Code.NOT_SUPPORTED.exception("This target has no schemas to choose from.", "Leave the schema out.");
    }

    /** The address that has new tables made in a code page, and those that state none read in it. */
    default String withEncoding(String address, String codePage) {
        throw Code.NOT_SUPPORTED.exception(
                "Only a folder of tables has a code page to choose.", "Leave the target's code page out.");
    }

    /** The address to store for a new subscription, with the settings that suit a source of this dialect. */
    default String withDefaults(String typed, String sourceDialect, boolean oneWay) {
        return typed;
    }

    /** The address that replaces a stored one, with those of its defaults that the typed one does not overrule. */
    default String keepingDefaults(String typed, String stored, boolean oneWay) {
        return typed;
    }

    /** The folder that holds the tables, if there is one. */
    default Optional<Path> folderOf(String address) {
        return Optional.empty();
    }

    /** The disk that reaches that folder. */
    default Disk diskOf(Disk disk, TargetSpec spec) {
        return disk;
    }

    /** Whether the target gets a stream of events, and holds no rows that could be read back. */
    default boolean takesEvents() {
        return false;
    }

    /** Whether it can hold rows that nothing tells apart. */
    default boolean takesKeylessRows() {
        return takesEvents();
    }

    /** Whether its tables are xBase files. {@code keepsBytes} asks the target itself, if the address cannot tell. */
    default boolean holdsFiles(BooleanSupplier keepsBytes) {
        return false;
    }

    /** The name that a new table would get, for a person to read. It connects to nothing. */
    default String nameInTarget(String address, TableSchema table) {
        return table.name();
    }

    /** Whether text with no stated code page is sure to be refused. */
    default boolean needsCodePage() {
        return true;
    }

    /** Whether the text of a target that this connector opened cannot hold a NUL. */
    default boolean refusesInnerNul(String address, Target target) {
        return false;
    }

    /** A connection of its own to the notes that subscriptions leave at a server. */
    default ServerSite openSite(TargetSpec spec) {
        throw TwoWayTarget.notTwoWay();
    }
}
