package dev.millrace.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class LocalFileTimesTest {
    @Test
    void aFolderInAnNfsExportIsShared() {
        List<String> exports = List.of("/srv/shop\\040data\t10.0.0.0/8(rw,sync)", "");

        assertThat(LocalFileTimes.isExported(Path.of("/srv/shop data"), exports))
                .isTrue();
        assertThat(LocalFileTimes.isExported(Path.of("/srv/shop data/2024"), exports))
                .isTrue();
        assertThat(LocalFileTimes.isExported(Path.of("/srv/shop database"), exports))
                .isFalse();
    }

    @Test
    void aFileSystemThatIsNotKnownToBeLocalIsNotTrusted() {
        assertThat(LocalFileTimes.showWrites(Path.of("/dev/shm/orders.dbf"))).isTrue();
        assertThat(LocalFileTimes.showWrites(Path.of("/proc/orders.dbf"))).isFalse();
        assertThat(LocalFileTimes.showWrites(Path.of("/no/such/folder/orders.dbf")))
                .isFalse();
    }
}
