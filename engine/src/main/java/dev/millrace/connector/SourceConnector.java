package dev.millrace.connector;

import dev.millrace.api.AddressKind;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.api.Tables;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * All that the rest of the engine knows about one kind of source. A dictionary that stores no address has the empty one,
 * since its tables' paths say where the source is.
 */
public interface SourceConnector {
    /** A dictionary's open source. {@code upkeep} is to run now and then. */
    record Opened(Source source, Tables tables, Runnable upkeep) {}

    AddressKind kind();

    /** The system whose names and schema the source has, such as "postgresql". */
    String dialect();

    boolean accepts(String address);

    /** An address as it was typed, without its password and independent of the working folder. */
    TargetAddress parse(Disk disk, String typed);

    /** The same for two parsed addresses of one source, whatever their logins and options. It ends in the source's name. */
    String placeOf(String address);

    /** The disk that reaches this source's files, if it has any, as well as our own. */
    default Disk diskOf(Disk disk, TargetAddress source) {
        return disk;
    }

    /** Stores what a dictionary needs, beyond its tables' paths, to find the source again. */
    default void remember(Disk disk, Path stateFolder, TargetAddress source) {}

    /**
     * Looks at a source for a plan, and changes nothing.
     *
     * @param listed the tables that the dictionary has already, which keep their names and settings
     */
    SourceSurvey survey(Disk disk, TargetAddress source, MirrorPlan plan, Path dictionary, List<TableEntry> listed);

    /** Opens a dictionary's definitions, whose articles are checked against this source's tables. */
    Catalog openCatalog(Disk disk, TargetAddress source, Path dictionary, Path stateFolder);

    /** {@code closers} gets each part as it opens. */
    Opened open(
            Disk disk,
            InstantSource clock,
            TargetAddress source,
            Path dictionary,
            Catalog catalog,
            ChangeQueue queue,
            Consumer<Runnable> closers);

    /** How many rows another program has queued for a subscription that has never run here. It needs no open source. */
    default long backlog(Disk disk, Path dictionary, Subscription subscription) {
        return 0;
    }

    /** Whether its server keeps a log for us, which grows unless capture goes on while a subscription is paused. */
    default boolean retainsLog() {
        return false;
    }

    SourceNotes notes(Disk disk, TargetAddress source, Supplier<List<TableEntry>> entries);

    /** The address by which the target of a two-way subscription is captured. */
    TargetAddress branchAddress(TargetSpec target);

    /** The same for two branch addresses if capture can go on from one to the other with the state that it has. */
    String branchSiteOf(String address);

    Source openBranch(Disk disk, InstantSource clock, TargetAddress branch, Path stateFolder, ChangeQueue queue);

    /** The source as the target of a branch's changes. {@code id} is the UUID of the checkpoint there. */
    TwoWayTarget openHub(Disk disk, InstantSource clock, TargetAddress source, Path stateFolder, String id);

    /** Throws unless writing to the hub by this schema reaches the table at {@code path}. */
    default void requireReachable(TwoWayTarget hub, TableSchema table, String path) {}
}
