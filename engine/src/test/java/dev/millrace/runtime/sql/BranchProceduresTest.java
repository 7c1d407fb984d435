package dev.millrace.runtime.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Millrace;
import dev.millrace.catalog.Catalog;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Filter values, directions, duplicates and the dictionary's own properties. */
class BranchProceduresTest {
    private static final String HUB = """
            CALL sp_CreatePublication('branches');
            CALL sp_CreateArticle('branches', 'sales', 'sales', '', 'ID', 'CITY = :city');
            CALL sp_CreateSubscription('north', 'branches', '../north');
            """;

    @TempDir
    Path folder;

    private Engine engine;

    @BeforeEach
    void openHub() throws IOException {
        TestTables sales =
                TestTables.create(Files.createDirectory(folder.resolve("hub")).resolve("sales.dbf"), "ID N5, CITY C20");
        sales.append(1, "Lyon");
        sales.append(2, "a=b;c'd");
        engine = Millrace.load().create(folder.resolve("hub/hub.add"), folder.resolve("hub"));
        run(HUB);
    }

    @AfterEach
    void closeHub() {
        engine.close();
    }

    @Test
    void aSubscriptionGetsNoRowUntilItHasItsValueAndFollowsAChangeOfIt() {
        assertThat(engine.replication().process().subscriptions().getFirst().problem())
                .asString()
                .contains("no value for :city");
        assertThat(folder.resolve("north/sales.dbf")).doesNotExist();

        run("CALL sp_SetFilterValue('north', 'CITY', 'Lyon'); CALL sp_ProcessReplicationQueues()");
        assertThat(rowsOf("north")).containsExactly("1|Lyon");

        run("CALL sp_SetFilterValue('north', ':city', 'a=b;c''d'); CALL sp_ProcessReplicationQueues()");
        assertThat(rowsOf("north")).containsExactly("2|a=b;c'd");
    }

    @Test
    void noEditLeavesARunningSubscriptionWithoutAValueOrWithAnInwardArticleThatItCannotServe() {
        run("CALL sp_SetFilterValue('north', 'city', 'Lyon')");

        assertThat(failure("CALL sp_SetFilterValue('north', 'city')")).contains("north has no value");
        assertThat(failure("CALL sp_ModifyArticleProperty('branches', 'sales', 'FILTER', 'ID = :id')"))
                .contains("north has no value");
        assertThat(failure("CALL sp_ModifyArticleProperty('branches', 'sales', 'FILTER', 'ID = :city')"))
                .contains("must be a number");
        assertThat(failure("CALL sp_ModifyArticleProperty('branches', 'sales', 'DIRECTION', 'inward')"))
                .contains("one-way");
    }

    @Test
    void aDuplicateHasItsOwnTargetAndValueOrIsRefused() {
        run("CALL sp_SetFilterValue('north', 'city', 'Lyon')");

        assertThat(failure("CALL sp_DuplicateSubscription('north', 'south', '../south')"))
                .contains("south has no value");
        assertThat(failure("CALL sp_DuplicateSubscription('north', 'south', '../north', 'Gent')"))
                .contains("that target already");
        assertThat(failure("CALL sp_DuplicateSubscription('north', 'south', '../south', 'city=Gent;zone=1')"))
                .contains("names :zone");
        run(engine.statements()
                .show(List.of(
                        new Edit.DuplicateSubscription("north", "south", "../south", Map.of("city", "a=b;c'd")))));
        engine.replication().process();

        assertThat(rowsOf("north")).containsExactly("1|Lyon");
        assertThat(rowsOf("south")).containsExactly("2|a=b;c'd");
    }

    @Test
    void aDuplicateGetsThePasswordOnlyOnTheSameServer() {
        // Disabled, so that nothing connects.
        run("""
                CALL sp_ModifyPublicationProperty('branches', 'ENABLED', FALSE);
                CALL sp_CreateSubscription('one', 'branches', 'postgresql://app@first.invalid/one', '', 'secret');
                CALL sp_DuplicateSubscription('one', 'two', 'postgresql://app@first.invalid/two', 'Gent');
                CALL sp_DuplicateSubscription('one', 'three', 'postgresql://app@second.invalid/one', 'Gent');
                CALL sp_DropSubscription('one');
                """);

        assertThat(Catalog.readPasswords(new LocalDisk(), engine.dictionary()))
                .containsEntry("two", "secret")
                .containsEntry("three", "");
    }

    @Test
    void anExportRecreatesEveryNewSetting() {
        run("""
                CALL sp_SetFilterValue('north', 'city', 'a=b;c''d');
                CALL sp_ModifySubscriptionProperty('north', 'TWO_WAY', TRUE);
                CALL sp_ModifySubscriptionProperty('north', 'COMPARE_AT', '3:30');
                CALL sp_ModifyArticleProperty('branches', 'sales', 'DIRECTION', 'Inward');
                CALL sp_CreatePublication('past');
                CALL sp_ModifyPublicationProperty('past', 'KEEP_HISTORY', TRUE);
                CALL sp_CreateSubscription('feed', 'past', '../feed');
                CALL sp_ModifySubscriptionProperty('feed', 'KEEP_EXTRA', TRUE);
                CALL sp_ModifySubscriptionProperty('feed', 'COMPARE_AT', '');
                CALL sp_ModifyDatabase('HISTORY_AGE', '36h');
                CALL sp_ModifyDatabase('history_size', '1.5 GB');
                CALL sp_ModifyDatabase('READABLE_FIELDS', FALSE);
                """);
        Definitions before = engine.setup().definitions();
        String script = engine.statements().export();
        engine.close();

        engine = Millrace.load().create(folder.resolve("hub/again.add"), folder.resolve("hub"));
        run(script);
        run(script);

        assertThat(before.history()).isEqualTo(new HistoryLimit(Duration.ofHours(36), 1536L << 20));
        assertThat(engine.setup().definitions()).isEqualTo(before);
    }

    private void run(String script) {
        assertThat(engine.statements().execute(script).getLast().problem()).isNull();
    }

    private String failure(String script) {
        return String.valueOf(engine.statements().execute(script).getLast().problem());
    }

    private List<String> rowsOf(String branch) {
        return TestTables.open(folder.resolve(branch + "/sales.dbf")).rows();
    }
}
