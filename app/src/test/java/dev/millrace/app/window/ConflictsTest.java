package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ConflictRule;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;

class ConflictsTest extends AtTheWindow {
    @Test
    void aStopLeadsToBothRowsAndTheChoiceCanBeOverturned() {
        TestDatabase copy = openReplicatingToSqlite();
        dba.clicks("tree:customers", "#conflictRule", "Stop and ask", "Save")
                .waitsUntil("the rule", () -> rule().compares());
        copy.execute("update customers set city = 'Paris' where id = 1");
        customers.update(1, "CITY", "Porto");

        dba.clicks("#closeProperties", "Process Queues", "Fix…")
                .sees("Both changed it", "≠ CITY", "Lyon", "Porto", "Paris");
        dba.clicks("Keep the target’s row").sees("In the target (kept)", "Caught up");
        assertThat(city(copy)).isEqualTo("Paris");

        copy.execute("update customers set city = 'Turin' where id = 1");
        dba.clicks("Keep the source’s row", "Overturn").sees("has been changed again");
        assertThat(city(copy)).isEqualTo("Turin");

        dba.clicks("Overturn anyway").sees("It overturns no. 1.", "Replaced", "Turin");
        assertThat(city(copy)).isEqualTo("Porto");
    }

    @Test
    void theNewestRuleTakesItsColumnAndComesBackWithIt() {
        openReplicatingTo(branch.toString());

        dba.clicks("tree:customers", "#conflictRule", "The newest wins", "#newestColumn", "SINCE", "Save");
        dba.waitsUntil("the rule", () -> rule().equals(ConflictRule.newest("SINCE")));

        dba.clicks("tree:sales", "tree:customers")
                .sees("The newest wins")
                .clicks("newest:SINCE")
                .presses(KeyCode.ESCAPE);
        assertThat(dba.onFx(
                        () -> dba.stage().getScene().lookup("#properties #save").isDisabled()))
                .isTrue();
    }

    @Test
    void theWizardSetsUpATwoWayCopyWhoseRuleDecidesAndCanBeOverturned() {
        toTheTargetPage();
        dba.clicks("#twoWay", "#conflictRule", "The newest wins", "Next")
                .sees("No column tells which row is the newest");
        dba.clicks("#newestColumn", "SINCE", "Next").sees("will arrive exactly");
        dba.clicks("Show command").sees("--two-way --conflicts newest:SINCE").clicks("Close");
        dba.clicks("Start").sees("Verified ", "Two-way").clicks("#timed").sees("on request");
        TestTables theirs = TestTables.open(branch.resolve("customers.dbf"));
        customers.update(1, "CITY", "Porto");
        theirs.update(1, "SINCE", "2026-05-05");

        dba.clicks("Process Queues").chooses("Conflicts…", "branch").sees("In the target (kept)");
        assertThat(customers.rows()).contains("1|Harbour Café|Lyon|2026-05-05");

        dba.clicks("Keep the source’s row", "Overturn")
                .sees("It overturns no. 1.")
                .clicks("Process Queues");
        dba.waitsUntil(
                "both sides",
                () -> theirs.rows().contains("1|Harbour Café|Porto|2020-01-31")
                        && theirs.rows().equals(customers.rows()));
    }

    @Test
    void countersThatWouldCollideAreFoundBeforeTheStartAndAskedAboutAfterIt() {
        TestTables.create(shop.resolve("orders.dbf"), "ID +, WHO C8").append(1, "first");
        toTheTargetPage();

        dba.clicks("#twoWay", "Next").sees("the same numbers", "One would stop the copy", "Waits for approval");
        dba.clicks("Start", "Fix…", "Approve…", "Approve").sees("Nothing needs fixing.", "Caught up");
    }

    private void toTheTargetPage() {
        dba.clicks("#welcomeNew")
                .willPick(shop)
                .clicks("#browseSource", "Next")
                .sees("Harbour Café")
                .clicks("Next");
        dba.fills("#address", branch.toString());
    }

    private ConflictRule rule() {
        return dba.engine().setup().definitions().articles().getFirst().conflicts();
    }

    private static String city(TestDatabase copy) {
        return copy.query("select city from customers where id = 1").getFirst();
    }
}
