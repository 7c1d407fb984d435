package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Decision;
import dev.millrace.api.Engine;
import dev.millrace.api.QueueReader;
import dev.millrace.api.QueueRecord;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.fuzz.Samples;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What any release has left on a disk, this one must open. {@code ./dev store-format N} adds a version's sample. */
class StoredFormatsTest {
    private static final List<String> BEFORE = List.of("1|Ada|1815-12-10|first", "2|Grüße||");
    private static final List<String> AFTER =
            List.of("1|Ada|1815-12-10|by a statement", "2|Grüße||", "3|Cy|1990-01-31|by a sweep");

    @TempDir
    Path home;

    @ParameterizedTest
    @MethodSource("dev.millrace.runtime.SampleState#stored")
    void aStoredInstallationIsWholeAndCarriesOn(Path archive) throws IOException {
        carriesOn(SampleState.read(archive));
    }

    @Test
    void theNextSampleWouldPassToo(@TempDir Path elsewhere) throws IOException {
        carriesOn(SampleState.make(elsewhere.toRealPath()));
    }

    private void carriesOn(Samples sample) throws IOException {
        sample.writeTo(home);
        try (Engine engine = Engine.open(home.resolve(SampleState.DICTIONARY))) {
            assertThat(engine.setup().definitions().problems()).isEmpty();
            assertThat(engine.setup().definitions().articles())
                    .extracting(Article::filter)
                    .containsExactly("ID > 0");
            assertThat(engine.setup().hasPassword("resting")).isTrue();
            assertThat(engine.repairs().decisions("database"))
                    .extracting(each -> each.decision().kind())
                    .containsExactly(Decision.Kind.SKIP);
            assertThat(engine.repairs().lastCompare("folder").orElseThrow().differenceCount())
                    .isZero();
            List<String> stored = changesIn(engine);
            assertThat(stored).containsExactly("INSERT", "UPDATE");

            // A state that has moved waits until someone says that its targets are right.
            assertThat(engine.replication()
                            .status()
                            .subscription("folder")
                            .orElseThrow()
                            .problem()
                            .code())
                    .isEqualTo(Code.STATE_MOVED);
            List.of("folder", "database", "events").forEach(engine.replication()::resume);
            assertThat(engine.replication()
                            .process()
                            .subscription("resting")
                            .orElseThrow()
                            .state())
                    .isEqualTo(State.PAUSED);
            assertThat(changesIn(engine))
                    .as("what the shadow knew is not found again")
                    .isEqualTo(stored);
            assertThat(rowsIn("resting")).isEqualTo(BEFORE);
            assertThat(rowsIn("folder")).isEqualTo(AFTER);

            // Only the stored checkpoints, and no new load, would leave this row as it is.
            TestDatabase database = TestDatabase.sqlite(home.resolve("copy.db"));
            database.execute("UPDATE people SET name = 'Mark' WHERE id = 3");
            TestTables.open(home.resolve("source/people.dbf")).delete(2);
            engine.replication().resume("resting");
            assertThat(engine.replication().process().subscriptions())
                    .extracting(SubscriptionStatus::state)
                    .containsOnly(State.CAUGHT_UP);
            assertThat(changesIn(engine)).containsExactly("INSERT", "UPDATE", "DELETE");
            assertThat(List.of(rowsIn("folder"), rowsIn("resting")))
                    .containsOnly(List.of(AFTER.getFirst(), AFTER.getLast()));
            assertThat(database.query("SELECT name, notes FROM people ORDER BY id"))
                    .containsExactly("Ada|by a statement", "Mark|by a sweep");
            assertThat(Files.readAllLines(home.resolve("events.jsonl")))
                    .map(line -> line.replaceAll(".*\"op\":\"(.)\".*", "$1"))
                    .containsExactly("r", "r", "c", "u", "d");
        }
    }

    private List<String> rowsIn(String folder) {
        return TestTables.open(home.resolve(folder).resolve("people.dbf")).rows();
    }

    private static List<String> changesIn(Engine engine) {
        try (QueueReader queue = engine.openQueues().getFirst()) {
            List<QueueRecord> records = queue.read(queue.extent().first(), 100);
            assertThat(records).allMatch(QueueRecord::crcOk);
            return records.stream()
                    .map(QueueRecord::type)
                    .filter(List.of("INSERT", "UPDATE", "DELETE")::contains)
                    .toList();
        }
    }
}
