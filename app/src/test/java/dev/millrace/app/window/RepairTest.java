package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Edit;
import dev.millrace.json.Json;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RepairTest extends AtTheWindow {
    @Test
    void aStoppedUpdateIsInsertedAndTheQueueGoesOn() {
        TestDatabase copy = openReplicatingToSqlite();
        copy.execute("delete from customers where id = 2");
        customers.update(2, "CITY", "Brugge");
        customers.append(4, "Lantern Pizzeria", "Porto", "2024-02-29");

        dba.clicks("Process Queues")
                .sees("Stopped")
                .clicks("Fix…")
                .sees("ID=2", "Gent", "Brugge", "No row has this key");
        dba.clicks("Insert the row").sees("Nothing needs fixing.", "Insert the row");

        assertThat(copy.query("select city from customers order by id"))
                .containsExactly("Lyon", "Brugge", "Köln", "Porto");
    }

    @Test
    void aRefusedValueIsEditedAndASkippedChangeIsReplayed() {
        TestDatabase copy = openReplicatingToSqlite();
        copy.execute("create unique index one_per_city on customers (city)");
        customers.update(2, "CITY", "Lyon");
        dba.clicks("Process Queues", "Fix…").edits("cells:Lyon", "Lille");
        dba.clicks("Apply with my edits")
                .sees("Apply with my edits", "Decisions")
                .noLongerSees("Skip this change");
        assertThat(copy.query("select city from customers where id = 2")).containsExactly("Lille");

        customers.update(3, "CITY", "Lyon");
        dba.clicks("Process Queues", "Skip this change")
                .sees("is left out")
                .clicks("Skip this change")
                .sees("1 change was skipped")
                .noLongerSees("Nothing needs fixing.")
                .pictured("fix-after-skip");
        copy.execute("drop index one_per_city");
        dba.clicks("Replay…")
                .sees("that they have in the source now")
                .clicks("Replay")
                .sees("Decisions")
                .noLongerSees("Replay…");

        assertThat(copy.query("select city from customers where id = 3")).containsExactly("Lyon");
    }

    @Test
    void aDamagedTargetIsFoundCellByCellAndRepaired() throws IOException {
        openReplicatingTo(branch.toString());
        TestTables damaged = TestTables.open(branch.resolve("customers.dbf"));
        damaged.update(1, "CITY", "Paris");
        damaged.delete(2);
        damaged.append(9, "Intruder", "Nowhere", "2000-01-01");

        dba.clicks("tree:Tables")
                .commands("compare copy")
                .clicks("Compare now")
                .sees("1 missing, 1 extra and 1 different", "CITY Paris → Lyon");
        dba.willPick(folder.resolve("report.json")).clicks("Save report…").sees("Saved report.json");
        dba.clicks("Repair…")
                .sees("customers: delete 1, change 1, add 1")
                .clicks("Repair the target")
                .sees("The target equals the source");

        assertThat(branchRows()).containsExactlyInAnyOrderElementsOf(customers.rows());
        assertThat(Json.read(Files.readAllBytes(folder.resolve("report.json")), CompareReport.class, "The report")
                        .differenceCount())
                .isEqualTo(3);
    }

    @Test
    void oneTableIsRepairedAndTheOtherIsSetAsideAndBroughtBack() {
        TestTables orders = TestTables.create(shop.resolve("orders.dbf"), "ID N5");
        orders.append(1);
        TestDatabase copy = openReplicatingToSqlite();
        publishOrders();
        copy.execute("delete from customers where id = 2", "insert into orders values (7), (8)");

        dba.chooses("Compare…", "copy")
                .clicks("Compare now")
                .sees("1 missing, 2 extra and 0 different")
                .pictured("compare-tables");
        dba.clicks("Repair table customers")
                .sees("Repair table customers?", "deletes no rows, changes 0 and adds 1")
                .pictured("repair-one-table");
        dba.clicks("Repair the target").sees("0 missing, 2 extra and 0 different");

        assertThat(copy.query("select count(*) from customers")).containsExactly("3");
        assertThat(copy.query("select id from orders")).containsExactly("1", "7", "8");

        dba.chooses("Reload…", "copy")
                .sees("This deletes 6 rows", "orders: 3 rows")
                .pictured("reload")
                .clicks("Cancel");
        orders.append(7);
        customers.update(1, "CITY", "Nice");
        dba.clicks("Process Queues", "Overview", "Fix…", "Set aside…")
                .pictured("set-aside")
                .clicks("Set aside")
                .sees("Table orders is set aside")
                .pictured("fix-set-aside");
        dba.waitsUntil(
                "the other table flows",
                () -> copy.query("select city from customers where id = 1").contains("Nice"));
        dba.clicks("Repair…").sees("deletes 1 row").clicks("Repair the target").sees("Nothing needs fixing.");
        assertThat(copy.query("select id from orders")).containsExactly("1", "7");
    }

    @Test
    void aRenamedColumnIsSurvivedWhileTheOtherTableFlows() throws IOException {
        TestTables orders = TestTables.create(shop.resolve("orders.dbf"), "ID N5");
        TestDatabase copy = openReplicatingToSqlite();
        publishOrders();
        restructure(CUSTOMERS.replace("CITY", "TOWN"));
        orders.append(1);

        dba.clicks("Process Queues", "Fix…")
                .sees("Gone from the source", "column CITY stays as it is")
                .clicks("It was renamed")
                .sees("RENAME COLUMN \"city\" TO \"town\"")
                .pictured("fix-renamed-column");
        assertThat(copy.query("select id from orders")).containsExactly("1");
        dba.clicks("Make the same change")
                .sees("DROP COLUMN \"city\"", "The old values of 3 rows are lost.")
                .pictured("fix-dropped-column");
        dba.clicks("Keep the old column").sees("column CITY stays as it is").noLongerSees("DROP COLUMN");
        dba.clicks("It was renamed", "Change the target").sees("Nothing needs fixing.", "Caught up");

        assertThat(copy.query("select name from pragma_table_info('customers')"))
                .containsExactly("id", "name", "town", "since");
        assertThat(copy.query("select town from customers order by id")).containsExactly("Lyon", "Gent", "Köln");
    }

    @Test
    void anAddedColumnArrivesByItselfAndADroppedOneWaitsForApproval() throws IOException {
        TestDatabase copy = openReplicatingToSqlite();

        restructure(CUSTOMERS + ", PHONE C10", "555-0101");
        dba.clicks("Process Queues").sees("Applied ", "Caught up");
        assertThat(copy.query("select phone from customers")).containsExactly("555-0101", "555-0101", "555-0101");

        restructure(CUSTOMERS);
        dba.clicks("Process Queues", "Fix…").sees("PHONE");
        assertThat(copy.query("select count(phone) from customers")).containsExactly("3");
        dba.clicks("Make the same change", "Change the target")
                .sees("3 rows cannot be brought back")
                .clicks("Change the table")
                .sees("Nothing needs fixing.");
        assertThat(copy.query("select name from pragma_table_info('customers')"))
                .containsExactly("id", "name", "city", "since");
    }

    private void publishOrders() {
        dba.engine().setup().apply(List.of(new Edit.CreateArticle(Article.of("sales", "orders", List.of("ID")))));
        dba.engine().replication().process();
    }

    private void restructure(String columns, String... moreValues) throws IOException {
        TestTables rebuilt = TestTables.create(folder.resolve("customers.dbf"), columns);
        customers
                .rows()
                .forEach(row ->
                        rebuilt.append(Stream.concat(Stream.of(row.split("\\|")).limit(4), Stream.of(moreValues))
                                .toArray()));
        Files.move(rebuilt.file(), customers.file(), StandardCopyOption.REPLACE_EXISTING);
    }
}
