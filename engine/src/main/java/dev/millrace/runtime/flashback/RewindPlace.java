package dev.millrace.runtime.flashback;

import dev.millrace.api.AddressSetting;
import dev.millrace.api.Definitions;
import dev.millrace.api.Rewind;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.connector.TargetConnector;
import dev.millrace.disk.Disk;
import dev.millrace.disk.FileTrees;
import dev.millrace.disk.TypedPaths;
import dev.millrace.ring.LinkIdentity;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.spi.TargetSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a rewind writes. A folder is filled under another name and renamed when it is whole, so that no program ever
 * finds half a table in it.
 */
final class RewindPlace {
    private static final String UNFINISHED = ".unfinished-rewind";

    private final Disk disk;
    private final TargetSpec spec;
    private final TargetConnector connector;
    private final @Nullable Path folder;
    private final @Nullable Path draft;

    /** Refuses a place that is in use, or that takes no tables. */
    RewindPlace(Disk disk, Path dictionary, Definitions definitions, Rewind.Request request) throws IOException {
        this.disk = disk;
        if (request.target().isBlank()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "No place was given for the tables.", "Name a new folder or an empty database.");
        }
        spec = Connectors.visitor(request.target(), request.base(), request.user(), request.password());
        connector = Connectors.target(spec.address());
        if (connector.takesEvents()) {
            throw Code.TARGET_UNFIT.exception(
                    "That target takes a stream of events, and a rewind writes tables.",
                    "Name a new folder or an empty database.");
        }
        Path named = connector
                .folderOf(spec.address())
                .map(path -> from(spec.base(), path))
                .orElse(null);
        refuseSubscribed(definitions, Objects.requireNonNull(dictionary.getParent()), named);
        if (named != null) {
            refuseInsideSource(dictionary, definitions, named);
        }
        // A folder that is reached by a login is written in place, like a database.
        if (named == null || Connectors.targetKindOf(spec.address()).takesLogin()) {
            folder = null;
            draft = null;
            return;
        }
        folder = named;
        // A folder that exists may be a mount point, or have rights that someone gave it.
        draft = disk.exists(named) ? named.resolve(UNFINISHED) : named.resolveSibling(named.getFileName() + UNFINISHED);
        if (disk.exists(named)
                && !(disk.stat(named).filter(Disk.Stamp::folder).isPresent()
                        && disk.list(named).stream().allMatch(named.resolve(UNFINISHED)::equals))) {
            throw Code.TARGET_NOT_EMPTY.exception(
                    "%s is not empty.".formatted(named), "Name a new folder or an empty database.");
        }
    }

    /** As it may be shown. */
    String label() {
        return LinkIdentity.labelOf(spec.address());
    }

    /** For a load whose checkpoint goes by this id. */
    TargetSpec spec(String id, String sourceDialect) {
        String settings =
                spec.address().substring(AddressSetting.placeIn(spec.address()).length());
        String address = draft == null ? spec.address() : draft + settings;
        return new TargetSpec(
                connector.withDefaults(address, sourceDialect, true), spec.base(), spec.user(), spec.password(), id);
    }

    boolean holdsFiles(BooleanSupplier keepsBytes) {
        return connector.holdsFiles(keepsBytes);
    }

    /** Deletes what a run that did not finish has written into a folder. */
    void discardDraft() throws IOException {
        if (draft != null) {
            FileTrees.delete(disk, draft);
        }
    }

    /** Gives a folder its name. */
    void finish() throws IOException {
        if (draft == null || folder == null) {
            return;
        }
        if (!draft.startsWith(folder)) {
            disk.rename(draft, folder);
            disk.syncFolder(Objects.requireNonNull(folder.getParent()));
            return;
        }
        for (Path entry : disk.list(draft)) {
            disk.rename(entry, folder.resolve(Objects.requireNonNull(entry.getFileName())));
        }
        disk.delete(draft);
        disk.syncFolder(folder);
    }

    private void refuseSubscribed(Definitions definitions, Path base, @Nullable Path named) {
        for (Subscription subscription : definitions.subscriptions()) {
            if (!connector.accepts(subscription.target())) {
                continue;
            }
            boolean same = named == null
                    ? placeOf(subscription.target(), base).equals(placeOf(spec.address(), spec.base()))
                    : connector
                            .folderOf(subscription.target())
                            .filter(copy -> named.startsWith(from(base, copy)))
                            .isPresent();
            if (same) {
                throw Code.TARGET_NOT_EMPTY.exception(
                        "Subscription %s keeps its copy there.".formatted(subscription.name()),
                        "Name a new folder or an empty database.");
            }
        }
    }

    /** A share's path is of another file system, and cannot be resolved against a local one. */
    private static Path from(Path base, Path path) {
        return (path.isAbsolute() ? path : base.resolve(path)).normalize();
    }

    private String placeOf(String address, Path base) {
        return connector.placeOf(connector.withPaths(
                address, path -> base.resolve(path).normalize().toString()));
    }

    /** A mirror takes in the new tables of its folder, and would send these to its targets. */
    private void refuseInsideSource(Path dictionary, Definitions definitions, Path named) {
        Path home = Objects.requireNonNull(dictionary.getParent());
        boolean mirror = definitions.publication("mirror").isPresent();
        Stream<Path> watched = definitions.tables().stream()
                .filter(table -> mirror || table.depthBelowTop() > 0)
                .map(table -> {
                    Path top = from(home, TypedPaths.of(table.path()));
                    for (int up = 0; up < Math.max(1, table.depthBelowTop()) && top.getParent() != null; up++) {
                        top = top.getParent();
                    }
                    return top;
                });
        Stream.concat(watched, Stream.of(StateFolder.of(dictionary)))
                .filter(named::startsWith)
                .findFirst()
                .ifPresent(top -> {
                    throw Code.TARGET_UNFIT.exception(
                            "%s lies in %s, which a rewind must not touch.".formatted(named, top),
                            "Name a new folder elsewhere.");
                });
    }
}
