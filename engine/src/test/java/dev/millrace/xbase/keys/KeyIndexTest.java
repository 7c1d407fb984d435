package dev.millrace.xbase.keys;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
    @Test
    void agreesWithAMapThroughPutsRemovalsAndGrowth() {
        Random random = new Random(7);
        long[] hashes = random.longs(900).toArray();
        Map<Long, Long> model = new HashMap<>();
        try (KeyIndex index = new KeyIndex(0)) {
            for (int step = 0; step < 30_000; step++) {
                long record = 1L + random.nextInt(1 + step / 5);
                if (random.nextInt(3) == 0) {
                    index.remove(record);
                    model.remove(record);
                } else {
                    long hash = hashes[random.nextInt(hashes.length)];
                    index.put(hash, record);
                    model.put(record, hash);
                }
            }
            Map<Long, Long> found = new HashMap<>();
            for (long hash : hashes) {
                for (long record = index.first(hash); record != KeyIndex.NONE; record = index.next(record)) {
                    assertThat(found.put(record, hash)).isNull();
                }
            }
            assertThat(found).isEqualTo(model);
            assertThat(index.size()).isEqualTo(model.size());
        }
    }

    @Test
    void aMillionRecordsMayShareOneKey() {
        try (KeyIndex index = new KeyIndex(1_000_000)) {
            for (long record = 1; record <= 1_000_000; record++) {
                index.put(42, record);
            }
            long hits = 0;
            for (long record = index.first(42); record != KeyIndex.NONE; record = index.next(record)) {
                hits++;
            }
            assertThat(hits).isEqualTo(1_000_000);
        }
    }
}
