package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.HistoryLimit;
import dev.millrace.change.Change;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueLimits;
import dev.millrace.spi.SourceContext;
import dev.millrace.testing.TestTables;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryRetentionTest {
    private static final TableSchema TABLE = TestTables.schema("items", "ID N5, TEXT C250");
    private static final long ROOMY = Long.MAX_VALUE;

    @TempDir
    Path folder;

    private Instant now = Instant.parse("2027-01-01T00:00:00Z");
    private ChangeQueue queue;
    private final List<Commit> days = new ArrayList<>();

    /** Ten days with a segment each. */
    @BeforeEach
    void fill() {
        queue = ChangeQueue.open(
                new LocalDisk(), () -> now, folder, new QueueLimits(2000, 10L << 30, Duration.ofDays(1)));
        for (int day = 0; day < 10; day++) {
            now = now.plus(Duration.ofDays(1));
            queue.begin();
            IntStream.range(0, 8)
                    .forEach(id -> queue.append(new Change.Insert(Row.of(TABLE, List.of(id, "x".repeat(250))))));
            days.add(queue.commit("", ""));
            queue.sync();
        }
    }

    @AfterEach
    void close() {
        queue.close();
    }

    @Test
    void historyReachesAsFarBackAsItsAge() {
        queue.keepHistory(Duration.ofDays(7), 10L << 30, ROOMY);
        queue.release(queue.head().lsn());

        assertThat(queue.oldest()).isEqualTo(days.get(2));
        for (Commit day : days.subList(2, 10)) {
            Instant noon = day.time().plusSeconds(43_200);
            assertThat(queue.lastCommit(commit -> commit.time().isAfter(noon), _ -> true))
                    .contains(day);
        }
        assertThat(queue.lastCommit(commit -> commit.lsn() > days.get(1).lsn(), _ -> true))
                .isEmpty();
        assertThat(queue.lastCommit(_ -> false, days.get(4)::equals)).contains(days.get(4));
    }

    @Test
    void onlyAsMuchGivesWayAsTheDiskLacks() {
        Disk.Space space = new Disk.Space((2L << 30) - queue.sizeBytes() / 4, 500L << 30);
        Disk nearlyFull = (Disk) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Disk.class}, (_, _, _) -> Optional.of(space));
        HistoryLimit month = HistoryLimit.parse("30d", "10GB");

        new HistoryRetention(new SourceContext(nearlyFull, () -> now, null, queue), folder, () -> month).update();
        queue.release(queue.head().lsn());

        assertThat(queue.oldest()).isEqualTo(days.get(2));
    }

    @Test
    void neitherItsSizeNorAFullDiskTakesAChangeThatASubscriptionNeeds() {
        queue.keepHistory(Duration.ofDays(30), 1, ROOMY);
        queue.release(days.get(2).lsn());
        assertThat(queue.oldest()).isEqualTo(days.get(2));

        queue.keepHistory(Duration.ofDays(30), 10L << 30, 0);
        queue.release(days.get(5).lsn());
        assertThat(queue.oldest()).isEqualTo(days.get(5));
    }
}
