package dev.millrace.xbase.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a lock denies reads, none of ours may lie in a table's data unless its own programs put one there too. */
class MandatoryLocksTest {
    private static final long LARGE = 1_500_000_000L;

    @TempDir
    Path folder;

    @Test
    void aLargeTableNeedsItsSchemeNamed() throws IOException {
        try (DiskFile file = table(0x03, LARGE)) {
            TableLocks locks = LockScheme.ANY.of(mandatory(file), "orders", 100, 100);

            assertThatThrownBy(locks::lockHeader).hasMessageContaining("?locks=foxpro");
            assertThat(locks.isAnyLocked(1, 1000)).isFalse();
            LockScheme.ANY.of(file, "orders", 100, 100).lockHeader().close();
        }
    }

    @Test
    void visualFoxProsLocksStayOutOfTheData() throws IOException {
        assertThat(locksData(LockScheme.ANY, 0x30)).isFalse();
        assertThat(locksData(LockScheme.FOXPRO, 0x30)).isFalse();
    }

    @Test
    void foxProItselfLocksTheDataOfATableWithNoIndex() throws IOException {
        assertThat(locksData(LockScheme.FOXPRO, 0xF5)).isTrue();
    }

    private boolean locksData(LockScheme scheme, int version) throws IOException {
        try (DiskFile file = table(version, LARGE);
                DiskFile other = new LocalDisk().open(folder.resolve("orders.dbf"), Disk.Access.READ);
                DiskFile.Lock _ = scheme.of(mandatory(file), "orders", 100, 100).lockRecords(7)) {
            assertThat(other.isLocked(0x7FFFFFFEL - 7, 1)).isTrue();
            return other.isLocked(0, LARGE);
        }
    }

    private DiskFile table(int version, long size) throws IOException {
        DiskFile file = new LocalDisk().open(folder.resolve("orders.dbf"), Disk.Access.CREATE);
        file.write(0, new byte[] {(byte) version});
        file.write(size - 1, new byte[1]);
        return file;
    }

    private static DiskFile mandatory(DiskFile file) {
        return (DiskFile) Proxy.newProxyInstance(
                DiskFile.class.getClassLoader(),
                new Class<?>[] {DiskFile.class},
                (_, method, arguments) ->
                        method.getName().equals("hasMandatoryLocks") ? true : method.invoke(file, arguments));
    }
}
