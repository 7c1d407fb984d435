package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ConflictRule;
import dev.millrace.testing.TestDatabase;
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

    private ConflictRule rule() {
        return dba.engine().setup().definitions().articles().getFirst().conflicts();
    }

    private static String city(TestDatabase copy) {
        return copy.query("select city from customers where id = 1").getFirst();
    }
}
