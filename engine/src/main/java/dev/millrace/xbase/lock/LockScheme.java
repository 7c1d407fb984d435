package dev.millrace.xbase.lock;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LockedRangeException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The byte ranges that an xBase program locks. Programs of different schemes do not see each other's locks, and the
 * files rarely say which is in use, so the default is {@link #ANY}.
 */
public enum LockScheme {
    CLIPPER(ByteRange.at(1_000_000_000L), RecordArea.CLIPPER),
    CLIPPER_EXTENDED(ByteRange.at(1_000_000_000L), RecordArea.EXTENDED),
    COMIX(new ByteRange(0xFFFEFFFFL, 65_537), RecordArea.CLIPPER),
    /** Both of FoxPro's areas, since its choice depends on whether the program has the structural index open. */
    FOXPRO(ByteRange.at(0x7FFFFFFEL), RecordArea.FOXPRO_UNINDEXED, RecordArea.FOXPRO),
    HARBOUR_32(new ByteRange(0xFFFEFFFFL, 65_537), RecordArea.EXTENDED),
    HARBOUR_64(new ByteRange(0x7FFFFFFF00000001L, 65_537), RecordArea.HARBOUR_64),
    /** The ranges of all the others at once, which is safe whichever a program uses. */
    ANY(List.of(CLIPPER, CLIPPER_EXTENDED, COMIX, FOXPRO, HARBOUR_32, HARBOUR_64));

    private static final int DBF_FLAGS = 28;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<RecordArea> areas;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<ByteRange> index;

    LockScheme(ByteRange index, RecordArea... areas) {
        this.areas = List.of(areas);
        this.index = List.of(index);
    }

    LockScheme(List<LockScheme> schemes) {
        this.areas = schemes.stream()
                .flatMap(scheme -> scheme.areas.stream())
                .distinct()
                .toList();
        this.index = List.copyOf(ByteRange.merged(
                schemes.stream().flatMap(scheme -> scheme.index.stream()).toList()));
    }

    /** A scheme by its name as typed, such as {@code foxpro} or {@code clipper-extended}. */
    public static LockScheme named(String typed) {
        List<String> names = Stream.of(values())
                .map(scheme -> scheme.name().toLowerCase(Locale.ROOT).replace('_', '-'))
                .toList();
        int position = names.indexOf(typed.strip().toLowerCase(Locale.ROOT));
        if (position < 0) {
            throw Code.INVALID_ARGUMENT.exception(
                    "There is no lock scheme '%s'.".formatted(typed),
                    "Use one of: %s.".formatted(String.join(", ", names)));
        }
        return values()[position];
    }

    /** The locks of one open table. */
    public TableLocks of(DiskFile table, String name, long headerLength, int recordLength) {
        return new TableLocks(this, table, name, headerLength, recordLength);
    }

    /** Locks a whole index file, as a reader or as its writer. Waits a moment, then fails with {@code TABLE_LOCKED}. */
    public DiskFile.Lock lockIndex(DiskFile file, boolean shared, String name) throws IOException {
        return HeldRanges.take(file, index, shared, "index " + name);
    }

    /** Locks an index as its writer while another is held. It gives up sooner, since programs hang on that one. */
    public DiskFile.Lock lockFurtherIndex(DiskFile file, String name) throws IOException {
        return HeldRanges.take(file, index, false, "index " + name, HeldRanges.ATTEMPTS / 10);
    }

    /** Locks a memo file for allocating blocks. Waits a moment, then fails with {@code TABLE_LOCKED}. */
    public DiskFile.Lock lockMemo(DiskFile file, String table) throws IOException {
        // Harbour locks the first byte. Others are reported to lock the byte that stands for a table's header.
        List<ByteRange> ranges = new ArrayList<>(List.of(ByteRange.at(0)));
        // No program is known to lock Clipper's byte here, so it is not worth making a large file's data unreadable.
        boolean inData = this == ANY && file.hasMandatoryLocks() && RecordArea.CLIPPER.liesIn(file.size());
        areas.stream().filter(area -> !inData || area != RecordArea.CLIPPER).forEach(area -> ranges.add(area.header()));
        return HeldRanges.take(file, ranges, false, "the memo file of " + table);
    }

    /** Joins the programs that have a file open, or shuts them out, until it closes. Else {@code TABLE_LOCKED}. */
    public static void share(DiskFile file, boolean exclusive, String name) throws IOException {
        if (!file.tryShare(exclusive)) {
            throw waitingFor(name + ", which another program has open" + (exclusive ? "" : " exclusively"));
        }
    }

    /** Fails with {@code TABLE_LOCKED} if a program has a file exclusively. On Linux's local disks it takes no lock. */
    public static void requireNotExclusive(Disk disk, Path file, String name) throws IOException {
        try (DiskFile probe = disk.open(file, Disk.Access.READ)) {
            if (probe.isOpenExclusively()) {
                throw waitingFor(name + ", which another program has open exclusively");
            }
        } catch (FileInUseException inUse) {
            throw failure("open", name, inUse);
        }
    }

    /** A failed read or write: a wait if another program was in the way. {@code what} reads like "table orders". */
    public static ProblemException failure(String verb, String what, IOException cause) {
        return switch (cause) {
            case FileInUseException _ -> waitingFor(what + ", which another program has open exclusively");
            case LockedRangeException _ -> waitingFor(what + ", which another program has locked");
            default -> ProblemException.io(verb + " " + what, cause);
        };
    }

    List<RecordArea> areas() {
        return areas;
    }

    /** The areas in which we lock. Where locks are mandatory, one inside a large table's data would fail others' reads. */
    List<RecordArea> areasToLock(DiskFile table, String name) throws IOException {
        if (!table.hasMandatoryLocks() || (this != ANY && this != FOXPRO)) {
            return areas;
        }
        long size = table.size();
        List<RecordArea> clear = areas.stream()
                .filter(area -> area == RecordArea.FOXPRO || !area.liesIn(size))
                .toList();
        if (clear.size() == areas.size()) {
            return areas;
        }
        byte[] header = table.read(0, DBF_FLAGS + 1);
        // Visual FoxPro always locks from the top down, and the older FoxPros do for a table with a structural index.
        if ((header[0] & 0xF0) == 0x30 || (this == FOXPRO && (header[DBF_FLAGS] & 1) != 0)) {
            return clear;
        }
        if (this == FOXPRO) {
            return areas;
        }
        throw Code.LIMIT_EXCEEDED.exception(
                "Table %s is over 1 GB, so locking it for every kind of program would keep them from reading parts of it."
                        .formatted(name),
                "For a target, name the lock scheme that its programs use, such as ?locks=foxpro after the address."
                        + " A source's own table has no such setting, and must be packed or split before we write it.");
    }

    /** The problem of a lock that someone else holds. */
    public static ProblemException waitingFor(String what) {
        return Code.TABLE_LOCKED.exception(
                "Waiting for %s.".formatted(what), "This goes on by itself once that program lets go.");
    }
}
