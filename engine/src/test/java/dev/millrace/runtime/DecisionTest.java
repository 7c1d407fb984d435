package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.Decision.Kind;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecisionTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestDatabase database;

    @BeforeEach
    void loadOneRow() {
        rig = new Rig(home);
        rig.published("items", "ID N5, NAME C12").append(1, "bolt");
        database = rig.subscribeSqlite("report");
        rig.settle();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aClashStopsOneSubscriptionAtThatTransactionWhileTheOthersGoOn() {
        Path healthy = rig.subscribeFolder("healthy");
        rig.settle();
        database.execute("insert into items values (40, 'theirs')");
        for (int id = 10; id < 60; id++) {
            rig.sql("INSERT INTO items (ID, NAME) VALUES (%d, 'ours')".formatted(id));
        }

        SubscriptionStatus status = rig.process("report");

        assertThat(status.state()).isEqualTo(State.STOPPED);
        assertThat(status.behind()).isEqualTo(20);
        assertThat(database.query("select count(*), max(id) from items where name = 'ours'"))
                .containsExactly("30|39");
        assertThat(TestTables.open(healthy.resolve("items.dbf")).rows()).hasSize(51);
        assertThat(rig.process("report").lsn()).isEqualTo(status.lsn());
    }

    @Test
    void theStoppedChangeShowsItsRowsAndItsTransactionAlsoAfterARestart() {
        clashInTheMiddleOfThree();
        rig.restart();

        StoppedChange stopped = stopped();

        assertThat(stopped.change().key()).isEqualTo("ID=3");
        assertThat(stopped.targetRows().getFirst()).contains(new CellView("NAME", "theirs", "washer", true));
        assertThat(stopped.transaction()).extracting(ChangeView::key).containsExactly("ID=2", "ID=3", "ID=4");
        assertThat(stopped.problem().toString()).doesNotContain("washer", "theirs");
        assertThat(rows()).containsExactly("1|bolt", "3|theirs");
    }

    @Test
    void theChangeAtFaultIsFoundInALargeTransaction() {
        database.execute("insert into items values (2345, 'theirs')");
        TestTables.open(home.resolve("source/items.dbf"))
                .appendAll(IntStream.range(2, 4000)
                        .mapToObj(id -> List.of(id, "bulk"))
                        .toList());

        rig.process("report");

        assertThat(stopped().change().key()).isEqualTo("ID=2345");
        assertThat(stopped().transactionSize()).isEqualTo(3998);
    }

    @Test
    void aSkippedChangeIsKeptAndCanBeReplayed() {
        clashInTheMiddleOfThree();
        long lsn = stopped().change().lsn();

        assertThat(decide(Kind.SKIP).state()).isEqualTo(State.CAUGHT_UP);
        assertThat(rows()).containsExactly("1|bolt", "2|nut", "3|theirs", "4|pin");

        rig.restart();
        rig.repairs().replay("report", lsn);
        assertThat(rows()).contains("3|washer");
        assertThat(rig.repairs().decisions("report")).singleElement().satisfies(record -> {
            assertThat(record.skipped()).isEqualTo(1);
            assertThat(record.replayedAt()).isNotNull();
        });
    }

    @Test
    void skippingTheTransactionLeavesOutAllOfIt() {
        clashInTheMiddleOfThree();

        decide(Kind.SKIP_TRANSACTION);

        assertThat(rows()).containsExactly("1|bolt", "3|theirs");
        assertThat(rig.repairs().decisions("report").getFirst().skipped()).isEqualTo(3);
    }

    @Test
    void overwritingReplacesTheRowInTheWay() {
        clashInTheMiddleOfThree();

        decide(Kind.OVERWRITE);

        assertThat(rig.repairs().compare("report").differenceCount()).isZero();
    }

    @Test
    void anEditedChangeArrivesWithTheTypedValues() {
        clashInTheMiddleOfThree();
        long lsn = stopped().change().lsn();
        assertThatThrownBy(() -> rig.repairs().resolve("report", new Decision(lsn, Kind.EDIT, Map.of("id", "many"))))
                .isInstanceOf(ProblemException.class);

        rig.repairs().resolve("report", new Decision(lsn, Kind.EDIT, Map.of("id", "30")));

        assertThat(rows()).contains("3|theirs", "30|washer");
    }

    @Test
    void anUpdateThatFindsNoRowCanBeInserted() {
        database.execute("delete from items");
        rig.sql("UPDATE items SET NAME = 'screw' WHERE ID = 1");
        assertThat(rig.process("report").problem().code()).isEqualTo(Code.ROW_MISSING);

        decide(Kind.INSERT);

        assertThat(rows()).containsExactly("1|screw");
    }

    @Test
    void aRetrySucceedsOnceTheTargetIsMended() {
        clashInTheMiddleOfThree();
        assertThat(decide(Kind.RETRY).state()).isEqualTo(State.STOPPED);
        database.execute("delete from items where id = 3");

        assertThat(decide(Kind.RETRY).state()).isEqualTo(State.CAUGHT_UP);
    }

    @Test
    void aRepairFreesAStoppedSubscription() {
        clashInTheMiddleOfThree();
        assertThat(rig.repairs().compare("report").drained()).isFalse();

        rig.repairs().repair("report");

        assertThat(rig.status("report").state()).isEqualTo(State.CAUGHT_UP);
        assertThat(rows()).containsExactly("1|bolt", "2|nut", "3|washer", "4|pin");
    }

    @Test
    void mergingArticlesSettleClashesByThemselves() {
        rig.sql("""
                EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'items', 'INSERT_MERGE', 'True');
                EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'items', 'UPDATE_MERGE', 'True');""");
        database.execute("update items set id = 2");
        rig.sql("INSERT INTO items (ID, NAME) VALUES (2, 'nut'); UPDATE items SET NAME = 'screw' WHERE ID = 1");

        rig.settle();

        assertThat(rows()).containsExactly("1|screw", "2|nut");
    }

    private void clashInTheMiddleOfThree() {
        database.execute("insert into items values (3, 'theirs')");
        rig.sql("""
                BEGIN TRANSACTION;
                INSERT INTO items (ID, NAME) VALUES (2, 'nut');
                INSERT INTO items (ID, NAME) VALUES (3, 'washer');
                INSERT INTO items (ID, NAME) VALUES (4, 'pin');
                COMMIT""");
        assertThat(rig.process("report").problem().code()).isEqualTo(Code.KEY_EXISTS);
    }

    private StoppedChange stopped() {
        return rig.repairs().stoppedChange("report").orElseThrow();
    }

    private SubscriptionStatus decide(Kind kind) {
        return rig.repairs().resolve("report", Decision.of(stopped().change().lsn(), kind));
    }

    private List<String> rows() {
        return database.query("select id, name from items order by id");
    }
}
