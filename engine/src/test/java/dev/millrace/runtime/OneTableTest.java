package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compare, repair and reload of one table, and what is known of each. */
class OneTableTest {
    private static final String COPY = "copy";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables orders;
    private TestDatabase database;

    @BeforeEach
    void loadTwoTables() {
        rig = new Rig(home);
        rig.published("people", "ID N5, NAME C6").appendAll(List.of(List.of(1, "Ada"), List.of(2, "Bo")));
        orders = rig.published("orders", "ID N5, WHO N5");
        orders.appendAll(List.of(List.of(1, 1), List.of(2, 1), List.of(3, 2)));
        database = rig.subscribeSqlite(COPY);
        rig.settle();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aRepairOfOneTableLeavesTheOtherAndItsKnownDifferences() {
        database.execute("delete from people where id = 1", "insert into orders values (9, 2)");
        assertThat(rig.repairs().compare(COPY).repairSummary()).contains("add 1, change 0 and delete 1 rows");

        CompareReport repaired = rig.repairs().repair(COPY, List.of("PEOPLE.dbf"));

        assertThat(repaired.tables()).containsExactly(new CompareReport.TableCounts("people", 2, 1, 0, 0));
        assertThat(database.query("select count(*) from people")).containsExactly("2");
        assertThat(database.query("select count(*) from orders")).containsExactly("4");
        rig.restart();
        assertThat(rig.repairs().lastCompare(COPY).orElseThrow().differences())
                .extracting(CompareReport.Difference::table)
                .containsExactly("orders");
        assertThat(table("people").lastCompare().differenceCount()).isZero();
        assertThat(table("orders").lastCompare().extra()).isEqualTo(1);
        assertThat(rig.status(COPY).verifiedAt()).isNull();
    }

    @Test
    void aCleanCompareOfOneTableDoesNotVerifyTheRest() {
        database.execute("delete from orders where id = 1");

        CompareReport report = rig.repairs().compare(COPY, List.of("people"));

        assertThat(report.differenceCount()).isZero();
        assertThat(report.leftOut()).containsExactly("orders");
        assertThat(rig.status(COPY).verifiedAt()).isNull();
        assertThatThrownBy(() -> rig.repairs().compare(COPY, List.of("peeple")))
                .hasMessageContaining("no table peeple");
    }

    @Test
    void aReloadOfOneTableKeepsTheBacklogOfTheOthers() {
        database.execute("insert into people values (7, 'Cy')");
        orders.append(4, 2);
        assertThat(rig.repairs().previewReload(COPY, List.of("people")).rowsDeleted())
                .isEqualTo(3);

        rig.repairs().reload(COPY, List.of("people"));
        rig.settle();

        assertThat(database.query("select id from people order by 1")).containsExactly("1", "2");
        assertThat(database.query("select count(*) from orders")).containsExactly("4");
        assertThat(table("people").rows()).isEqualTo(2);
        assertThat(table("orders").changes()).isEqualTo(1);
    }

    @Test
    void aReloadOfAParentDoesNotCascadeToRowsThatStay() {
        database.execute(
                "drop table orders",
                "create table orders (id integer primary key, who integer references people (id) on delete cascade)");
        rig.repairs().repair(COPY);
        assertThat(rig.repairs().previewReload(COPY, List.of("people")).rowsDeleted())
                .isZero();

        rig.repairs().reload(COPY, List.of("people"));
        rig.settle();

        assertThat(database.query("select count(*) from orders")).containsExactly("3");
    }

    @Test
    void aSkipCountsAgainstItsTableUntilThatTableIsRepaired() {
        database.execute("insert into orders values (4, 1)");
        orders.append(4, 2);
        rig.process(COPY);
        long lsn = rig.repairs().stoppedChange(COPY).orElseThrow().change().lsn();
        rig.repairs().resolve(COPY, Decision.of(lsn, Decision.Kind.SKIP));

        rig.repairs().repair(COPY, List.of("people"));
        assertThat(table("orders").skipped()).isEqualTo(1);

        rig.repairs().repair(COPY, List.of("orders"));
        assertThat(table("orders").skipped()).isZero();
    }

    @Test
    void aRepairOfTheTableAtFaultFreesAStop() {
        database.execute("delete from orders where id = 3");
        orders.update(3, "WHO", 1);
        assertThat(rig.process(COPY).state()).isEqualTo(SubscriptionStatus.State.STOPPED);

        rig.repairs().repair(COPY, List.of("orders"));

        rig.settle();
        assertThat(database.query("select who from orders where id = 3")).containsExactly("1");
    }

    @Test
    void differencesThatWereAcceptedNoLongerCount() {
        database.execute("insert into orders values (9, 2)");
        rig.repairs().compare(COPY);

        rig.repairs().followChangesOnly(COPY, List.of("orders"));

        assertThat(rig.process(COPY).differs()).isFalse();
    }

    @Test
    void knownDifferencesOutlastAnotherAddressForTheSameTarget() {
        database.execute("insert into orders values (9, 2)");
        rig.repairs().compare(COPY);

        Subscription now = rig.engine().setup().definitions().subscription(COPY).orElseThrow();
        rig.engine()
                .setup()
                .apply(new Edit.AlterSubscription(
                        COPY,
                        now.toBuilder()
                                .target(now.target().replace("copy.db", "./copy.db"))
                                .build()));

        assertThat(rig.process(COPY).differs()).isTrue();
    }

    private TableStatus table(String name) {
        return rig.engine().replication().tables(COPY).stream()
                .filter(table -> table.table().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
