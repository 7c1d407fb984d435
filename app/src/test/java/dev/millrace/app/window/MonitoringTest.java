package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Decision;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import javafx.scene.control.Label;
import javafx.scene.control.TableCell;
import javafx.scene.control.TableRow;
import javafx.scene.control.TableView;
import org.junit.jupiter.api.Test;

class MonitoringTest extends AtTheWindow {
    @Test
    void aReopenedWindowClaimsNothingAndASkipStaysInSightAndInTheEventLog() {
        TestDatabase copy = openReplicatingToSqlite();
        dba.sees("Unknown", "Last contact").pictured("overview-unknown");
        assertThat(dba.onFx(() -> ((Label) dba.stage().getScene().lookup("#behind")).getText()))
                .isEqualTo("Unknown");

        copy.execute("INSERT INTO customers (id) VALUES (4)");
        customers.append(4, "Mill Inn", "Bath", "2022-02-02");
        dba.clicks("Process Queues").sees("Stopped", "copy is stopped");
        skip(dba.engine());

        dba.sees("Differs", "1 change was skipped").noLongerSees("Caught up").pictured("overview-differs");
        dba.clicks("#eventLog")
                .sees("copy is stopped", "Decision", System.getProperty("user.name"))
                .pictured("events");
        dba.fills("Find a user, table, key or word", "stopped.").noLongerSees("Decision");
    }

    @Test
    void homeListsTheWorstFirstAndStartsNothingUntilOneIsOpened() {
        TestDatabase spoilt = TestDatabase.sqlite(folder.resolve("z-spoilt.db"));
        Path leftOn = mirror(branch.toString(), engine -> engine.replication().start(Duration.ofMillis(200)));
        mirror(spoilt.address(), engine -> {
            spoilt.execute("INSERT INTO customers (id) VALUES (4)");
            customers.append(4, "Mill Inn", "Bath", "2022-02-02");
            engine.replication().process();
        });

        dba.sees("1 stopped, 1 unknown", "Not running.")
                .clicks("replications:Stopped")
                .pictured("home");

        assertThat(firstOf("#replications", 2)).isEqualTo(spoilt.address());
        assertThat(Millrace.load().status(leftOn).owned()).isFalse();
        assertThat(branchRows()).hasSize(3);
        dba.clicks("replications:Unknown", "Open replication").sees("Engine in this window, timed");
        dba.waitsUntil("the timer has delivered", () -> branchRows().size() == 4);
        dba.clicks("Home").sees("1 stopped, 1 caught up").pictured("home-tab");
    }

    @Test
    void theGridPutsATableThatDiffersFirstAndActsOnItAlone() {
        TestTables.create(shop.resolve("orders.dbf"), "ID N6").append(1);
        TestDatabase copy = TestDatabase.sqlite(folder.resolve("copy.db"));
        dba.opens(mirror(copy.address(), engine -> {
            copy.execute("INSERT INTO orders (id) VALUES (2)");
            engine.repairs()
                    .compare(engine.setup()
                            .definitions()
                            .subscriptions()
                            .getFirst()
                            .name());
        }));

        dba.clicks("Process Queues", "#showTables")
                .sees("0 missing, 1 extra, 0 different", "Equal at the last compare");

        assertThat(firstOf("#tableGrid", 0)).isEqualTo("orders");
        dba.clicks("tableGrid:orders").pictured("tables");
        dba.clicks("tableActions:Set aside…", "Set aside").sees("Table held").pictured("tables-aside");
        customers.append(4, "Mill Inn", "Bath", "2022-02-02");
        dba.clicks("Process Queues")
                .waitsUntil(
                        "the other table flows",
                        () -> copy.query("SELECT id FROM customers").size() == 4);
        copy.execute("DELETE FROM orders WHERE id = 2");
        dba.clicks("tableActions:Bring it back").noLongerSees("Table held");
    }

    @Test
    void aTestAlertTriesWhatIsTypedAndSaysWhatIsWrong() {
        openReplicatingToSqlite();
        dba.clicks("#bell").sees("No alert is active.").pictured("alerts");

        dba.clicks("E-mail").fills("#mailTo", "dba@example.com").clicks("Send a test alert");
        dba.sees("E-mail needs a mail server.").pictured("alerts-mail");

        dba.clicks("Revert", "Webhook and program").fills("#command", "cat").clicks("Send a test alert");
        dba.sees("Accepted: Program").pictured("alerts-program").clicks("Revert");
    }

    private Path mirror(String target, Consumer<Engine> then) {
        Mirror mirror = Millrace.load()
                .mirror(MirrorPlan.builder(shop.toString(), target).build());
        try (Engine engine = mirror.engine()) {
            engine.replication().process();
            then.accept(engine);
            return engine.dictionary();
        }
    }

    @SuppressWarnings("unchecked")
    private String firstOf(String grid, int column) {
        return dba.onFx(() -> {
            TableView<Object> table = (TableView<Object>) dba.stage().getScene().lookup(grid);
            return table.lookupAll(".table-row-cell").stream()
                    .filter(row -> ((TableRow<?>) row).getIndex() == 0)
                    .flatMap(row -> row.lookupAll(".table-cell").stream())
                    .map(cell -> (TableCell<?, ?>) cell)
                    .filter(cell ->
                            cell.getTableColumn().equals(table.getColumns().get(column)))
                    .map(cell -> cell.getGraphic() instanceof Label label ? label.getText() : cell.getText())
                    .findFirst()
                    .orElseThrow();
        });
    }

    private static void skip(Engine engine) {
        long lsn = engine.repairs().stoppedChange("copy").orElseThrow().change().lsn();
        engine.repairs().resolve("copy", Decision.of(lsn, Decision.Kind.SKIP));
    }
}
