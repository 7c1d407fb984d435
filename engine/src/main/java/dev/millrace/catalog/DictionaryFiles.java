package dev.millrace.catalog;

import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * The pair {@code shop.add} and {@code shop.am}, shared without a lock with OpenADS. Both of us save by writing
 * {@code .add.new}, then {@code .am.new}, and renaming them in that order. So while {@code .add.new} exists the old
 * pair is whole, and {@code .am.new} alone is the memo file that matches.
 */
final class DictionaryFiles {
    private static final int MAX_FILE_BYTES = 32 << 20;
    private static final int ATTEMPTS = 20;

    /** The rows at one moment, and how the files looked then. */
    record Reading(List<DictionaryRow> rows, List<Optional<Disk.Stamp>> stamps) {}

    private final Disk disk;
    private final Path add;
    private final Path am;

    DictionaryFiles(Disk disk, Path dictionary) throws IOException {
        this.disk = disk;
        this.add = dictionary.toAbsolutePath().normalize();
        this.am = add.getParent() == null ? add : disk.locate(folder(), stem(add) + ".am");
    }

    static String stem(Path dictionary) {
        String name = String.valueOf(dictionary.getFileName());
        return name.contains(".") ? name.substring(0, name.lastIndexOf('.')) : name;
    }

    Path folder() {
        return Objects.requireNonNull(add.getParent());
    }

    /** The columns of one of the dictionary's tables, which only the table's own file knows. */
    TableSchema schemaOf(TableEntry table) {
        try {
            return new FileTableReader(
                            disk, TableFiles.find(disk, folder(), table.path()), table.name(), table.encoding())
                    .schema();
        } catch (IOException e) {
            throw ProblemException.io("find table " + table.name(), e);
        }
    }

    /** Differs from an earlier answer if anyone has saved since, or has got further with a save. */
    List<Optional<Disk.Stamp>> stamps() throws IOException {
        return List.of(disk.stat(add), disk.stat(am), disk.stat(draft(am)));
    }

    Reading read() throws IOException {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            List<Optional<Disk.Stamp>> before = stamps();
            try {
                byte[] rows = readRows();
                Path memos = secondRenameIsOutstanding() ? draft(am) : am;
                byte[] json = disk.exists(memos) ? readWhole(memos) : new byte[0];
                if (stamps().equals(before)) {
                    return new Reading(DictionaryFormat.decode(rows, json), before);
                }
            } catch (IOException failure) {
                if (stamps().equals(before)) {
                    throw failure;
                }
            }
        }
        throw new IOException("another program keeps saving " + add);
    }

    void save(List<DictionaryRow> rows) throws IOException {
        byte[] encoded = DictionaryFormat.encodeRows(rows);
        byte[] memos = DictionaryFormat.encodeMemos(rows);
        if (Math.max(encoded.length, memos.length) > MAX_FILE_BYTES) {
            throw tooLarge();
        }
        if (secondRenameIsOutstanding()) {
            promote(am);
        }
        writeDraft(add, encoded);
        writeDraft(am, memos);
        promote(add);
        promote(am);
    }

    void syncNames() throws IOException {
        disk.syncFolder(folder());
    }

    private byte[] readRows() throws IOException {
        Optional<Disk.Stamp> found = disk.stat(add);
        if (found.isEmpty() || found.get().folder()) {
            throw Code.NOT_FOUND.exception(
                    (found.isEmpty() ? "There is no dictionary %s." : "%s is a folder, not a dictionary.")
                            .formatted(add),
                    "Give the path of an .add file, or start from a folder of tables with: millrace mirror FOLDER TARGET.");
        }
        try (DiskFile file = disk.open(add, Disk.Access.READ)) {
            DictionaryFormat.recognise(add, file.read(0, (int) Math.min(file.size(), DictionaryFormat.HEADER)));
        }
        return readWhole(add);
    }

    private byte[] readWhole(Path file) throws IOException {
        if (disk.stat(file).map(Disk.Stamp::size).orElse(0L) > MAX_FILE_BYTES) {
            throw tooLarge();
        }
        return disk.readAll(file);
    }

    private ProblemException tooLarge() {
        return Code.LIMIT_EXCEEDED.exception(
                "A file of the dictionary %s exceeds %d MB.".formatted(add, MAX_FILE_BYTES >> 20),
                "Split the dictionary, or restore it if it is damaged.");
    }

    // In this order: a save that starts between the two looks must not pass for one that is half done.
    private boolean secondRenameIsOutstanding() throws IOException {
        return disk.exists(draft(am)) && !disk.exists(draft(add));
    }

    // Each step syncs the folder, because the order of the names is all that tells a reader what happened.
    private void writeDraft(Path file, byte[] content) throws IOException {
        try (DiskFile draft = disk.open(draft(file), Disk.Access.CREATE)) {
            FileRights.copy(file, draft(file));
            draft.truncate(0);
            draft.write(0, content);
            draft.sync();
        }
        disk.syncFolder(folder());
    }

    private void promote(Path file) throws IOException {
        disk.rename(draft(file), file);
        disk.syncFolder(folder());
    }

    private static Path draft(Path file) {
        return file.resolveSibling(file.getFileName() + ".new");
    }
}
