package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.HistoryLimit;
import dev.millrace.testing.TestTables;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class TimelineTest extends AtTheWindow {
    @Test
    void aReplaceAllIsNoticedRestoredElsewhereAndUndoneWhileOrdersGoOn() {
        TestTables stock = TestTables.create(shop.resolve("stock.dbf"), "ID N5, NAME C12, PRICE N8");
        stock.appendAll(IntStream.rangeClosed(1, 1200)
                .mapToObj(id -> List.of(id, "item " + id, id))
                .toList());
        List<String> priced = stock.rows();
        openReplicatingTo(branch.toString());
        dba.engine().setup().apply(new Edit.CreateArticle(Article.of("sales", "stock", List.of("ID"))));
        dba.engine().replication().process();
        dba.clicks("Timeline").sees("No change has been captured yet").pictured("timeline-empty");
        IntStream.rangeClosed(1, 1200).forEach(record -> stock.update(record, "PRICE", 0));
        stock.append(1201, "new", 9);
        customers.append(4, "Mill Inn", "Linz", "2024-02-01");
        dba.engine().replication().process();
        stock.update(1, "NAME", "renamed");
        stock.update(2, "PRICE", 77);

        dba.sees("1,200 of the 1,200 rows of stock were changed", "1,200 updates in stock (PRICE)", "PRICE 1 → 0")
                .pictured("timeline")
                .clicks("Restore elsewhere…")
                .fills("#address", folder.resolve("before").toString())
                .pictured("restore")
                .clicks("Restore")
                .sees("Wrote 1,203 rows of customers, stock")
                .pictured("restored")
                .clicks("Close");
        assertThat(TestTables.open(folder.resolve("before/stock.dbf")).rows())
                .containsExactlyInAnyOrderElementsOf(priced);

        dba.clicks("Undo…")
                .sees("1,199 updates in stock", "1 cell or row has changed again since")
                .pictured("undo")
                .clicks("Undo in 1,199 rows")
                .sees("Undone in 1,199 rows. 1 later edit was left alone.")
                .noLongerSees("rows of stock were changed at");
        dba.engine().replication().process();

        assertThat(stock.rows())
                .startsWith("1|renamed|1", "2|item 2|77", "3|item 3|3")
                .endsWith("1200|item 1200|1200", "1201|new|9");
        assertThat(TestTables.open(branch.resolve("stock.dbf")).rows()).isEqualTo(stock.rows());
    }

    @Test
    void oneChangeIsUndoneFromTheQueueAndFromItsRowsHistory() {
        openReplicatingToSqlite();
        List<String> before = customers.rows();
        customers.update(2, "CITY", "Brugge");
        customers.delete(3);
        dba.engine().replication().process();

        dba.clicks("Queue", "records:DELETE", "Undo…")
                .sees("1 insert in customers")
                .clicks("Undo its whole transaction")
                .sees("1 insert, 1 update in customers")
                .clicks("Undo its whole transaction", "Undo in 1 row")
                .sees("Undone in 1 row.");
        dba.chooses("Browse rows", "customers")
                .clicks("lines:Brugge", "History")
                .sees("CITY Gent → Brugge")
                .pictured("row-history");
        dba.clicks("history:Undo…", "Undo in 1 row").sees("Undone in 1 row.");

        assertThat(customers.rows()).containsExactlyInAnyOrderElementsOf(before);
    }

    @Test
    void barsAreSelectedByKeyboardOrTypedAndTheLimitIsSet() {
        openReplicatingToSqlite();
        customers.update(2, "CITY", "Brugge");
        dba.engine().replication().process();

        dba.clicks("Timeline", "#timeline")
                .sees("Nothing is selected.")
                .waitsUntil("a bar is selected", () -> {
                    dba.presses(KeyCode.LEFT);
                    return dba.onFx(() ->
                            dba.inSight().anyMatch(node -> "undo".equals(node.getId()) && !node.isDisabled()));
                })
                .sees("1 update in customers (CITY)")
                .clicks("Updates")
                .sees("Nothing of these kinds changed")
                .fills("#spanAfter", "03/04/2026 8:00")
                .presses(KeyCode.ENTER)
                .sees("does not say which number is the day");
        dba.clicks("#limit")
                .fills("#historyAge", "3 days")
                .sees("is deleted at once")
                .pictured("history-limit")
                .clicks("Save")
                .sees("Keep 3 days…");

        assertThat(dba.engine().flashback().limit()).isEqualTo(new HistoryLimit(Duration.ofDays(3), 10L << 30));
    }
}
