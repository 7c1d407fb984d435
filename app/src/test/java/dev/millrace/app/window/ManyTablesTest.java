package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.util.List;
import java.util.stream.IntStream;
import javafx.scene.control.CheckBox;
import javafx.scene.input.KeyCode;
import javafx.stage.PopupWindow;
import javafx.stage.Window;
import org.junit.jupiter.api.Test;

/** The wizard and the tree with more tables than fit on a screen. */
class ManyTablesTest extends AtTheWindow {
    @Test
    void theWizardFiltersTicksAndCounts() {
        makeTables(120);
        String ofAll = " of 121 ticked";
        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource")
                .sees("tables with")
                .clicks("Next");

        dba.sees("121" + ofAll).clicks("Copy customers").sees("120" + ofAll);
        assertThat(allBox().isSelected()).as("All tables").isFalse();
        dba.clicks("All tables").sees("121" + ofAll).clicks("All tables").noLongerSees("121" + ofAll);
        dba.fills("#tableFilter", "T001").clicks("All 10 shown").sees("10" + ofAll);
        dba.clicks("t0010")
                .presses(KeyCode.SHIFT, KeyCode.DOWN)
                .presses(KeyCode.SPACE)
                .sees("8" + ofAll)
                .pictured("wizard-tables");
        dba.presses(KeyCode.SPACE)
                .sees("10" + ofAll)
                .clicks("Copy t0013")
                .presses(KeyCode.TAB)
                .presses(KeyCode.TAB)
                .pictured("wizard-tables-focus")
                .clicks("Next");

        dba.willPick(branch).clicks("#browseTarget", "Next").sees("of 9 tables will arrive exactly");
    }

    @Test
    void theTreeCountsWhatPassesItsFilterAndActsOnSeveralArticles() {
        makeTables(12);
        openReplicatingTo(branch.toString());

        dba.chooses("Publish all tables", "sales")
                .sees("Publish 12 more tables in sales?", "go to the subscription copy")
                .pictured("publish-all");
        dba.clicks("Cancel");
        assertThat(articles()).hasSize(1);
        dba.chooses("Publish all tables", "sales")
                .clicks("Publish 12 tables")
                .waitsUntil("the articles", () -> articles().size() == 13);

        dba.fills("Filter the tree", "t001")
                .sees("2 of 13")
                .clicks("tree:t0010")
                .presses(KeyCode.SHIFT, KeyCode.DOWN);
        dba.chooses("Disable 2 articles", "t0010").sees("Disabled").pictured("tree-filtered");
        assertThat(articles())
                .filteredOn(article -> !article.enabled())
                .extracting(Article::name)
                .containsExactly("t0010", "t0011");
    }

    @Test
    void aStopMarksTheFoldedTree() {
        TestDatabase copy = openReplicatingToSqlite();
        copy.execute("DELETE FROM customers WHERE id = 2");
        customers.update(2, "CITY", "Brugge");

        dba.clicks("Process Queues", "tree:Stopped", "tree:shop.add")
                .presses(KeyCode.LEFT)
                .noLongerSees("Publications");

        dba.clicks("tree:Stopped").pictured("tree-folded");
        assertThat(dba.onFx(() -> dba.workspace().selection().getValue().kind()))
                .isEqualTo(Item.Kind.DICTIONARY);
    }

    @Test
    void downAndEnterChooseARuleAndStartNothing() {
        customers.poke(2, "SINCE", "20210231");
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        copy.execute(
                "CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, since TEXT)",
                "INSERT INTO customers VALUES (9, 'Own', NULL)");
        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource", "Next")
                .sees("Harbour Café")
                .clicks("Next");
        dba.fills("#address", copy.address())
                .clicks("Next")
                .sees("One would stop the copy")
                .pictured("wizard-findings");

        dba.clicks("Rule for: Impossible date")
                .presses(KeyCode.DOWN)
                .presses(KeyCode.ENTER)
                .sees("None would stop the copy");

        assertThat(dba.onFx(() -> List.copyOf(dba.workspace().feedback().prompts())))
                .hasSize(1);
        assertThat(dba.onFx(() -> Window.getWindows().stream().anyMatch(PopupWindow.class::isInstance)))
                .isFalse();
        assertThat(dba.onFx(() -> dba.workspace().dictionaries().size())).isZero();
    }

    private void makeTables(int count) {
        IntStream.range(0, count)
                .forEach(n -> TestTables.create(shop.resolve("t%04d.dbf".formatted(n)), "ID N5")
                        .append(1));
    }

    private CheckBox allBox() {
        return dba.onFx(() -> (CheckBox) dba.stage().getScene().lookup("#all"));
    }

    private List<Article> articles() {
        return dba.engine().setup().definitions().articles();
    }
}
