package dev.millrace.disk;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillBufferTest {
    @Test
    void entriesReadBackWhetherOrNotTheyHaveLeftMemory(@TempDir Path folder) {
        Random random = new Random(7);
        Map<Long, byte[]> written = new HashMap<>();
        try (SpillBuffer buffer = new SpillBuffer(folder)) {
            while (buffer.size() < 13 << 20) {
                byte[] entry = new byte[random.nextInt(1 << random.nextInt(20))];
                random.nextBytes(entry);
                written.put(buffer.addEntry(entry), entry);
            }

            assertThat(written)
                    .allSatisfy((position, entry) -> assertThat(Arrays.mismatch(buffer.entry(position), entry))
                            .isNegative());
        }
        assertThat(folder).isEmptyDirectory();
    }
}
