package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.CompareReport;
import dev.millrace.api.CutoverReport;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Events;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the engine does for any target that cannot be read, shown on a file of events. */
class EventTargetTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestTables sales;

    @BeforeEach
    void subscribe() {
        rig = new Rig(home);
        sales = rig.published("sales", "ID N7, BRANCH N2");
        sales.appendAll(List.of(List.of(1, 5), List.of(2, 6)));
        rig.subscribe("feed", "jsonl:../out/events.jsonl");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void eachEventKnowsItsLsnItsTransactionAndTheCommitTime() {
        rig.settle();
        long before = System.currentTimeMillis();
        rig.sql("BEGIN TRANSACTION; UPDATE sales SET ID = 4 WHERE ID = 1; INSERT INTO sales VALUES (3, 1); COMMIT;"
                + "UPDATE sales SET BRANCH = 2 WHERE ID = 3; DELETE FROM sales WHERE ID = 3");
        long after = System.currentTimeMillis();
        Rig.await("the clock has moved", () -> System.currentTimeMillis() > after);
        rig.restart();
        rig.settle();

        assertThat(Events.brief(events()))
                .containsExactly("r 1|5", "r 2|6", "d 1|5", "c 4|5", "c 3|1", "u 3|2", "d 3|2");
        assertThat(events().getFirst().at("/source/snapshot").asText()).isEqualTo("true");
        assertThat(events().getLast().get("key")).hasToString("{\"ID\":3}");
        List<JsonNode> changes = events().subList(2, 7);
        assertThat(numbers(changes, "/source/lsn")).isSorted();
        assertThat(numbers(changes, "/source/lsn").stream().distinct()).hasSize(4);
        assertThat(numbers(changes, "/transaction/total_order")).containsExactly(1L, 2L, 3L, 1L, 1L);
        assertThat(numbers(changes, "/source/txId").stream().distinct())
                .hasSize(3)
                .endsWith(rig.status("feed").lsn());
        assertThat(numbers(changes, "/source/ts_ms"))
                .allSatisfy(time -> assertThat(time).isBetween(before, after));
    }

    @Test
    void aLoadResumesFromItsCursorAndPassesOnTheChangesMadeMeanwhile() throws IOException {
        TestTables wide = rig.published("wide", "ID N7, PAD C250, MORE C250, SIZE N1");
        wide.appendAll(IntStream.range(0, 30_000)
                .mapToObj(id -> List.of(id, "", "", 0))
                .toList());
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'wide', 'FILTER', 'id <> 7')");
        // A dirty cell in the last row holds the load after its first chunks.
        wide.poke(30_000, "SIZE", "*");
        assertThat(rig.process("feed").state()).isEqualTo(State.STOPPED);
        int loaded = eventsOf("wide").size();
        assertThat(loaded).isBetween(1, 29_998);

        rig.sql(
                "UPDATE wide SET PAD = 'one' WHERE ID = 1; UPDATE wide SET PAD = 'two' WHERE ID = 1; UPDATE wide SET PAD = 'kept back' WHERE ID = 7");
        wide.delete(30_000);
        rig.restart();
        rig.settle();

        List<String> events = Events.brief(eventsOf("wide"));
        assertThat(events.subList(loaded, loaded + 2)).containsExactly("u 1|one||0", "u 1|two||0");
        assertThat(events.stream().filter(event -> event.startsWith("r")).toList())
                .hasSize(29_998)
                .doesNotHaveDuplicates();
        assertThat(events).noneMatch(event -> event.contains(" 7|"));
    }

    @Test
    void aRefreshARepairAndAReloadEachEmptyTheTableAndSendItAgain() {
        rig.settle();
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'sales', 'FILTER', 'branch = 5')");
        rig.settle();
        CompareReport repair = rig.repairs().repair("feed");
        rig.repairs().reload("feed");
        rig.settle();

        assertThat(Events.brief(events())).containsExactly("r 1|5", "r 2|6", "t", "r 1|5", "t", "r 1|5", "t", "r 1|5");
        assertThat(repair.resent()).isTrue();
        assertThat(rig.status("feed").verifiedAt()).isNull();
    }

    @Test
    void compareAndCutoverSayThatTheyCannotAndNothingIsEverVerified() {
        rig.engine()
                .setup()
                .apply(new Edit.AlterSubscription(
                        "feed",
                        new Subscription(
                                "feed",
                                Rig.PUBLICATION,
                                "jsonl:../out/events.jsonl",
                                "",
                                "",
                                true,
                                0,
                                Map.of(),
                                Duration.ofSeconds(1),
                                List.of(),
                                false,
                                0,
                                false,
                                Map.of(),
                                null)));
        rig.settle();
        Instant contact = rig.status("feed").contactAt();
        rig.engine().replication().start(Duration.ofMillis(50));
        Rig.await(
                "the scheduled compare was due",
                () -> rig.status("feed").contactAt().isAfter(contact.plusSeconds(2)));

        Problem refusal = Assertions.assertThrows(
                        ProblemException.class, () -> rig.repairs().compare("feed"))
                .problem();
        CutoverReport cutover = rig.repairs().cutover("feed");

        assertThat(refusal.message()).contains("cannot compare");
        assertThat(cutover.steps().getLast().passed()).isFalse();
        assertThat(cutover.steps().getLast().toString()).contains("cannot compare");
        assertThat(rig.repairs().lastCompare("feed")).isEmpty();
        assertThat(rig.status("feed").verifiedAt()).isNull();
        assertThat(rig.status("feed").guarantee().isComparable()).isFalse();
        assertThat(rig.status("feed").state()).isEqualTo(State.CAUGHT_UP);
    }

    @Test
    void aDirtyCellStopsAtItsChangeAndTheUpdateThatMendsItGetsThrough() {
        rig.settle();
        sales.poke(1, "BRANCH", "**");
        assertThat(rig.process("feed").problem().code()).isEqualTo(Code.DIRTY_VALUE);
        long lsn = rig.repairs().stoppedChange("feed").orElseThrow().change().lsn();
        rig.repairs().resolve("feed", Decision.of(lsn, Decision.Kind.SKIP));
        sales.update(1, "BRANCH", 7);
        rig.settle();
        rig.repairs().replay("feed", lsn);

        assertThat(Events.brief(events())).containsExactly("r 1|5", "r 2|6", "u 1|7", "c 1|7");
        assertThat(events().get(2).get("before")).hasToString("{\"ID\":1,\"BRANCH\":null}");
    }

    private List<JsonNode> events() {
        return eventsOf("sales");
    }

    private List<JsonNode> eventsOf(String table) {
        return Events.inFile(home.resolve("out/events.jsonl")).stream()
                .filter(event -> event.at("/source/table").asText().equals(table))
                .toList();
    }

    private static List<Long> numbers(List<JsonNode> events, String pointer) {
        return events.stream().map(event -> event.at(pointer).asLong()).toList();
    }
}
