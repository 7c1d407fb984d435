package dev.millrace.xbase.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.LockHolder;
import dev.millrace.testing.SecondProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LockSchemeTest {
    private static final int HEADER = 98;
    private static final int RECORD = 20;

    /** What a program of some scheme locks for the header, record 7, the whole table and reading an index. */
    private record Program(LockScheme scheme, long header, long seventh, String table, long index) {}

    private static final List<Program> PROGRAMS = List.of(
            new Program(LockScheme.CLIPPER, 1_000_000_000L, 1_000_000_007L, "1000000001 1000000000", 1_000_000_000L),
            new Program(
                    LockScheme.CLIPPER_EXTENDED,
                    4_000_000_000L,
                    4_000_000_007L,
                    "4000000001 294967295",
                    1_000_000_000L),
            new Program(LockScheme.COMIX, 1_000_000_000L, 1_000_000_007L, "1000000001 1000000000", 0xFFFF1234L),
            new Program(LockScheme.FOXPRO, 0x7FFFFFFEL, 0x7FFFFFF7L, 0x77FFFFFF + " " + 0x07FFFFFF, 0x7FFFFFFEL),
            new Program(LockScheme.FOXPRO, 0x40000000L, 0x40000000L + 218, 0x40000001 + " " + 0x3FFFFFFD, 0x7FFFFFFEL),
            new Program(LockScheme.HARBOUR_32, 4_000_000_000L, 4_000_000_007L, "4000000001 294967295", 0xFFFFFFFFL),
            new Program(
                    LockScheme.HARBOUR_64,
                    0x7F00000000000000L,
                    0x7F00000000000007L,
                    0x7F00000000000001L + " " + 0xFFFFFFFEL,
                    0x7FFFFFFF00000100L));

    @TempDir
    Path folder;

    @Test
    void eachSchemeAndTheDefaultMeetThatProgramsLocksBothWays() throws IOException {
        Path path = folder.resolve("t.dbf");
        try (DiskFile file = new LocalDisk().open(path, Disk.Access.CREATE);
                SecondProcess other = new SecondProcess(LockHolder.class, path.toString())) {
            for (Program program : PROGRAMS) {
                for (LockScheme scheme : List.of(program.scheme(), LockScheme.ANY)) {
                    TableLocks locks = scheme.of(file, "t", HEADER, RECORD);
                    assertShutsOut(other, locks.lockHeader(), program.header());
                    assertShutsOut(other, locks.lockRecords(2, 6, 7, 8), program.seventh());
                    assertShutsOut(other, scheme.lockIndex(file, false, "t.cdx"), program.index());
                    assertShutsOut(other, scheme.lockMemo(file, "t"), 0);

                    assertThat(other.ask("lock " + program.seventh() + " 1")).isEqualTo("granted");
                    assertThat(locks.isLocked(7)).isTrue();
                    assertThat(locks.isAnyLocked(1, 6) || locks.isAnyLocked(8, 100))
                            .isFalse();
                    assertThatThrownBy(() -> locks.lockRecords(5, 7)).hasMessageContaining("a record of table");
                    other.ask("release");

                    assertThat(other.ask("lock " + program.table())).isEqualTo("granted");
                    assertThat(locks.isLocked(3)).isTrue();
                    other.ask("release");
                }
            }
        }
    }

    @Test
    void releasingARecordLeavesTheHeaderLocked() throws IOException {
        Path path = folder.resolve("t.dbf");
        try (DiskFile file = new LocalDisk().open(path, Disk.Access.CREATE);
                DiskFile other = new LocalDisk().open(path, Disk.Access.READ)) {
            TableLocks locks = LockScheme.ANY.of(file, "t", HEADER, RECORD);
            try (DiskFile.Lock _ = locks.lockHeader()) {
                locks.lockRecords(7).close();
                assertThat(other.isLocked(1_000_000_000L, 1)).isTrue();
                assertThat(other.isLocked(1_000_000_007L, 1)).isFalse();
            }
        }
    }

    @Test
    void aLockThatStaysTakenIsAWaitAndLeavesNothingHeld() throws IOException {
        Path path = folder.resolve("t.dbf");
        try (DiskFile file = new LocalDisk().open(path, Disk.Access.CREATE);
                SecondProcess other = new SecondProcess(LockHolder.class, path.toString())) {
            other.ask("lock 1000000007 1");
            assertThatThrownBy(
                            () -> LockScheme.ANY.of(file, "t", HEADER, RECORD).lockRecords(7))
                    .hasMessageStartingWith("Waiting for record 7 of table t");
            assertThat(other.ask("try 4000000007 1")).isEqualTo("granted");
        }
    }

    private static void assertShutsOut(SecondProcess other, DiskFile.Lock lock, long position) throws IOException {
        try (lock) {
            assertThat(other.ask("try " + position + " 1")).isEqualTo("refused");
        }
        assertThat(other.ask("try " + position + " 1")).isEqualTo("granted");
    }
}
