package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRecord.Kind;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.Edit;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TwoWayServersTest {
    @TempDir
    Path home;

    private final List<TestDatabase> databases = new ArrayList<>();
    private MirrorRig rig;

    @AfterEach
    void close() {
        if (rig != null) {
            rig.close();
        }
        databases.forEach(SourceServers::dropSlots);
    }

    @Test
    void aFolderStaysInStepWithADatabaseThatTakesOverAfterACutover() throws IOException {
        Path folder = Files.createDirectory(home.resolve("shop"));
        TestTables hub =
                TestTables.create(folder.resolve("items.dbf"), "ID +, NAME C8, PRICE N8.2, SOLD D, OK L, AT T, NOTE M");
        hub.append(1, "bolt", "1.50", "2026-01-02", true, "2026-01-02T10:00", "memo");
        hub.append(2, "nut");
        TestDatabase branch = database();
        MirrorPlan plan = MirrorRig.plan(home, folder.toString(), branch.address(), false);
        rig = new MirrorRig(plan).settle();
        assertThat(rig.engine.repairs().cutover(rig.name).go()).isTrue();
        rig.close();

        assertThat(Millrace.load().check(plan.withTwoWay(true)).findings())
                .extracting(finding -> finding.problem().code())
                .contains(Code.COUNTERS_COLLIDE);
        rig = new MirrorRig(plan.withTwoWay(true).withConflicts(ConflictRule.parse("merge")));
        assertThat(rig.stop().code()).isEqualTo(Code.COUNTERS_COLLIDE);
        rig.engine.replication().approve(rig.name);
        rig.settle();

        branch.execute(
                "INSERT INTO items (name, price, note) VALUES ('Öl', 3, 'größer'), (NULL, NULL, NULL), ('Ωmega', 1, '')",
                "UPDATE items SET price = 2, ok = false WHERE id = 1",
                "DELETE FROM items WHERE id = 2");
        hub.update(1, "NAME", "screw");
        giveUpRefusedRow();
        rig.assertEqual();

        assertThat(hub.rows())
                .containsExactly(
                        "1|screw|2.00|2026-01-02|false|2026-01-02T10:00:00|memo", "3|Öl|3.00||||größer", "4||||||");
        assertThat(branch.query("SELECT id, name FROM items ORDER BY id")).containsExactly("1|screw", "3|Öl", "4|");
        assertThat(conflicts())
                .extracting(
                        ConflictRecord::kind,
                        conflict -> conflict.cells().get(1).target())
                .containsExactlyInAnyOrder(tuple(Kind.BOTH_CHANGED, "bolt"), tuple(Kind.REFUSED, "Ωmega"));
    }

    @Test
    void aDatabaseIsTheHubOfAFolder() throws IOException {
        TestDatabase hub = database();
        hub.execute(
                "CREATE TABLE items (id int PRIMARY KEY, description varchar(20), tag uuid, seen timestamptz, price numeric(6,2), ok bool)",
                "ALTER TABLE items REPLICA IDENTITY FULL",
                "INSERT INTO items VALUES (1, 'bolt', NULL, '2026-01-01 10:00+00', 1.5, true), (2, 'nut', NULL, '2026-01-01 10:00+00', 1, NULL)");
        rig = twoWay(hub, home.resolve("branch").toString(), "newest:seen");
        TestTables branch = withoutIndex("branch/items");
        String description = branch.reader().schema().column(1).name();

        hub.execute("UPDATE items SET description = 'hub', seen = '2026-02-01 10:00+00'");
        branch.update(1, description, "Grüße");
        branch.update(1, "SEEN", "2026-02-01 12:00:00+01");
        branch.update(2, description, "older");
        branch.append(3, "pin", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11", null, "2.25", false);
        rig.assertEqual();

        assertThat(hub.query("SELECT id, description, price FROM items ORDER BY id"))
                .containsExactly("1|Grüße|1.50", "2|hub|1.00", "3|pin|2.25");
        assertThat(branch.rows().getLast()).contains("a0eebc99");
        assertThat(conflicts()).hasSize(2);
    }

    @Test
    void twoDatabasesUnderConcurrentWritersEndEqualWithEveryLostValueOnRecord() throws Exception {
        TestDatabase hub = database();
        TestDatabase branch = database();
        hub.execute(
                "CREATE TABLE t (id int PRIMARY KEY, v int, big text)",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "INSERT INTO t SELECT n, 0, " + SourceServers.LARGE + " FROM generate_series(1, 8) n");
        rig = twoWay(hub, branch.address(), "source_wins");
        Set<String> written = ConcurrentHashMap.newKeySet();
        Set<String> accounted = ConcurrentHashMap.newKeySet();
        rig.engine.replication().start(Duration.ofMillis(10));
        try (ExecutorService writers = Executors.newFixedThreadPool(2)) {
            for (Future<Void> done : writers.<Void>invokeAll(List.of(
                    () -> write(hub, 1000, written, accounted), () -> write(branch, 2000, written, accounted)))) {
                done.get();
            }
        }
        rig.engine.replication().stop();
        rig.process();
        rig.assertEqual();

        String all = "SELECT id, v, md5(big) FROM t ORDER BY id";
        assertThat(branch.query(all)).isEqualTo(hub.query(all));
        accounted.addAll(hub.query("SELECT v FROM t"));
        conflicts().forEach(conflict -> accounted.add(conflict.cells().get(1).target()));
        assertThat(accounted).containsAll(written);

        String versions = "SELECT xmin FROM t ORDER BY id";
        hub.execute("UPDATE t SET v = -1 WHERE id = 1");
        branch.execute("UPDATE t SET v = -2 WHERE id = 2");
        List<String> authors =
                List.of(hub.query(versions).get(0), branch.query(versions).get(1));
        rig.assertEqual();
        assertThat(List.of(hub.query(versions).get(0), branch.query(versions).get(1)))
                .isEqualTo(authors);

        Subscription both =
                rig.engine.setup().definitions().subscription(rig.name).orElseThrow();
        rig.engine.setup().apply(new Edit.AlterSubscription(rig.name, both.withTwoWay(false)));
        rig.whileClosed(() -> assertThat(SourceServers.slots(branch)).isEmpty());
        hub.execute("UPDATE t SET v = -3");
        rig.assertEqual();
    }

    @Test
    void theHubSendsBackWhatItsTriggersAndConstraintsMakeOfARow() {
        TestDatabase hub = database();
        TestDatabase branch = database();
        hub.execute(
                "CREATE TABLE t (id serial PRIMARY KEY, name text CHECK (name <> 'BAD'))",
                "ALTER TABLE t REPLICA IDENTITY FULL",
                "ALTER SEQUENCE t_id_seq INCREMENT 10 RESTART 1",
                "CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.name = upper(NEW.name); RETURN NEW; END'",
                "CREATE TRIGGER shout BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION shout()",
                "INSERT INTO t (name) VALUES ('a')");
        rig = new MirrorRig(plan(hub, branch.address(), "target_wins"));
        assertThat(rig.stop().code()).isEqualTo(Code.COUNTERS_COLLIDE);
        branch.execute("ALTER TABLE t ALTER id SET INCREMENT 10 RESTART 2");
        rig.settle();

        branch.execute("INSERT INTO t (name) VALUES ('b'), ('bad'), ('c')");
        giveUpRefusedRow();
        rig.assertEqual();
        assertThat(branch.query("SELECT * FROM t ORDER BY id")).containsExactly("1|A", "2|B", "22|C");
        assertThat(conflicts()).extracting(ConflictRecord::kind).containsExactly(Kind.REFUSED);

        hub.execute("ALTER TABLE t ADD extra int", "TRUNCATE t", "INSERT INTO t VALUES (1, 'again', 5)");
        rig.assertEqual();
        branch.execute("UPDATE t SET extra = 6");
        rig.assertEqual();
        assertThat(hub.query("SELECT * FROM t")).containsExactly("1|AGAIN|6");

        branch.execute("TRUNCATE t");
        assertThat(rig.stop().code()).isEqualTo(Code.TARGET_DIFFERS);
        rig.engine.repairs().repair(rig.name);
        assertThat(branch.query("SELECT * FROM t")).containsExactly("1|AGAIN|6");

        rig.engine.setup().apply(new Edit.DropSubscription(rig.name));
        assertThat(SourceServers.slots(branch)).isEmpty();
    }

    @Test
    void aPausedBranchKeepsNoLogAndLosesNoEdit() {
        TestDatabase hub = database();
        TestDatabase branch = database();
        hub.execute("CREATE TABLE t (id int PRIMARY KEY)", "ALTER TABLE t REPLICA IDENTITY FULL");
        rig = twoWay(hub, branch.address(), "default");
        rig.engine.replication().pause(rig.name);
        rig.whileClosed(() -> branch.execute("INSERT INTO t VALUES (1)"));
        String end = branch.query("SELECT pg_current_wal_lsn()").getFirst();
        String passed =
                "SELECT 1 FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '%s'"
                        .formatted(end);

        rig.engine.replication().start(Duration.ofMillis(10));
        Rig.await("the slot has moved on", () -> !branch.query(passed).isEmpty());
        rig.engine.replication().stop();
        assertThat(hub.query("SELECT * FROM t")).isEmpty();

        rig.whileClosed(() -> {});
        rig.engine.replication().resume(rig.name);
        rig.assertEqual();
        assertThat(hub.query("SELECT * FROM t")).containsExactly("1");
    }

    @Test
    void aBranchThatIsReplacedByAnotherKeepsNoSlot() throws IOException {
        TestDatabase hub = database();
        TestDatabase first = database();
        TestDatabase second = database();
        hub.execute("CREATE TABLE t (id int PRIMARY KEY)", "ALTER TABLE t REPLICA IDENTITY FULL");
        rig = twoWay(hub, first.address(), "default");

        retarget(second.address());
        rig.settle();
        second.execute("INSERT INTO t VALUES (1)");
        rig.assertEqual();
        assertThat(SourceServers.slots(first)).isEmpty();
        assertThat(hub.query("SELECT * FROM t")).containsExactly("1");

        Edit toFolder = retargeting(home.resolve("third").toString());
        rig.whileClosed(() -> Catalog.open(new LocalDisk(), rig.dictionary, StateFolder.of(rig.dictionary))
                .apply(toFolder));
        rig.settle();
        withoutIndex("third/t").append(2);
        rig.assertEqual();
        assertThat(SourceServers.slots(second)).isEmpty();
        assertThat(hub.query("SELECT * FROM t ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void anotherAddressOfTheSameBranchKeepsItsUnsentEdits() {
        TestDatabase hub = database();
        TestDatabase branch = database();
        hub.execute("CREATE TABLE t (id int PRIMARY KEY)", "ALTER TABLE t REPLICA IDENTITY FULL");
        rig = twoWay(hub, branch.address(), "default");
        branch.execute("INSERT INTO t VALUES (1)");

        retarget(branch.address() + (branch.address().contains("?") ? "&" : "?") + "connectTimeout=20");
        rig.assertEqual();
        assertThat(hub.query("SELECT * FROM t")).containsExactly("1");
    }

    @Test
    void aFolderHubRefusesABlankKey() throws IOException {
        Path folder = Files.createDirectory(home.resolve("shop"));
        TestTables hub = TestTables.create(folder.resolve("t.dbf"), "ID C5, NAME C8");
        hub.append("a", "bolt");
        TestDatabase branch = database();
        rig = new MirrorRig(MirrorRig.plan(home, folder.toString(), branch.address(), false)
                        .withTwoWay(true)
                        .withConflicts(ConflictRule.parse("target_wins")))
                .settle();

        branch.execute("UPDATE t SET id = ''");
        giveUpRefusedRow();
        rig.assertEqual();
        assertThat(hub.rows()).isEqualTo(branch.query("SELECT * FROM t")).containsExactly("a|bolt");
    }

    @Test
    void aHubThatDoesNotLogOldRowsIsRefusedAtSetUp() {
        TestDatabase hub = database();
        hub.execute("CREATE TABLE t (id int PRIMARY KEY, v int)");

        assertThatThrownBy(() -> new MirrorRig(plan(hub, home.resolve("branch").toString(), "default")))
                .hasMessageContaining("REPLICA IDENTITY FULL");
    }

    /** A value that a writer saw and replaced needs no record. */
    private static Void write(TestDatabase site, int first, Set<String> written, Set<String> seen) throws SQLException {
        Random random = new Random(first);
        try (Connection connection = site.connect();
                PreparedStatement update = connection.prepareStatement(
                        "UPDATE t SET v = ? FROM (SELECT id, v FROM t WHERE id = ? FOR UPDATE) was WHERE t.id = was.id RETURNING was.v")) {
            for (int value = first; value < first + 150; value++) {
                update.setInt(1, value);
                update.setInt(2, random.nextInt(1, 9));
                try (ResultSet old = update.executeQuery()) {
                    old.next();
                    seen.add(old.getString(1));
                }
                written.add(Integer.toString(value));
                LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
            }
        }
        return null;
    }

    private void giveUpRefusedRow() {
        assertThat(rig.stop().code()).isEqualTo(Code.CONFLICT);
        ConflictRecord open = conflicts().getFirst();
        assertThat(open.kind()).isEqualTo(Kind.REFUSED);
        rig.engine.conflicts().keep(rig.name, open.id(), Side.SOURCE, false);
    }

    /** The test's program would not keep up the key tag. */
    private TestTables withoutIndex(String table) throws IOException {
        Files.delete(home.resolve(table + ".cdx"));
        return TestTables.open(home.resolve(table + ".dbf"));
    }

    private void retarget(String address) {
        rig.engine.setup().apply(retargeting(address));
    }

    private Edit retargeting(String address) {
        Subscription old =
                rig.engine.setup().definitions().subscription(rig.name).orElseThrow();
        return new Edit.AlterSubscription(
                rig.name,
                new Subscription(
                        old.name(),
                        old.publication(),
                        address,
                        old.user(),
                        "",
                        true,
                        0,
                        old.rules(),
                        old.compareEvery(),
                        List.of(),
                        true,
                        0,
                        false,
                        Map.of(),
                        null));
    }

    private TestDatabase database() {
        databases.add(SourceServers.usual().newDatabase());
        return databases.getLast();
    }

    private MirrorPlan plan(TestDatabase hub, String branch, String rule) {
        return MirrorRig.plan(home, hub.address(), branch, false)
                .withTwoWay(true)
                .withConflicts(ConflictRule.parse(rule));
    }

    private MirrorRig twoWay(TestDatabase hub, String branch, String rule) {
        rig = new MirrorRig(plan(hub, branch, rule));
        return rig.settle();
    }

    private List<ConflictRecord> conflicts() {
        return rig.engine.conflicts().list(rig.name, Integer.MAX_VALUE);
    }
}
