package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Article;
import dev.millrace.api.ColumnRule;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRecord.Kind;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Subscription;
import dev.millrace.change.Code;
import dev.millrace.testing.Rig;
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

/** Prices go outward, sales inward and customers both ways, between folders. */
class DirectionsTest {
    private static final String SALES = "NO N6, STORE C1, AMOUNT N6";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables prices;
    private TestTables sales;
    private TestTables customers;

    @BeforeEach
    void publish() {
        rig = new Rig(home);
        prices = rig.published("prices", "ID N5, PRICE N6");
        sales = rig.published("sales", SALES);
        customers = rig.published("customers", "ID N5, STORE C1, NAME C10");
        prices.append(1, 10);
        prices.append(2, 20);
        sales.append(900, "N", 9);
        customers.append(1, "N", "Ann");
        customers.append(2, "S", "Bob");
        set("prices", "DIRECTION", "outward");
        set("sales", "DIRECTION", "inward");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void eachTableTravelsItsOwnWayWithinTheShareThatItsBranchNames() {
        filterByStore();
        subscribe("north", "N");
        subscribe("south", "S");
        rig.settle();
        assertThat(at("north", "sales").rows()).isEmpty();

        at("north", "sales").append(1, "N", 5);
        at("south", "sales").append(2, "S", 6);
        at("north", "prices").update(2, "PRICE", 21);
        at("south", "customers").update(1, "NAME", "Rob");
        prices.update(1, "PRICE", 11);
        sales.append(901, "N", 9);
        customers.update(1, "NAME", "Anne");
        rig.settle();
        rig.restart();
        rig.settle();

        assertThat(sales.rows()).containsExactlyInAnyOrder("900|N|9", "901|N|9", "1|N|5", "2|S|6");
        assertThat(at("north", "sales").rows()).containsExactly("1|N|5");
        assertThat(at("south", "sales").rows()).containsExactly("2|S|6");
        assertThat(prices.rows()).containsExactly("1|11", "2|20");
        assertThat(at("north", "prices").rows()).containsExactly("1|11", "2|21");
        assertThat(at("north", "customers").rows()).containsExactly("1|N|Anne");
        assertThat(customers.rows()).containsExactly("1|N|Anne", "2|S|Rob");
        assertThat(rig.repairs().compare("south").differenceCount()).isZero();
        assertThat(rig.repairs().compare("north").differenceCount()).isOne();
        assertThat(conflicts("north")).isEmpty();
    }

    @Test
    void theRowsThatABranchHadBeforeGoToTheHubEvenIfTheyAreEditedMeanwhile() throws IOException {
        TestTables own = ownSales("north");
        IntStream.rangeClosed(1, 800).forEach(no -> own.append(no, "N", no));
        subscribe("north", "N");

        rig.settle();
        own.update(800, "AMOUNT", 1);
        own.delete(1);
        rig.settle();

        assertThat(own.rows()).hasSize(799);
        assertThat(sales.rows()).hasSize(800).containsAll(own.rows()).contains("900|N|9");
        assertThat(conflicts("north")).isEmpty();
    }

    @Test
    void nothingThatHappensToTheHubsSalesReachesABranchAndARepairSendsThemAgain() {
        filterByStore();
        subscribe("north", "N");
        rig.settle();
        TestTables own = at("north", "sales");
        IntStream.rangeClosed(1, 3).forEach(no -> own.append(no, "N", no));
        own.append(4, "S", 4);
        rig.settle();
        List<String> entered = own.rows();

        sales.delete(2);
        sales.update(3, "AMOUNT", 77);
        rig.settle();
        assertThat(own.rows()).isEqualTo(entered);
        CompareReport found = rig.repairs().compare("north");
        assertThat(found.differenceCount()).isEqualTo(2);

        rig.repairs().repair("north");
        rig.repairs().reload("north");
        rig.settle();

        assertThat(own.rows()).isEqualTo(entered);
        assertThat(sales.rows()).hasSize(5).containsAll(entered);
        assertThat(conflicts("north")).singleElement().satisfies(conflict -> {
            assertThat(conflict.kind()).isEqualTo(Kind.REPAIRED);
            assertThat(conflict.cells().get(2).source()).isEqualTo("77");
        });
    }

    @Test
    void aNarrowedFilterDeletesNoSaleAtTheBranch() {
        subscribe("north", "N");
        rig.settle();
        at("north", "sales").append(1, "S", 5);
        rig.settle();

        filterByStore();
        rig.settle();

        assertThat(at("north", "sales").rows()).containsExactly("1|S|5");
        assertThat(at("north", "customers").rows()).containsExactly("1|N|Ann");
        assertThat(rig.repairs().compare("north").differenceCount()).isZero();
    }

    @Test
    void noRuleLetsOneBranchsSaleReplaceAnothersOfTheSameNumber() {
        set("sales", "CONFLICTS", "target_wins");
        subscribe("north", "N");
        subscribe("south", "S");
        rig.settle();
        at("north", "sales").append(1, "N", 5);
        rig.settle();
        rig.repairs().compare("south");
        assertThat(rig.status("south").verifiedAt()).isNotNull();
        TestTables late = at("south", "sales");
        late.append(1, "S", 6);

        assertThat(rig.process("south").problem().code()).isEqualTo(Code.CONFLICT);
        rig.engine().conflicts().keep("south", conflicts("south").getFirst().id(), Side.SOURCE, false);
        assertThat(sales.rows()).containsExactly("900|N|9", "1|N|5");
        assertThat(late.rows()).containsExactly("1|S|6");
        assertThat(rig.process("south").verifiedAt()).isNull();
        assertThat(rig.repairs().compare("south").differenceCount()).isOne();
    }

    @Test
    void aFirstLoadStopsAtASaleWhoseNumberAnotherBranchHasAndNoRepairOverwritesIt() throws IOException {
        filterByStore();
        TestTables own = ownSales("south");
        own.append(900, "S", 1);
        own.append(901, "S", 2);
        subscribe("south", "S");

        assertThat(rig.process("south").problem().code()).isEqualTo(Code.TARGET_DIFFERS);
        assertThatThrownBy(() -> rig.repairs().repair("south")).hasMessageContaining("outside the branch's filter");
        assertThat(sales.rows()).containsExactly("900|N|9", "901|S|2");

        own.update(1, "NO", 902);
        rig.engine().replication().resume("south");
        rig.settle();
        assertThat(sales.rows()).containsExactly("900|N|9", "901|S|2", "902|S|1");
    }

    @Test
    void aPriceThatABranchChangedGivesWayToTheHubsAndIsKeptOnRecord() {
        subscribe("north", "N");
        rig.settle();
        TestTables copy = at("north", "prices");
        copy.update(1, "PRICE", 1);
        copy.append(3, 30);
        prices.update(1, "PRICE", 11);
        rig.settle();
        assertThat(copy.rows()).containsExactly("1|11", "2|20", "3|30");

        rig.repairs().repair("north");
        assertThat(copy.rows()).isEqualTo(prices.rows());
        assertThat(conflicts("north"))
                .extracting(conflict -> conflict.cells().get(1).target())
                .containsExactly("30", "1");

        rig.engine().conflicts().keep("north", conflicts("north").getFirst().id(), Side.TARGET, false);
        assertThat(copy.rows()).contains("3|30");
        assertThat(prices.rows()).hasSize(2);
    }

    @Test
    void anOutwardTableMayGoByRecordNumberAndHaveAMaskedColumn() {
        TestTables notes = rig.table("notes", "TEXT C10, SECRET C10");
        notes.append("one", "hush");
        Article article = Article.of(Rig.PUBLICATION, "notes", List.of("_recno"));
        rig.engine()
                .setup()
                .apply(new Edit.CreateArticle(article.withDirection(Direction.OUTWARD).toBuilder()
                        .columns(article.columns()
                                .withRules(List.of(new ColumnRule("SECRET", ColumnRule.Kind.CONSTANT, "x", ""))))
                        .build()));
        subscribe("north", "N");
        rig.settle();

        notes.append("two", "hush");
        notes.update(1, "TEXT", "uno");
        notes.append("three", "hush");
        rig.settle();
        notes.delete(2);
        rig.settle();

        assertThat(at("north", "notes").rows()).containsExactly("uno|x", "three|x");
        assertThat(conflicts("north")).isEmpty();
    }

    @Test
    void aDirectionCanBeChangedAndGivesUpNoUnsentEdit() {
        subscribe("north", "N");
        rig.settle();
        TestTables own = at("north", "sales");
        own.append(1, "N", 5);
        set("sales", "DIRECTION", "outward");
        assertThat(rig.process("north").problem().message()).contains("unsent edits");

        set("sales", "DIRECTION", "both");
        rig.settle();
        assertThat(own.rows()).containsExactlyInAnyOrder("1|N|5", "900|N|9");
        assertThat(sales.rows()).containsExactlyInAnyOrder("1|N|5", "900|N|9");

        set("sales", "DIRECTION", "outward");
        rig.settle();
        own.append(2, "N", 6);
        rig.settle();
        assertThat(sales.rows()).hasSize(2);

        set("sales", "DIRECTION", "inward");
        rig.settle();
        assertThat(sales.rows()).hasSize(3).contains("2|N|6");
    }

    @Test
    void aOneWaySubscriptionRefusesAnInwardArticle() {
        rig.subscribeFolder("report");

        assertThat(rig.process("report").problem().message()).contains("goes inward only");
        assertThat(home.resolve("report")).doesNotExist();
    }

    private void filterByStore() {
        set("sales", "FILTER", "STORE = :store");
        set("customers", "FILTER", "STORE = :store");
    }

    private TestTables ownSales(String branch) throws IOException {
        return TestTables.create(Files.createDirectory(home.resolve(branch)).resolve("sales.dbf"), SALES);
    }

    private void subscribe(String name, String store) {
        rig.engine()
                .setup()
                .apply(new Edit.CreateSubscription(Subscription.of(name, Rig.PUBLICATION, "../" + name).toBuilder()
                        .twoWay(true)
                        .filterValues(Map.of("store", store))
                        .build()));
    }

    private TestTables at(String branch, String table) {
        return TestTables.open(home.resolve(branch).resolve(table + ".dbf"));
    }

    private void set(String article, String property, String value) {
        rig.sql("EXECUTE PROCEDURE sp_ModifyArticleProperty('all', '%s', '%s', '%s')"
                .formatted(article, property, value));
    }

    private List<ConflictRecord> conflicts(String branch) {
        return rig.engine().conflicts().list(branch, 100);
    }
}
