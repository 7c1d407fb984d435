package dev.millrace.runtime.extension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.DecisionRecord;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Failure;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.change.Row;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AnswersTest extends WithRecorder {
    @Test
    void skipLeavesARowOut() {
        insert(2, 3, 4);
        load();
        List.of("insert 5", "update 2", "delete 3", "changeKey 4").forEach(event -> cues.on(event, Answer.SKIP));

        insert(5, 6);
        rig.sql("UPDATE items SET NAME = 'new' WHERE ID < 3; DELETE FROM items WHERE ID = 3;"
                + "UPDATE items SET ID = 40 WHERE ID = 4");
        rig.settle();

        assertThat(rows()).containsExactly("1|new", "2|nut", "3|nut", "4|nut", "6|nut");
        assertThat(differences()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"begin", "commit"})
    void skipLeavesAWholeTransactionOut(String event) {
        load();
        insert(2);
        long before = rig.engine().replication().status().lsn();
        rig.sql("BEGIN TRANSACTION; INSERT INTO items (ID) VALUES (3); INSERT INTO items (ID) VALUES (4); COMMIT");
        long last = rig.engine().replication().status().lsn();
        insert(5);
        cues.on(event, (_, subject) -> {
            long lsn = subject instanceof Commit commit ? commit.lsn() : (Long) subject;
            return lsn > before && lsn <= last ? Answer.SKIP : Answer.PROCEED;
        });

        rig.settle();

        assertThat(ids()).containsExactly("1", "2", "5");
        assertThat(differences()).isZero();
    }

    @Test
    void skipOnOpeningLeavesTheTablesRowsOut() {
        load();
        cues.on("open", Answer.SKIP);

        insert(2);
        rig.settle();

        assertThat(ids()).containsExactly("1");
        assertThat(cues.take()).contains("open items").doesNotContain("afterOpen items", "insert 2");
    }

    @Test
    void skipOnClosingKeepsTheTableOpen() {
        load();
        cues.on("close", Answer.SKIP);

        insert(2);
        rig.settle();

        assertThat(cues.take()).containsSubsequence("close items", "insert 2").doesNotContain("open items");
    }

    @Test
    void skipLeavesASchemaChangeOut() throws IOException {
        load();
        cues.on("alterSchema", Answer.SKIP);

        addColumn();
        rig.settle();
        insert(2);
        rig.settle();

        assertThat(database.query("select * from items order by id")).containsExactly("1|bolt", "2|nut");
        assertThat(differences()).isZero();
    }

    @Test
    void skipLeavesAResyncOutAndAReloadThenEmptiesNothing() {
        load();
        database.execute("update items set name = 'theirs'");
        cues.on("resync", Answer.SKIP);

        rig.repairs().repair(COPY);
        rig.repairs().reload(COPY);
        insert(2);
        rig.settle();

        assertThat(rows()).containsExactly("1|theirs", "2|nut");
    }

    @Test
    void skipOnAgentEventsAbortsAndAfterEventsMeansProceed() {
        List.of("start", "connected", "disconnecting", "pause", "resume", "afterOpen", "afterCreate", "abort")
                .forEach(event -> cues.on(event, Answer.SKIP));
        rig.settle();
        rig.engine().replication().pause(COPY);
        assertThat(rig.status(COPY).state()).isEqualTo(State.PAUSED);
        rig.engine().replication().resume(COPY);

        insert(2);
        rig.settle();

        assertThat(ids()).containsExactly("1", "2");
    }

    @Test
    void skipOnAnExceptionIgnoresTheChangeAndIsLoggedAsADecision() {
        load();
        database.execute("insert into items values (3, 'theirs')");
        cues.on(
                "exception",
                (_, failure) -> ((Failure) failure).change() instanceof Change.Insert(Row row)
                                && "nut".equals(row.value("NAME"))
                        ? Answer.SKIP
                        : Answer.PROCEED);

        insert(2, 3, 4);
        rig.settle();

        assertThat(rows()).containsExactly("1|bolt", "2|nut", "3|theirs", "4|nut");
        DecisionRecord decision = rig.repairs().decisions(COPY).getFirst();
        assertThat(decision.user()).isEqualTo("extension recorder");
        assertThat(decision.cause().code()).isEqualTo(Code.KEY_EXISTS);
        rig.repairs().replay(COPY, decision.decision().lsn());
        assertThat(rows()).contains("3|nut");
    }

    @Test
    void shutDownStopsRightAheadOfTheTransactionAndLosesNothing() {
        load();
        cues.on("insert 4", Answer.SHUT_DOWN);

        insert(2, 3, 4, 5);

        assertThat(rig.process(COPY).problem().code()).isEqualTo(Code.EXTENSION_SHUT_DOWN);
        assertThat(ids()).containsExactly("1", "2", "3");
        assertThat(cues.take()).endsWith("stop", "shutdown");
        cues.forget();
        rig.settle();
        assertThat(ids()).hasSize(5);
    }

    @Test
    void shutDownStopsTheSubscriptionWhateverTheEvent() {
        load();
        int id = 1;
        for (String event :
                List.of("connected TARGET", "start", "begin", "open", "afterOpen", "commit", "checkpoint", "insert")) {
            cues.on(event, Answer.SHUT_DOWN);
            insert(++id);

            SubscriptionStatus status = rig.process(COPY);

            assertThat(status.state()).as(event).isEqualTo(State.STOPPED);
            assertThat(cues.take()).anyMatch(heard -> heard.startsWith(event)).endsWith("stop", "shutdown");
            assertThat(ids()).containsExactly("1");
            cues.forget();
        }
        rig.settle();
        assertThat(ids()).hasSize(id);
    }
}
