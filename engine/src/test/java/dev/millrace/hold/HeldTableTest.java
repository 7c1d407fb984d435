package dev.millrace.hold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.SchemaChange;
import dev.millrace.api.StoppedChange;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One table waits, for an answer about its columns or because it was set aside, while the other flows. */
class HeldTableTest {
    private static final String COPY = "copy";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables people;
    private TestTables orders;
    private TestDatabase database;

    @BeforeEach
    void loadTwoTables() {
        rig = new Rig(home);
        people = rig.published("people", "ID N5, TOWN C6");
        people.appendAll(List.of(List.of(1, "Lyon"), List.of(2, "Bonn"), List.of(3, "Gent")));
        orders = rig.published("orders", "ID N5, WHO N5");
        orders.append(1, 1);
        database = rig.subscribeSqlite(COPY);
        rig.settle();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aRenamedColumnHoldsItsTableAloneAndIsRenamedInTheTarget() throws IOException {
        database.execute("create index by_town on people (town)");
        renameTownToCity();
        orders.append(2, 2);
        rig.process(COPY);
        rig.restart();
        people.delete(3);
        people.append(4, "Oslo");

        assertThat(rig.process(COPY).state()).isEqualTo(State.STOPPED);
        assertThat(database.query("select count(*) from orders")).containsExactly("2");
        assertThat(database.query("select town from people order by id")).containsExactly("Lyon", "Bonn", "Gent");
        SchemaChange change = rig.repairs().schemaChange(COPY, hold()).orElseThrow();
        assertThat(change.rows()).isEqualTo(3);
        assertThat(change.options())
                .extracting(SchemaChange.Option::answer, SchemaChange.Option::destroys)
                .containsExactly(
                        tuple(HoldAnswer.KEEP_COLUMNS, false),
                        tuple(HoldAnswer.RENAME, false),
                        tuple(HoldAnswer.APPROVE, true));
        assertThat(change.options().get(1).sql())
                .containsExactly("ALTER TABLE \"people\" RENAME COLUMN \"town\" TO \"city\"");

        answer(HoldAnswer.RENAME);

        assertThat(database.query("select * from people order by id")).containsExactly("1|Lyon", "2|Bonn", "4|Oslo");
        assertThat(database.query("select name from pragma_index_info('by_town')"))
                .containsExactly("city");
        assertThat(rig.engine().monitor().eventsAfter(0, 100))
                .extracting(LoggedEvent::message)
                .contains("Changed table people in the target: column TOWN is renamed to CITY.");
    }

    @Test
    void theOldColumnIsKeptWithItsValuesEvenIfItWasRequired() throws IOException {
        database.execute("drop table people", "create table people (id integer primary key, town text not null)");
        rig.repairs().repair(COPY);
        renameTownToCity();
        people.append(4, "Oslo");
        rig.process(COPY);

        answer(HoldAnswer.KEEP_COLUMNS);

        assertThat(database.query("select id, coalesce(town, '-'), city from people where id in (1, 4) order by id"))
                .containsExactly("1|Lyon|Lyon", "4|-|Oslo");
        assertThat(rig.repairs().compare(COPY).differenceCount()).isZero();
    }

    @Test
    void aSubscriptionThatNeedsEveryChangeWaitsAsAWholeAndTakesTheSameAnswers() throws IOException {
        rig.repairs().followChangesOnly(COPY);
        renameTownToCity();
        rig.process(COPY);
        rig.restart();
        assertThat(hold().table()).isEmpty();
        assertThat(rig.repairs().schemaChange(COPY, hold()).orElseThrow().options())
                .hasSize(3);

        answer(HoldAnswer.KEEP_COLUMNS);

        assertThat(database.query("select town, city from people where id = 1")).containsExactly("Lyon|Lyon");
    }

    @Test
    void anAnswerDoesNotPassForOneToALaterRestructure() throws IOException {
        renameTownToCity();
        rig.process(COPY);
        Hold seen = hold();
        Files.delete(people.file());
        TestTables.create(people.file(), "ID N5").appendAll(List.of(List.of(1), List.of(2), List.of(3)));
        rig.process(COPY);

        assertThatThrownBy(() -> rig.engine().replication().answer(COPY, seen, HoldAnswer.APPROVE))
                .hasMessageContaining("has changed");
        assertThat(hold().answers()).containsExactly(HoldAnswer.KEEP_COLUMNS, HoldAnswer.APPROVE);
    }

    @Test
    void anArticleThatNamesTheRenamedColumnHoldsItsTableUntilItIsEdited() throws IOException {
        setFilter("town <> 'Bonn'");
        rig.settle();
        renameTownToCity();
        orders.append(2, 2);

        assertThat(rig.process(COPY).problem().message()).contains("no longer fits");
        assertThat(database.query("select count(*) from orders")).containsExactly("2");

        setFilter("city <> 'Bonn'");
        rig.process(COPY);
        answer(HoldAnswer.RENAME);
        assertThat(database.query("select city from people order by id")).containsExactly("Lyon", "Gent");
    }

    @Test
    void settingAsideTheTableAtFaultFreesTheRest() {
        database.execute("delete from people where id = 1");
        people.update(1, "TOWN", "Nice");
        rig.process(COPY);
        orders.append(2, 2);

        rig.repairs().setAside(COPY, "People");
        people.delete(2);
        rig.restart();

        assertThat(rig.process(COPY).state()).isNotEqualTo(State.CAUGHT_UP);
        assertThat(database.query("select count(*) from orders")).containsExactly("2");
        assertThat(rig.status(COPY).notCopied()).isEmpty();
        assertThat(rig.repairs().compare(COPY).leftOut()).containsExactly("people");
        assertThat(rig.status(COPY).verifiedAt()).isNull();
        assertThat(rig.repairs().cutover(COPY).steps().getFirst().passed()).isFalse();
        rig.repairs().repair(COPY);
        assertThat(rig.engine().replication().approve(COPY)).isEmpty();
        assertThat(rig.repairs().compare(COPY, List.of("people")).differenceCount())
                .isEqualTo(2);

        answer(HoldAnswer.BRING_BACK);

        assertThat(database.query("select * from people order by id")).containsExactly("1|Nice", "3|Gent");
    }

    @Test
    void aReleaseDeletesNoRowThatTheSourceNeverHadWhileARepairDoes() {
        rig.repairs().setAside(COPY, "people");
        database.execute("insert into people values (9, 'Mine')");
        rig.process(COPY);

        rig.engine().replication().answer(COPY, hold(), HoldAnswer.BRING_BACK);
        assertThat(rig.process(COPY).problem().code()).isEqualTo(Code.TARGET_DIFFERS);
        orders.append(2, 2);

        assertThat(rig.repairs().compare(COPY).differences())
                .extracting(CompareReport.Difference::key)
                .containsExactly("ID=9");
        assertThat(rig.repairs().repair(COPY).total().extra()).isEqualTo(1);
        rig.settle();
    }

    @Test
    void aTableThatAForeignKeyTiesToItWaitsTooAndIsAskedAboutItsOwnRestructure() throws IOException {
        database.execute(
                "drop table orders",
                "create table orders (id integer primary key, who integer references people (id))");
        rig.repairs().repair(COPY);

        assertThat(rig.repairs().setAside(COPY, "orders")).containsExactly("people");
        renameTownToCity();
        people.append(4, "Oslo");
        orders.append(2, 4);
        assertThat(rig.process(COPY).holds()).extracting(Hold::table).containsExactlyInAnyOrder("people", "orders");

        rig.engine().replication().approve(COPY);
        rig.process(COPY);
        assertThat(database.query("select count(*) from people")).containsExactly("3");
        answer(HoldAnswer.BRING_BACK);

        assertThat(database.query("select city from people, orders where who = people.id order by 1"))
                .containsExactly("Lyon", "Oslo");
    }

    @Test
    void aTableWhoseCodePageNobodyKnowsWaitsAloneUntilItIsGiven() throws IOException {
        TestTables notes = rig.table("notes", "ID N5, BODY C6");
        notes.append(1, "x");
        notes.poke(1, "BODY", "M\u0081ll");
        for (TestTables table : List.of(people, orders, notes)) {
            byte[] bytes = Files.readAllBytes(table.file());
            bytes[29] = 0;
            Files.write(table.file(), bytes);
        }
        rig.engine().setup().apply(new Edit.CreateArticle(Article.of(Rig.PUBLICATION, "notes", List.of("ID"))));
        orders.append(2, 2);

        assertThat(rig.process(COPY).holds())
                .extracting(Hold::table, hold -> hold.question().code())
                .containsExactly(tuple("notes", Code.UNKNOWN_CODE_PAGE));
        orders.append(3, 2);
        rig.process(COPY);
        assertThat(database.query("select count(*) from orders")).containsExactly("3");

        rig.engine().setup().apply(new Edit.AlterTable("notes", new TableEntry("notes", "notes.dbf", "cp850")));
        rig.settle();
        assertThat(database.query("select body from notes")).containsExactly("Müll");
    }

    @Test
    void aHeldRestructureIsAlsoTheStoppedChangeAndIsApprovedByItsLsn() throws IOException {
        renameTownToCity();
        orders.append(2, 2);
        assertThat(rig.process(COPY).problem().code()).isEqualTo(Code.SCHEMA_CHANGED);
        rig.restart();

        StoppedChange stopped = rig.repairs().stoppedChange(COPY).orElseThrow();
        long lsn = stopped.change().lsn();
        assertThat(stopped.change().table()).isEqualTo("people");
        assertThat(stopped.choices()).containsExactly(Decision.Kind.APPROVE);
        assertThatThrownBy(() -> rig.repairs().resolve(COPY, Decision.of(lsn, Decision.Kind.SKIP)))
                .hasMessageContaining("does not suit");
        assertThatThrownBy(() -> rig.repairs().resolve(COPY, Decision.of(lsn + 1000, Decision.Kind.APPROVE)))
                .hasMessageContaining("is not stopped at");

        assertThat(rig.repairs()
                        .resolve(COPY, Decision.of(lsn, Decision.Kind.APPROVE))
                        .state())
                .isEqualTo(State.CAUGHT_UP);

        assertThat(database.query("select * from people order by id")).containsExactly("1|Lyon", "2|Bonn", "3|Gent");
        assertThat(database.query("select name from pragma_table_info('people')"))
                .containsExactly("id", "city");
        assertThat(rig.repairs().stoppedChange(COPY)).isEmpty();
    }

    private void renameTownToCity() throws IOException {
        Files.delete(people.file());
        people = TestTables.create(people.file(), "ID N5, CITY C6");
        people.appendAll(List.of(List.of(1, "Lyon"), List.of(2, "Bonn"), List.of(3, "Gent")));
    }

    private void setFilter(String filter) {
        Article article = rig.engine().setup().definitions().articles().stream()
                .filter(each -> each.table().equals("people"))
                .findFirst()
                .orElseThrow();
        rig.engine().setup().apply(new Edit.AlterArticle(article.name(), article.withFilter(filter)));
    }

    private Hold hold() {
        assertThat(rig.status(COPY).holds()).hasSize(1);
        return rig.status(COPY).holds().getFirst();
    }

    private void answer(HoldAnswer answer) {
        rig.engine().replication().answer(COPY, hold(), answer);
        rig.settle();
    }
}
