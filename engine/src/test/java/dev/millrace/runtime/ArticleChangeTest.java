package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.DirtRule;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Edited articles and restructured tables, on a database and on a folder at once. */
class ArticleChangeTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestTables sales;
    private TestDatabase database;
    private Path copy;

    @BeforeEach
    void loadThreeRows() {
        rig = new Rig(home);
        sales = rig.published("sales", "ID N5, BRANCH N2, ITEM C6");
        sales.appendAll(List.of(List.of(1, 5, "bolt"), List.of(2, 6, "nut"), List.of(3, 5, "pin")));
        database = rig.subscribeSqlite("report");
        copy = rig.subscribeFolder("copy");
        rig.settle();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void rowsThatCrossTheFiltersEdgeComeAndGo() {
        set("FILTER", "branch = 5");
        assertBothHold("1|5|bolt", "3|5|pin");
        sales.update(1, "BRANCH", 6);
        sales.update(2, "BRANCH", 5);
        sales.delete(3);

        assertBothHold("2|5|nut");
    }

    @Test
    void aChangedFilterWritesOnlyTheDifferenceEvenWithChangesWaiting() {
        set("FILTER", "branch = 5");
        rig.settle();
        long before = rig.status("report").applied();
        sales.update(2, "ITEM", "clip");

        set("FILTER", "id >= 2");

        assertBothHold("2|6|clip", "3|5|pin");
        assertThat(rig.status("report").applied() - before).isEqualTo(2);
    }

    @Test
    void aNewArticleIsLoadedWithoutTouchingTheOthers() {
        long before = rig.status("report").applied();

        rig.published("stock", "SKU C4").append("A1");
        rig.settle();

        assertThat(database.query("select sku from stock")).containsExactly("A1");
        assertThat(rig.status("report").applied() - before).isEqualTo(1);
    }

    @Test
    void anotherTargetNameIsHonoured() {
        set("TARGET", "turnover");
        rig.settle();

        assertThat(database.query("select count(*) from turnover")).containsExactly("3");
        assertThat(TestTables.open(copy.resolve("turnover.dbf")).rows()).hasSize(3);
    }

    @Test
    void aColumnLeavesAndReturnsWithItsArticle() {
        set("EXCLUDE_COLUMNS", "BRANCH");
        assertBothHold("1|bolt", "2|nut", "3|pin");

        set("EXCLUDE_COLUMNS", "");
        rig.settle();

        assertThat(database.query("select id, branch from sales order by id")).containsExactly("1|5", "2|6", "3|5");
    }

    @Test
    void anArticleThatWasDisabledCatchesUpButDeletesNothingUnasked() {
        set("ENABLED", "False");
        rig.settle();
        sales.update(1, "ITEM", "screw");
        set("ENABLED", "True");
        assertBothHold("1|5|screw", "2|6|nut", "3|5|pin");

        set("ENABLED", "False");
        rig.settle();
        sales.delete(2);
        set("ENABLED", "True");

        assertThat(rig.process("report").problem().code()).isEqualTo(Code.TARGET_DIFFERS);
    }

    @Test
    void addedAndWidenedColumnsApplyByThemselvesExistingRowsIncluded() throws IOException {
        restructure(
                "ID N5, BRANCH N2, ITEM C12, UNIT C3",
                List.of(List.of(1, 5, "bolt", "kg"), List.of(2, 6, "a longer nut", "box"), List.of(3, 5, "pin", "")));

        assertBothHold("1|5|bolt|kg", "2|6|a longer nut|box", "3|5|pin|");
        assertThat(rig.repairs().compare("report").differenceCount()).isZero();
    }

    @Test
    void aDroppedColumnWaitsForApproval() throws IOException {
        restructure("ID N5, ITEM C6", List.of(List.of(1, "bolt"), List.of(2, "nut"), List.of(3, "clip")));

        SubscriptionStatus held = rig.process("report");
        assertThat(held.state()).isEqualTo(State.STOPPED);
        assertThat(held.problem().message()).contains("BRANCH is dropped");
        assertThat(database.query("select count(branch) from sales")).containsExactly("3");

        rig.restart();
        assertThat(rig.engine().replication().approve("")).hasSize(2);
        assertBothHold("1|bolt", "2|nut", "3|clip");
    }

    @Test
    void editingTheArticleDoesNotApproveADroppedColumn() throws IOException {
        restructure("ID N5, ITEM C6", List.of(List.of(1, "bolt"), List.of(2, "nut"), List.of(3, "clip")));
        set("FILTER", "id > 1");

        assertThat(rig.process("report").problem().code()).isEqualTo(Code.SCHEMA_CHANGED);
        assertThat(database.query("select count(branch) from sales")).containsExactly("3");

        rig.engine().replication().approve("");
        assertBothHold("2|nut", "3|clip");
    }

    @Test
    void aZapIsAQuestionAndNeverOldRowsUnderAGreenStatus() {
        sales.appendAll(
                IntStream.range(10, 500).mapToObj(id -> List.of(id, 1, "bulk")).toList());
        rig.settle();
        sales.zap();
        sales.append(7, 1, "only");

        assertThat(rig.process("copy").problem().code()).isEqualTo(Code.MASS_DELETE);

        rig.restart();
        assertThat(rig.engine().replication().approve("copy")).hasSize(1);
        assertBothHold("7|1|only");
    }

    @Test
    void aDirtyCellStopsADatabaseUntilARuleIsChosenAndAFolderCopiesIt() {
        sales.poke(2, "BRANCH", "**");

        assertThat(rig.process("report").problem().code()).isEqualTo(Code.DIRTY_VALUE);
        assertThat(rig.status("copy").state()).isEqualTo(State.CAUGHT_UP);

        Subscription old =
                rig.engine().setup().definitions().subscription("report").orElseThrow();
        rig.engine()
                .setup()
                .apply(new Edit.AlterSubscription(
                        "report",
                        new Subscription(
                                "report",
                                old.publication(),
                                old.target(),
                                "",
                                "",
                                true,
                                0,
                                Map.of(Dirt.BAD_NUMBER, DirtRule.TEXT),
                                old.compareEvery(),
                                old.extensions(),
                                old.twoWay(),
                                old.conflictMode(),
                                false,
                                Map.of(),
                                null)));
        rig.settle();
        assertThat(database.query("select branch from sales order by id")).containsExactly("5", "**", "5");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {"FILTER, UNIT = ''kg'', 1", "EXCLUDE_COLUMNS, UNIT, 2"})
    void anArticleMayNameAColumnThatWaitingChangesLack(String property, String value, int rows) throws IOException {
        restructure(
                "ID N5, BRANCH N2, ITEM C6, UNIT C3",
                List.of(List.of(1, 5, "screw", "kg"), List.of(2, 6, "nut", "pc"), List.of(3, 5, "pin", "pc")));
        sales = TestTables.open(sales.file());
        sales.delete(3);

        set(property, value);
        rig.settle();

        assertThat(database.query("select item from sales order by id"))
                .hasSize(rows)
                .startsWith("screw");
        assertThat(TestTables.open(copy.resolve("sales.dbf")).rows()).hasSize(rows);
    }

    @Test
    void aTableMayGoByRecordNumberAndThenByItsKeyAgain() {
        set("IDENTITY", "_recno");
        rig.settle();
        assertThat(database.query("select _recno, item from sales order by 1"))
                .containsExactly("1|bolt", "2|nut", "3|pin");
        sales.update(2, "ITEM", "clip");

        set("IDENTITY", "ID");

        assertBothHold("1|5|bolt", "2|6|clip", "3|5|pin");
    }

    private void restructure(String spec, List<List<Object>> rows) throws IOException {
        Files.delete(sales.file());
        TestTables.create(sales.file(), spec).appendAll(rows);
    }

    private void set(String property, String value) {
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'sales', '%s', '%s')".formatted(property, value));
    }

    private void assertBothHold(String... rows) {
        rig.settle();
        assertThat(database.query("select * from sales order by id")).containsExactly(rows);
        assertThat(TestTables.open(copy.resolve("sales.dbf")).rows()).containsExactlyInAnyOrder(rows);
    }
}
