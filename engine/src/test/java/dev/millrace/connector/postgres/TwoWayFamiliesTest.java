package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders, their lines and the lines' notes, under foreign keys that one site or both declare. */
class TwoWayFamiliesTest {
    private static final String FAMILY =
            "SELECT who FROM orders UNION ALL SELECT item FROM lines UNION ALL SELECT remark FROM notes ORDER BY 1";

    @TempDir
    Path home;

    private final List<TestDatabase> databases = new ArrayList<>();
    private TestDatabase hub;
    private TestDatabase branch;
    private MirrorRig rig;

    @AfterEach
    void close() {
        rig.close();
        databases.forEach(SourceServers::dropSlots);
    }

    @Test
    void linesThatComeAheadOfTheirHeaderWaitAtTheBranch() {
        startWithFolderBranch();
        TestTables lines = table("branch/lines");
        lines.append(1, 101, "bolt");
        lines.append(2, 101, "nut");

        SubscriptionStatus status = rig.process();
        assertThat(status.state()).isEqualTo(SubscriptionStatus.State.WAITING);
        assertThat(status.problem().code()).isEqualTo(Code.PARENT_MISSING);
        assertThat(status.problem().message()).contains("2 row(s) of lines");
        rig.whileClosed(() -> hub.execute("INSERT INTO orders VALUES (7, 'other')"));
        rig.process();
        assertThat(lines.rows()).hasSize(2);
        assertThat(table("branch/orders").rows()).containsExactly("7|other");

        table("branch/orders").append(101, "Ada");
        rig.assertEqual();
        assertThat(hub.query(FAMILY)).containsExactly("Ada", "bolt", "nut", "other");
        assertThat(conflicts()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"source_wins, hub", "target_wins, branch", "newest:who, hub"})
    void anOrderThatBothSitesEnterWinsOrLosesWholeAndAllIsOnRecord(String rule, String winner) {
        start(rule, "");
        enterOrderAtBothSites();

        assertBothHave(winner);
        assertThat(onRecord()).containsAll(familyOf("hub")).containsAll(familyOf("branch"));
    }

    @Test
    void aFamilyStaysAtItsOwnSiteUntilAUserChooses() {
        start("merge", "ON DELETE CASCADE");
        enterOrderAtBothSites();

        assertThat(rig.stop().code()).isEqualTo(Code.CONFLICT);
        rig.whileClosed(() -> {});
        assertThat(rig.stop().code()).isEqualTo(Code.CONFLICT);
        assertThat(hub.query(FAMILY)).containsExactlyInAnyOrderElementsOf(familyOf("hub"));
        assertThat(branch.query(FAMILY)).containsExactlyInAnyOrderElementsOf(familyOf("branch"));

        keep(Side.TARGET);
        assertBothHave("branch");
    }

    @Test
    void aLineThatIsEnteredAfterItsOrderHasLostJoinsTheWinnerOnlyIfAUserSaysSo() {
        startWithFolderBranch();
        hub.execute("INSERT INTO orders VALUES (101, 'hub')", "INSERT INTO lines VALUES (1, 101, 'hub 1')");
        table("branch/orders").append(101, "branch");
        table("branch/lines").append(2, 101, "early");
        rig.assertEqual();

        table("branch/lines").append(3, 101, "late");
        assertThat(rig.stop().message()).contains("has just lost a conflict");
        keep(Side.SOURCE);
        table("branch/lines").append(4, 101, "meant");
        rig.stop();
        keep(Side.TARGET);
        table("branch/lines").append(5, 101, "meant too");
        rig.assertEqual();

        assertThat(hub.query(FAMILY)).containsExactly("hub", "hub 1", "meant", "meant too");
        assertThat(onRecord()).contains("branch", "early", "late");
    }

    @ParameterizedTest
    @CsvSource({"hub, source_wins", "hub, target_wins", "branch, source_wins", "branch, target_wins"})
    void aDeleteThatWouldCascadeToAnUnseenRowIsAConflictWithThatRowOnRecord(String deleter, String rule) {
        start(rule, "ON DELETE CASCADE");
        hub.execute("INSERT INTO orders VALUES (1, 'order')", "INSERT INTO lines VALUES (1, 1, 'seen')");
        rig.settle();
        boolean atHub = deleter.equals("hub");
        (atHub ? hub : branch).execute("DELETE FROM orders");
        (atHub ? branch : hub).execute("INSERT INTO notes VALUES (1, 1, 'unseen')");
        rig.assertEqual();

        assertThat(hub.query(FAMILY))
                .isEqualTo(atHub == rule.equals("source_wins") ? List.of() : List.of("order", "seen", "unseen"));
        assertThat(onRecord()).contains("order", "seen", "unseen");
    }

    @Test
    void aCascadeToRowsThatTheBranchKnowsIsNoConflict() {
        startWithFolderBranch();
        hub.execute("INSERT INTO orders VALUES (1, 'order')", "INSERT INTO lines VALUES (1, 1, 'one'), (2, 1, 'two')");
        rig.settle();
        table("branch/orders").delete(1);
        table("branch/lines").delete(1);
        rig.assertEqual();

        assertThat(hub.query(FAMILY)).isEmpty();
        assertThat(conflicts()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFolderHubsDeleteTakesNoUnsentRowOfTheBranchUnrecorded(boolean deleteWins) throws IOException {
        Path folder = Files.createDirectory(home.resolve("hub"));
        TestTables orders = TestTables.create(folder.resolve("orders.dbf"), "ORDER_NO N5, WHO C10");
        TestTables.create(folder.resolve("lines.dbf"), "LINE_NO N5, ORDER_NO N5, ITEM C10")
                .append(1, 2, "other");
        orders.appendAll(List.of(List.of(1, "order"), List.of(2, "other")));
        branch = database();
        rig = new MirrorRig(MirrorRig.plan(home, folder.toString(), branch.address(), false)
                        .withKeys(Map.of("orders", List.of("ORDER_NO"), "lines", List.of("LINE_NO")))
                        .withTwoWay(true)
                        .withConflicts(ConflictRule.parse(deleteWins ? "source_wins" : "target_wins")))
                .settle();
        branch.execute("ALTER TABLE lines ADD FOREIGN KEY (order_no) REFERENCES orders ON DELETE CASCADE");

        orders.delete(1);
        branch.execute("INSERT INTO lines VALUES (2, 1, 'unsent')");
        rig.process();
        rig.assertEqual();

        assertThat(orders.rows()).hasSize(deleteWins ? 1 : 2);
        assertThat(table("hub/lines").rows()).hasSize(deleteWins ? 1 : 2);
        assertThat(onRecord()).contains("order", "unsent");
    }

    @ParameterizedTest
    @CsvSource({"source_wins, ON DELETE CASCADE, true", "target_wins, ON DELETE CASCADE, false", "source_wins, '', true"
    })
    void aDeleteUnderTheBranchsForeignKeyLeavesNoOrphanAtAFolderHub(String rule, String action, boolean stays)
            throws IOException {
        Path folder = Files.createDirectory(home.resolve("hub"));
        TestTables orders = TestTables.create(folder.resolve("orders.dbf"), "ORDER_NO N5, WHO C10");
        TestTables lines = TestTables.create(folder.resolve("lines.dbf"), "LINE_NO N5, ORDER_NO N5, ITEM C10");
        orders.appendAll(List.of(List.of(7, "order"), List.of(8, "other")));
        lines.appendAll(List.of(List.of(1, 7, "seen"), List.of(2, 8, "other")));
        branch = database();
        rig = new MirrorRig(MirrorRig.plan(home, folder.toString(), branch.address(), false)
                        .withKeys(Map.of("orders", List.of("ORDER_NO"), "lines", List.of("LINE_NO")))
                        .withTwoWay(true)
                        .withConflicts(ConflictRule.parse(rule)))
                .settle();
        branch.execute("ALTER TABLE lines ADD FOREIGN KEY (order_no) REFERENCES orders " + action);

        rig.whileClosed(() -> {
            branch.execute("DELETE FROM lines WHERE order_no = 7; DELETE FROM orders WHERE order_no = 7");
            lines.append(3, 7, "unseen");
        });
        rig.process();
        rig.assertEqual();

        assertThat(orders.rows()).hasSize(stays ? 2 : 1);
        assertThat(lines.rows()).hasSize(stays ? 3 : 1);
        assertThat(onRecord()).contains("order", "unseen");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDeleteUnderTheHubsForeignKeyLeavesNoOrphanAtAFolderBranch(boolean deleteWins) {
        hub = withTables("ON DELETE CASCADE");
        mirror(home.resolve("branch").toString(), deleteWins ? "source_wins" : "target_wins");
        hub.execute("INSERT INTO orders VALUES (7, 'order')", "INSERT INTO lines VALUES (1, 7, 'seen')");
        rig.settle();

        rig.whileClosed(() -> {
            hub.execute("DELETE FROM orders");
            table("branch/lines").append(2, 7, "unseen");
        });
        rig.process();
        rig.assertEqual();

        assertThat(hub.query(FAMILY)).isEqualTo(deleteWins ? List.of() : List.of("order", "seen", "unseen"));
        assertThat(onRecord()).contains("order", "unseen");
    }

    @ParameterizedTest
    @CsvSource({"1, source_wins, ON DELETE CASCADE", "2, target_wins, ''"})
    void randomOrderEntryMixesNoTwoOrdersAndLosesNoLineUnrecorded(long seed, String rule, String action) {
        start(rule, action);
        Random random = new Random(seed);
        Set<String> unaccounted = new HashSet<>();
        for (int step = 1; step <= 40; step++) {
            TestDatabase site = random.nextBoolean() ? hub : branch;
            int order = random.nextInt(4);
            List<String> header = site.query("SELECT who FROM orders WHERE id = " + order);
            if (header.isEmpty()) {
                site.execute("INSERT INTO orders VALUES (%d, 'o%d')".formatted(order, step));
            } else if (random.nextInt(3) > 0) {
                String item = header.getFirst() + " " + step;
                site.execute("INSERT INTO lines VALUES (%d, %d, '%s')".formatted(step, order, item));
                unaccounted.add(item);
            } else {
                site.query("SELECT item FROM lines WHERE head = " + order).forEach(unaccounted::remove);
                site.execute(
                        "DELETE FROM lines WHERE head = %d; DELETE FROM orders WHERE id = %d".formatted(order, order));
            }
            if (step % 10 == 0) {
                for (Problem stop = rig.process().problem();
                        stop != null;
                        stop = rig.process().problem()) {
                    assertThat(stop.code()).as("%s", stop).isEqualTo(Code.CONFLICT);
                    keep(random.nextBoolean() ? Side.SOURCE : Side.TARGET);
                }
            }
        }
        rig.assertEqual();

        assertThat(
                        hub.query(
                                "SELECT item FROM lines JOIN orders ON head = orders.id WHERE item NOT LIKE orders.who || ' %'"))
                .isEmpty();
        hub.query(FAMILY).forEach(unaccounted::remove);
        assertThat(onRecord()).containsAll(unaccounted);
    }

    /** Each statement is a transaction of its own. */
    private void enterOrderAtBothSites() {
        hub.execute(
                "INSERT INTO orders VALUES (101, 'hub')",
                "INSERT INTO lines VALUES (1, 101, 'hub 1'), (4, 101, 'hub 2')",
                "INSERT INTO notes VALUES (1, 4, 'hub note')");
        branch.execute(
                "INSERT INTO orders VALUES (101, 'branch')",
                "INSERT INTO lines VALUES (1, 101, 'branch 1')",
                "INSERT INTO lines VALUES (2, 101, 'branch 2')",
                "INSERT INTO notes VALUES (2, 2, 'branch note')");
    }

    private static List<String> familyOf(String site) {
        return List.of(site, site + " 1", site + " 2", site + " note");
    }

    private void assertBothHave(String winner) {
        rig.assertEqual();
        assertThat(hub.query(FAMILY))
                .isEqualTo(branch.query(FAMILY))
                .containsExactlyInAnyOrderElementsOf(familyOf(winner));
    }

    private void start(String rule, String action) {
        hub = withTables(action);
        branch = withTables(action);
        mirror(branch.address(), rule);
    }

    private void startWithFolderBranch() {
        hub = withTables("ON DELETE CASCADE");
        mirror(home.resolve("branch").toString(), "source_wins");
    }

    private void mirror(String target, String rule) {
        rig = new MirrorRig(MirrorRig.plan(home, hub.address(), target, false)
                .withTwoWay(true)
                .withConflicts(ConflictRule.parse(rule)));
        // The program that plays a folder branch keeps no index, so its tables must get no key tag.
        rig.engine.statements().execute("CALL sp_ModifyDatabase('READABLE_FIELDS', FALSE)");
        rig.settle();
    }

    private TestDatabase withTables(String action) {
        TestDatabase site = database();
        site.execute(
                "CREATE TABLE orders (id int PRIMARY KEY, who varchar(12))",
                "CREATE TABLE lines (id int PRIMARY KEY, head int REFERENCES orders %s, item varchar(12), who char)"
                        .formatted(action),
                "CREATE TABLE notes (id int PRIMARY KEY, line int REFERENCES lines %s, remark varchar(12), who char)"
                        .formatted(action));
        Stream.of("orders", "lines", "notes")
                .forEach(table -> site.execute("ALTER TABLE " + table + " REPLICA IDENTITY FULL"));
        return site;
    }

    private TestDatabase database() {
        databases.add(SourceServers.usual().newDatabase());
        return databases.getLast();
    }

    private TestTables table(String name) {
        return TestTables.open(home.resolve(name + ".dbf"));
    }

    private void keep(Side side) {
        rig.engine.conflicts().keep(rig.name, conflicts().getFirst().id(), side, false);
    }

    private List<String> onRecord() {
        return conflicts().stream()
                .flatMap(conflict -> conflict.cells().stream())
                .flatMap(cell -> Stream.of(cell.source(), cell.target()))
                .filter(Objects::nonNull)
                .toList();
    }

    private List<ConflictRecord> conflicts() {
        return rig.engine.conflicts().list(rig.name, 1000);
    }
}
