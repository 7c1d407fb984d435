package dev.millrace.xbase.write.files;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.TableLayout;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;

/** Opens a table for writing as an xBase program does, so that each knows of the other. */
final class SharedOpen {
    private SharedOpen() {}

    static TableFile of(Disk disk, Path path, TableRef ref, boolean exclusive) throws IOException {
        String what = "table " + ref.name();
        TableFile file;
        try {
            file = TableFile.open(
                    disk, path, Disk.Access.WRITE, ref.name(), Objects.requireNonNullElse(ref.charset(), ""));
        } catch (ProblemException unreadable) {
            // A program that has the table to itself may be in the middle of rewriting it.
            if (disk.exists(path)) {
                LockScheme.requireNotExclusive(disk, path, what);
            }
            throw unreadable;
        }
        try {
            LockScheme.share(file.file(), exclusive, what);
            // The header was read before we knew that nobody had the table to itself.
            byte[] header = file.layout().header();
            byte[] now = file.file().read(0, header.length);
            if (!Arrays.equals(now, header)
                    && !TableLayout.parse(now, ref.name(), file.schema().charset())
                            .fields()
                            .equals(file.layout().fields())) {
                throw LockScheme.waitingFor(what + ", which is being restructured");
            }
            return file;
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }
}
