package dev.millrace.connector.folder;

import dev.millrace.api.AddressKind;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceConnector;
import dev.millrace.connector.SourceNotes;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.connector.folder.schema.NeighbourCodePages;
import dev.millrace.connector.folder.source.FolderSource;
import dev.millrace.connector.folder.tables.FolderTables;
import dev.millrace.connector.folder.target.FolderTarget;
import dev.millrace.disk.Disk;
import dev.millrace.disk.HostName;
import dev.millrace.disk.RealPaths;
import dev.millrace.disk.TypedPaths;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.xbase.write.UnfinishedCommits;
import java.io.File;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Table files as a source. Their dictionary stores no address, only the tables' paths. */
public sealed class FolderSourceConnector implements SourceConnector permits ShareSourceConnector {
    // Two letters at least, so that a Windows drive is a path.
    private static final Pattern URL = Pattern.compile("(?is)\\s*(?!file:)[a-z][a-z0-9+.:-]+://.*");

    @Override
    public AddressKind kind() {
        return FolderTargetConnector.KIND.holdingFiles(List.of());
    }

    @Override
    public String dialect() {
        return "xbase";
    }

    @Override
    public boolean accepts(String address) {
        return !URL.matcher(address).matches();
    }

    @Override
    public TargetAddress parse(Disk disk, String typed) {
        if (typed.startsWith("\\\\") && File.separatorChar != '\\') {
            throw Code.INVALID_ARGUMENT.exception(
                    "The source is a share as Windows names it, and this is not Windows.",
                    "Write it as smb://user@server/share/folder.");
        }
        return new TargetAddress(
                RealPaths.of(disk, TypedPaths.of(TypedPaths.withoutFileScheme(typed)))
                        .toString(),
                "");
    }

    @Override
    public String placeOf(String address) {
        return address;
    }

    @Override
    public SourceSurvey survey(
            Disk disk, TargetAddress source, MirrorPlan plan, Path dictionary, List<TableEntry> listed) {
        return new FolderPlanSurvey(diskOf(disk, source), folderOf(source), plan, dictionary, listed);
    }

    @Override
    public Catalog openCatalog(Disk disk, TargetAddress source, Path dictionary, Path stateFolder) {
        return Catalog.open(diskOf(disk, source, stateFolder), dictionary, stateFolder);
    }

    @Override
    public Opened open(
            Disk disk,
            InstantSource clock,
            TargetAddress address,
            Path dictionary,
            Catalog catalog,
            ChangeQueue queue,
            Consumer<Runnable> closers) {
        long replqFrom = catalog.definitions().subscriptions().stream()
                .mapToLong(Subscription::replqLsn)
                .min()
                .orElse(0);
        Path state = catalog.stateFolder();
        Disk captured = diskOf(disk, address, state);
        catalog.completeEditsWith(
                edits -> NeighbourCodePages.completed(captured, dictionary, catalog.definitions(), edits));
        FolderSource source = FolderSource.open(captured, clock, dictionary, state, queue, replqFrom);
        closers.accept(source::close);
        source.sweepAfter(new UnfinishedCommits(
                captured,
                Objects.requireNonNull(dictionary.getParent()),
                catalog.definitions().tables().stream().map(TableEntry::path).toList()));
        // A disk of their own, since a session that has lost its connection keeps that disk from making another.
        FolderTables tables =
                new FolderTables(diskOf(disk, address, state), clock, dictionary, state, catalog::definitions, source);
        closers.accept(tables::close);
        return new Opened(source, tables, tables::resume);
    }

    @Override
    public long backlog(Disk disk, Path dictionary, Subscription subscription) {
        return FolderSource.replqBacklog(disk, dictionary, subscription.replqLsn());
    }

    @Override
    public SourceNotes notes(Disk disk, TargetAddress source, Supplier<List<TableEntry>> entries) {
        return new FolderNotes(diskOf(disk, source), HostName.get());
    }

    @Override
    public TargetAddress branchAddress(TargetSpec target) {
        return new TargetAddress(target.address(), "");
    }

    /** Capture leaves nothing behind in a folder, and {@code UplinkPosition} tells folders apart. */
    @Override
    public String branchSiteOf(String address) {
        return "";
    }

    @Override
    public Source openBranch(
            Disk disk, InstantSource clock, TargetAddress branch, Path stateFolder, ChangeQueue queue) {
        // The tables' paths are absolute. A dictionary of the branch's own would bring its old backlog along.
        return FolderSource.open(
                diskOf(disk, branch, stateFolder), clock, stateFolder.resolve("branch.add"), stateFolder, queue, 0);
    }

    @Override
    public TwoWayTarget openHub(Disk disk, InstantSource clock, TargetAddress source, Path stateFolder, String id) {
        return FolderTarget.ofSource(diskOf(disk, source), clock, stateFolder);
    }

    /** The folder or container that a parsed address names. */
    Path folderOf(TargetAddress source) {
        return Path.of(source.address());
    }

    /** As {@link #diskOf(Disk, TargetAddress)}, with the login that is stored in a state folder at the time. */
    Disk diskOf(Disk disk, TargetAddress source, Path stateFolder) {
        return disk;
    }
}
