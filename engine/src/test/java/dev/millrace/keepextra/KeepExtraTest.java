package dev.millrace.keepextra;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Decision;
import dev.millrace.api.Edit;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that is fed beside the rows of another program. */
class KeepExtraTest {
    private static final String FEED = "feed";

    @TempDir
    Path home;

    private Rig rig;
    private TestTables orders;
    private TestDatabase database;

    @BeforeEach
    void prepareBothSides() {
        rig = new Rig(home);
        orders = rig.published("orders", "ID N5, ITEM C6");
        orders.appendAll(List.of(List.of(1, "bolt"), List.of(2, "nut"), List.of(3, "pin")));
        database = rig.subscribeSqlite(FEED);
        database.execute(
                "create table orders (id integer primary key, item text)",
                "insert into orders values (3, 'pin'), (900, 'own')");
        keepExtra(true);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void noLoadCompareRepairOrReloadTouchesTheTargetsOwnRows() {
        rig.settle();
        database.execute("insert into orders values (901, 'later')");
        assertThat(rig.repairs().compare(FEED).differenceCount()).isZero();
        database.execute("delete from orders where id = 1");

        assertThat(rig.repairs().repair(FEED).differenceCount()).isEqualTo(1);
        assertThat(rig.repairs().previewReload(FEED, List.of()).rowsDeleted()).isZero();
        rig.repairs().reload(FEED);

        assertIds("1", "2", "3", "900", "901");
    }

    @Test
    void aZapRemovesTheRowsThatWereCopiedAndNoOthersAlsoAfterARestart() {
        rig.settle();
        orders.append(4, "clip");
        orders.update(2, "ID", 5);
        orders.delete(1);
        rig.settle();
        database.execute("insert into orders values (1, 'reused')");
        rig.restart();

        orders.zap();
        orders.append(7, "only");
        rig.engine().replication().process();
        rig.engine().replication().approve("");

        assertIds("1", "7", "900");
    }

    @Test
    void aCopiedRowWhoseDeleteNeverArrivedIsExtra() {
        rig.settle();
        rig.repairs().setAside(FEED, "orders");
        orders.delete(2);
        rig.process(FEED);

        assertThat(rig.repairs().compare(FEED, List.of("orders")).differences())
                .extracting(CompareReport.Difference::key)
                .containsExactly("ID=2");

        rig.repairs().repair(FEED, List.of("orders"));
        assertIds("1", "3", "900");
    }

    @Test
    void anOwnRowUnderAKeyOfTheSourceIsNotOverwrittenUnasked() {
        database.execute("insert into orders values (2, 'own')");

        assertThat(rig.process(FEED).problem().message()).contains("rows of its own under keys");
        assertThat(database.query("select item from orders where id = 2")).containsExactly("own");
        assertThat(rig.repairs()
                        .previewReload(FEED, List.of())
                        .tables()
                        .getFirst()
                        .repair()
                        .different())
                .isEqualTo(1);

        rig.repairs().repair(FEED);
        assertIds("1", "2", "3", "900");
    }

    @Test
    void anOwnRowOutlivesTheSourcesRowThatWasSkippedForIt() {
        rig.settle();
        orders.append(900, "clash");
        skip();
        orders.delete(4);
        skip();

        assertThat(database.query("select item from orders where id = 900")).containsExactly("own");
    }

    @Test
    void itCanBeSwitchedOnForASubscriptionThatStoppedAtTheOtherRows() {
        keepExtra(false);
        assertThat(rig.process(FEED).problem().code()).isEqualTo(Code.TARGET_DIFFERS);

        keepExtra(true);
        assertIds("1", "2", "3", "900");

        keepExtra(false);
        orders.append(4, "clip");
        assertThat(rig.repairs().compare(FEED).total().extra()).isEqualTo(1);
        keepExtra(true);
        rig.settle();
        orders.delete(4);
        assertIds("1", "2", "3", "900");
    }

    @Test
    void aDamagedRecordOfTheKeysStopsRatherThanPassCopiedRowsOffAsOwn() throws IOException {
        rig.settle();
        rig.restart();
        try (Stream<Path> files = Files.walk(home)) {
            Path keys = files.filter(file -> file.endsWith("copied.keys"))
                    .findFirst()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(keys);
            bytes[bytes.length - 1] ^= 1;
            Files.write(keys, bytes);
        }

        assertThat(rig.process(FEED).problem().code()).isEqualTo(Code.STATE_DAMAGED);

        rig.repairs().repair(FEED);
        assertIds("1", "2", "3", "900");
    }

    @Test
    void aTableOfAFolderKeepsItsOwnRowsThroughAZap() throws IOException {
        TestTables legacy = TestTables.create(
                Files.createDirectories(home.resolve("legacy")).resolve("orders.dbf"), "ID N5, ITEM C6");
        legacy.append(900, "own");
        rig.engine()
                .setup()
                .apply(new Edit.CreateSubscription(Subscription.of("legacy", Rig.PUBLICATION, "../legacy").toBuilder()
                        .keepExtra(true)
                        .build()));
        rig.settle();
        legacy.append(901, "later");

        orders.zap();
        rig.engine().replication().process();
        rig.engine().replication().approve("");
        rig.settle();

        assertThat(legacy.rows()).containsExactly("900|own", "901|later");
    }

    @Test
    void anOwnRowThatWonItsConflictsOutlivesAZap() {
        decideConflictsBy(ConflictRule.Kind.TARGET_WINS);
        orders.append(900, "clash");
        orders.append(4, "clip");
        rig.settle();
        orders.update(4, "ITEM", "again");
        rig.process(FEED);

        zap();

        assertIds("900");
    }

    @Test
    void anOwnRowThatWonAConflictOutlivesAReloadThatMeetsTheSourcesDelete() {
        decideConflictsBy(ConflictRule.Kind.TARGET_WINS);
        orders.append(900, "clash");
        rig.settle();
        rig.repairs().setAside(FEED, "orders");
        orders.delete(4);
        rig.process(FEED);

        rig.repairs().reload(FEED, List.of("orders"));

        assertIds("1", "2", "3", "900");
    }

    @Test
    void anOwnRowOutlivesTheSourcesDeleteDuringARefresh() {
        decideConflictsBy(ConflictRule.Kind.TARGET_WINS);
        orders.append(900, "clash");
        rig.settle();
        orders.delete(4);
        rig.engine()
                .setup()
                .apply(new Edit.AlterArticle(article().name(), article().withFilter("ID > 0")));

        assertIds("1", "2", "3", "900");
    }

    @ParameterizedTest
    @CsvSource({"SOURCE_WINS, TARGET, 1", "TARGET_WINS, SOURCE, 0"})
    void anOverturnedConflictSaysWhoseRowItIs(ConflictRule.Kind rule, Conflicts.Side kept, String left) {
        decideConflictsBy(rule);
        orders.append(900, "clash");
        rig.settle();
        assertThat(rig.status(FEED).conflicts()).isEqualTo(1);
        ConflictRecord conflict = rig.engine().conflicts().list(FEED, 1).getFirst();

        rig.engine().conflicts().keep(FEED, conflict.id(), kept, false);
        zap();

        assertThat(database.query("select count(*) from orders")).containsExactly(left);
    }

    @Test
    void onlyTheTableWithSuchARowIsHeldWhateverTheOthersAreCalled() {
        TestTables old = rig.published("orders old", "ID N5, ITEM C6");
        rig.settle();
        rig.repairs().setAside(FEED, "orders old");
        old.append(5, "theirs");
        database.execute("insert into \"orders old\" values (5, 'own')");
        rig.process(FEED);

        rig.engine().replication().answer(FEED, rig.status(FEED).holds().getFirst(), HoldAnswer.BRING_BACK);

        assertThat(rig.process(FEED).holds())
                .map(hold -> hold.table() + " " + hold.question().code())
                .containsExactly("orders old TARGET_DIFFERS");
    }

    private Article article() {
        return rig.engine().setup().definitions().articles().getFirst();
    }

    private void decideConflictsBy(ConflictRule.Kind rule) {
        rig.engine()
                .setup()
                .apply(new Edit.AlterArticle(article().name(), article().withConflicts(ConflictRule.of(rule))));
        rig.settle();
    }

    private void zap() {
        orders.zap();
        rig.engine().replication().process();
        rig.engine().replication().approve("");
        rig.settle();
    }

    private void skip() {
        assertThat(rig.process(FEED).state()).isEqualTo(State.STOPPED);
        rig.repairs()
                .resolve(
                        FEED,
                        Decision.of(
                                rig.repairs()
                                        .stoppedChange(FEED)
                                        .orElseThrow()
                                        .change()
                                        .lsn(),
                                Decision.Kind.SKIP));
    }

    private void keepExtra(boolean on) {
        Subscription now = rig.engine().setup().definitions().subscription(FEED).orElseThrow();
        rig.engine()
                .setup()
                .apply(new Edit.AlterSubscription(
                        FEED, now.toBuilder().keepExtra(on).build()));
    }

    private void assertIds(String... ids) {
        rig.settle();
        assertThat(database.query("select id from orders order by id")).containsExactly(ids);
        assertThat(rig.repairs().compare(FEED).differenceCount()).isZero();
    }
}
