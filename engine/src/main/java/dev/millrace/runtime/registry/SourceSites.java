package dev.millrace.runtime.registry;

import dev.millrace.api.TableEntry;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.StateFolder;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.SourceNotes;
import dev.millrace.disk.Disk;
import dev.millrace.ring.SourceSite;
import dev.millrace.spi.LinkSite;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A dictionary's source as a site. */
public final class SourceSites implements SourceSite, AutoCloseable {
    private final Disk disk;
    private final Supplier<TargetAddress> stored;
    private final Function<TargetAddress, SourceNotes> connect;
    private TargetAddress login;
    private SourceNotes source;

    /** {@code address} is null if the dictionary stores none. */
    public SourceSites(Disk disk, @Nullable TargetAddress address, Supplier<List<TableEntry>> entries) {
        this(disk, SourceEndpoint.of(address), () -> SourceEndpoint.of(address).address(), entries);
    }

    private SourceSites(
            Disk disk, SourceEndpoint endpoint, Supplier<TargetAddress> stored, Supplier<List<TableEntry>> entries) {
        this.disk = disk;
        this.stored = stored;
        connect = address -> endpoint.connector().notes(disk, address, entries);
        login = endpoint.address();
        source = connect.apply(login);
    }

    /** The source of an open dictionary, whose login may change. */
    public static SourceSites ofDictionary(Disk disk, Path stateFolder, Supplier<List<TableEntry>> entries) {
        SourceEndpoint endpoint = SourceEndpoint.stored(disk, stateFolder);
        return new SourceSites(
                disk,
                endpoint,
                SourceAddressFile.following(disk, stateFolder, endpoint.address(), endpoint.connector()::placeOf),
                entries);
    }

    @Override
    public String label(List<TableSchema> tables) {
        return current().label(tables);
    }

    @Override
    public List<String> idsOf(List<TableSchema> tables) {
        return ask(() -> current().idsOf(tables));
    }

    @Override
    public List<LinkSite.Note> notes(List<String> tableIds) {
        return ask(() -> current().notes(tableIds));
    }

    @Override
    public void putNote(String subscription, List<String> tableIds, @Nullable String text) {
        current().putNote(subscription, tableIds, text);
    }

    @Override
    public List<LinkSite.Note> notesAtServerOf(Path dictionary) {
        SourceEndpoint other = SourceEndpoint.stored(disk, StateFolder.of(dictionary));
        try (SourceNotes notes = other.connector().notes(disk, other.address(), List::of)) {
            return notes.notes(List.of());
        }
    }

    /** Hangs up until it is next asked. */
    @Override
    public synchronized void close() {
        source.close();
    }

    private synchronized SourceNotes current() {
        TargetAddress now = stored.get();
        if (!now.equals(login)) {
            source.close();
            source = connect.apply(now);
            login = now;
        }
        return source;
    }

    private static <T> T ask(Supplier<T> question) {
        try {
            return question.get();
        } catch (ProblemException failure) {
            throw failure.code() == Code.SOURCE_UNAVAILABLE
                    ? failure
                    : Code.SOURCE_UNAVAILABLE.exception(
                            "The source cannot be asked which subscriptions write to it. "
                                    + failure.problem().message(),
                            failure.problem().remedy());
        }
    }
}
