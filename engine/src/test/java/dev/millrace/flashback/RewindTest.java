package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Rewind;
import dev.millrace.api.Undo;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.Rig;
import dev.millrace.testing.SambaServer;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RewindTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;

    @BeforeEach
    void publishATable() {
        rig = new Rig(home);
        items = rig.published("items", "ID N7, NAME C20, NOTE M");
        items.append(1, "Flour", "fine");
        items.append(2, "Sugar", "");
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aTimeGivesTheLastPassBeforeItAndSaysWhenThatWas() {
        capture();
        items.update(1, "NAME", "Rye");
        long lsn = capture();
        Instant between = pause();
        items.update(1, "NAME", "Oops");
        capture();

        Rewind.Report report = Rewinds.to(rig.engine(), new PointInTime.Time(between), place("a"));

        assertThat(report.moment().lsn()).isEqualTo(lsn);
        assertThat(rowsIn("a")).containsExactlyInAnyOrder("1|Rye|fine", "2|Sugar|");
        assertThat(home.resolve("a").toFile().list()).containsExactlyInAnyOrder("items.dbf", "items.fpt");
        PointInTime printed =
                PointInTime.parse(UnreachableException.describe(report.moment().time()));
        assertThat(Rewinds.to(rig.engine(), printed, place("b")).moment()).isEqualTo(report.moment());
        assertThat(Rewinds.to(rig.engine(), lsn + 2, place("c")).moment()).isEqualTo(report.moment());
        assertThat(rig.engine().monitor().eventsAfter(0, 100))
                .filteredOn(event -> event.kind() == LoggedEvent.Kind.REWIND)
                .hasSize(3)
                .allMatch(event -> event.user().equals(System.getProperty("user.name")));
    }

    @Test
    void momentsOutsideTheHistoryAreRefusedWithTheNearest() {
        Instant before = pause();
        capture();
        items.update(1, "NAME", "Rye");
        long head = capture();

        assertThat(refused(new PointInTime.Time(before)).nearest()).isEqualTo(new PointInTime.Lsn(0));
        assertThat(refused(new PointInTime.Lsn(head + 1)).nearest()).isEqualTo(new PointInTime.Lsn(head));
        assertThat(refused(new PointInTime.Time(Instant.now().plusSeconds(3600)))
                        .text())
                .contains("yet to come");
    }

    @Test
    void historyEndsAtItsSizeOnceNoSubscriptionNeedsIt() {
        rig.subscribeFolder("copy");
        rig.settle();
        rig.engine().replication().pause("copy");
        rig.engine().setup().apply(new Edit.LimitHistory(HistoryLimit.parse("7d", "1MB")));
        for (String letter : List.of("a", "b", "c")) {
            items.update(1, "NOTE", letter.repeat(3 << 20));
            capture();
        }
        items.update(1, "NOTE", "short");
        capture();
        rig.restart();
        capture();
        assertThat(Rewinds.to(rig.engine(), 0, place("a")).moment().lsn()).isZero();

        rig.engine().replication().resume("copy");
        rig.settle();

        Rewinds.Refusal refusal = refused(new PointInTime.Lsn(0));
        assertThat(refusal.text()).contains("further back than the history that is kept");
        assertThat(rig.engine().flashback().oldest())
                .contains(
                        Rewinds.to(rig.engine(), refusal.nearest(), place("b")).moment());
    }

    @Test
    void aGapIsRefusedThoughNoChangeShowsIt() {
        capture();
        items.update(1, "NAME", "Rye");
        long last = capture();
        rig.engine().close();
        TestFolders.delete(StateFolder.of(rig.dictionary()).resolve("shadow"));
        items.update(2, "NAME", "Salt");
        rig.restart();
        capture();

        assertThat(refused(new PointInTime.Lsn(0)).text()).contains("gap");
        Rewinds.Refusal refusal = refused(new PointInTime.Lsn(last));

        Rewind.Report report =
                Rewinds.to(rig.engine(), PointInTime.parse(refusal.nearest().typed()), place("a"));
        assertThat(rowsIn("a")).containsExactlyInAnyOrder("1|Rye|fine", "2|Salt|");
        assertThat(rig.engine().flashback().oldest()).contains(report.moment());
    }

    @Test
    void damageInTheQueueIsRefusedAndWhatLiesBehindItIsReached() throws IOException {
        capture();
        items.update(1, "NAME", "Needle");
        capture();
        items.update(1, "NAME", "Rye");
        capture();
        items.update(2, "NAME", "Salt");
        capture();
        rig.engine().close();
        Path segment = StateFolder.of(rig.dictionary()).resolve("queue/000000000000000001.segment");
        byte[] bytes = Files.readAllBytes(segment);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("Needle")]++;
        Files.write(segment, bytes);
        TestFolders.delete(StateFolder.of(rig.dictionary()).resolve("flashback/counts"));
        rig.restart();

        Rewinds.Refusal refusal = refused(new PointInTime.Lsn(0));

        assertThat(refusal.text()).contains("damaged");
        Rewinds.to(rig.engine(), refusal.nearest(), place("a"));
        assertThat(rowsIn("a")).containsExactlyInAnyOrder("1|Needle|fine", "2|Sugar|");
        assertThat(rig.engine().flashback().timeline(null, null, 50).lanes()).hasSize(1);
    }

    @Test
    void aTableThatCameLaterIsLeftOutAndSaidSoOrRefusedByName() {
        capture();
        items.update(1, "NAME", "Rye");
        long early = capture();
        items.update(1, "NAME", "Oats");
        capture();
        rig.published("orders", "NO N5").append(7);
        capture();

        assertThat(Rewinds.to(rig.engine(), early, place("a")).notes())
                .singleElement()
                .asString()
                .contains("orders");
        assertThat(home.resolve("a/orders.dbf")).doesNotExist();
        assertThat(Rewinds.refused(rig.engine(), new PointInTime.Lsn(early), home.resolve("b"), "ORDERS")
                        .text())
                .contains("first captured after");
        assertThat(Rewinds.to(rig.engine(), early, place("c"), "IT*").notes()).isEmpty();
    }

    @Test
    void aTableThatIsHeldAsDamagedComesBackIntoADatabase() throws IOException {
        capture();
        items.update(1, "NAME", "Rye");
        long good = capture();
        Files.write(items.file(), new byte[400]);
        assertThat(rig.engine().replication().process().source().troubles()).isNotEmpty();
        TestDatabase database = TestDatabase.sqlite(home.resolve("then.db"));

        Rewinds.to(rig.engine(), good, database.address());

        assertThat(database.query("SELECT id, name FROM items ORDER BY id")).containsExactly("1|Rye", "2|Sugar");
    }

    @Test
    void aPlaceThatIsInUseIsRefusedAndLeftAlone() throws IOException {
        Path copy = rig.subscribeFolder("copy");
        TestDatabase subscribed = rig.subscribeSqlite("report");
        rig.settle();
        TestDatabase other = TestDatabase.sqlite(home.resolve("other.db"));
        other.execute(
                "CREATE TABLE items (id integer PRIMARY KEY, name text, note text)",
                "INSERT INTO items VALUES (9, 'x', '')");

        for (String place : List.of(
                rig.dictionary().getParent().toString(),
                copy.toString(),
                copy + "/sub",
                subscribed.address(),
                other.address())) {
            assertThatThrownBy(() -> Rewinds.to(rig.engine(), 0, place))
                    .as(place)
                    .isInstanceOfSatisfying(
                            ProblemException.class,
                            refusal -> assertThat(refusal.code()).isEqualTo(Code.TARGET_NOT_EMPTY));
        }

        assertThat(other.query("SELECT id FROM items")).containsExactly("9");
        Files.createDirectory(home.resolve("empty"));
        Rewinds.to(rig.engine(), 0, place("empty"));
        assertThat(home.resolve("empty").toFile().list()).containsExactlyInAnyOrder("items.dbf", "items.fpt");
        rig.settle();
    }

    @Test
    void aRewindThatBrokeOffInADatabaseStartsOver() {
        rig.published("orders", "NO N5").append(7);
        capture();
        items.delete(1);
        capture();
        TestDatabase database = TestDatabase.sqlite(home.resolve("then.db"));
        database.execute(
                "CREATE TABLE orders (no integer PRIMARY KEY)",
                "CREATE TRIGGER full BEFORE INSERT ON orders BEGIN SELECT raise(ABORT, 'no'); END");
        assertThatThrownBy(() -> Rewinds.to(rig.engine(), 0, database.address()))
                .isInstanceOf(ProblemException.class);
        assertThat(database.query("SELECT id FROM items")).isNotEmpty();
        database.execute("DROP TRIGGER full");

        Rewinds.to(rig.engine(), 0, database.address());

        assertThat(database.query("SELECT id FROM items UNION ALL SELECT no FROM orders ORDER BY 1"))
                .containsExactly("1", "2", "7");
    }

    @Test
    void aShareIsRewoundIntoAnother() {
        var source = SambaServer.shared().newFolder();
        var into = SambaServer.shared().newFolder();
        TestTables stock = TestTables.create(source.local().resolve("stock.dbf"), "ID N5, NAME C8");
        stock.append(1, "Flour");
        MirrorPlan plan = MirrorPlan.of(source.address(), place("copy")).withDictionary(home.resolve("share.add"));
        try (Engine engine = Millrace.load().mirror(plan).engine()) {
            engine.replication().process();
            stock.update(1, "NAME", "Rye");
            engine.replication().process();

            Rewinds.to(engine, 0, into.address());

            assertThatThrownBy(() -> Rewinds.to(engine, 0, source.address() + "/old"))
                    .hasMessageContaining("must not touch");
        }
        assertThat(TestTables.open(into.local().resolve("stock.dbf")).rows()).containsExactly("1|Flour");
    }

    @Test
    void itIsExactWhileTheTableIsBeingWrittenAndPacked() {
        TestTables wide = rig.published("wide", "ID N7, TEXT C250");
        wide.appendAll(IntStream.rangeClosed(1, 20_000)
                .mapToObj(id -> List.of(id, "was " + id))
                .toList());
        List<String> then = wide.rows();
        capture();
        AtomicBoolean done = new AtomicBoolean();
        CompletableFuture<Void> clerk = CompletableFuture.runAsync(() -> {
            Random random = new Random(1);
            for (int id = 20_001; !done.get(); id++) {
                wide.update(1 + random.nextInt(19_000), "TEXT", "edited");
                wide.append(id, "new");
                wide.delete(1 + random.nextInt(19_000));
                if (id % 3 == 0) {
                    wide.pack();
                }
                capture();
            }
        });

        try {
            for (int round = 0; round < 3; round++) {
                Rewinds.to(rig.engine(), 0, place("r" + round), "wide");
                assertThat(new HashSet<>(TestTables.open(home.resolve("r" + round + "/wide.dbf"))
                                .rows()))
                        .isEqualTo(new HashSet<>(then));
            }
        } finally {
            done.set(true);
            clerk.join();
        }
    }

    @Test
    void undoingOnlyUpdatesDoesNotTakeANewRowForTheOneThatHadItsKey() {
        capture();
        items.update(1, "NAME", "Rye");
        capture();
        items.delete(1);
        capture();
        long record = items.append(1, "Salt", "");
        capture();
        items.update(record, "NAME", "Oops");

        try (Undo undo = rig.engine()
                .flashback()
                .undo(new Flashback.Span(
                        new PointInTime.Lsn(0), new PointInTime.Now(), List.of(), Set.of(Flashback.Kind.UPDATE)))) {
            undo.apply();
        }

        assertThat(items.rows()).containsExactly("2|Sugar|", "1|Salt|");
    }

    @Test
    void historyFollowsARowThroughItsKeysToItsEnd() {
        capture();
        items.update(1, "NAME", "Rye");
        capture();
        items.update(1, "ID", 10);
        capture();
        items.update(1, "NOTE", "coarse");
        capture();
        items.delete(1);
        capture();

        for (String key : List.of("1", "id=10", "010.0")) {
            assertThat(rig.engine().flashback().history("ITEMS", List.of(key)))
                    .extracting(version -> version.change().type() + " "
                            + version.change().cells().stream()
                                    .map(cell -> Objects.requireNonNullElse(cell.after(), ""))
                                    .collect(Collectors.joining("|")))
                    .containsExactly(
                            "FIRST 1|Flour|fine",
                            "UPDATE 1|Rye|fine",
                            "UPDATE 10|Rye|fine",
                            "UPDATE 10|Rye|coarse",
                            "DELETE ||");
        }
        assertThat(rig.engine().flashback().history("items.dbf", List.of("2")))
                .extracting(version ->
                        version.change().type() + " " + version.change().key())
                .containsExactly("FIRST ID=2");
        assertThat(rig.engine().flashback().history("items", List.of("3"))).isEmpty();
    }

    @Test
    void theTimelineOutlastsRestartsAndTheLossOfItsFilesAndAMassChangeIsNoticed() {
        TestTables stock = rig.published("stock", "ID N7, PRICE N7");
        stock.appendAll(
                IntStream.rangeClosed(1, 1200).mapToObj(id -> List.of(id, id)).toList());
        capture();
        items.append(3, "Salt", "");
        stock.update(1, "PRICE", 5);
        long before = capture();
        rig.restart();
        assertThat(rig.engine().flashback().massChanges()).isEmpty();
        IntStream.rangeClosed(1, 1200).forEach(record -> stock.update(record, "PRICE", 0));
        items.delete(2);
        long after = capture();

        List<String> counts = List.of("stock +0 ~1201 -0", "items +1 ~0 -1");
        assertThat(totals()).isEqualTo(counts);
        rig.restart();
        assertThat(totals()).isEqualTo(counts);
        rig.engine().close();
        TestFolders.delete(StateFolder.of(rig.dictionary()).resolve("flashback/counts"));
        rig.restart();
        assertThat(totals()).isEqualTo(counts);

        Flashback.MassChange noticed = rig.engine().flashback().massChanges().getFirst();
        assertThat(noticed.span())
                .isEqualTo(new Flashback.Span(
                        new PointInTime.Lsn(before),
                        new PointInTime.Lsn(after),
                        List.of("stock"),
                        Set.of(Flashback.Kind.UPDATE)));
        assertThat(rig.engine().flashback().effects(noticed.span(), 5)).satisfies(effects -> {
            assertThat(effects.tables())
                    .containsExactly(new Flashback.TableEffect("stock", 0, 1200, 0, 0, List.of("PRICE")));
            assertThat(effects.changes()).hasSize(5);
        });
    }

    private List<String> totals() {
        return rig.engine().flashback().timeline(null, null, 100).lanes().stream()
                .map(lane -> "%s +%d ~%d -%d"
                        .formatted(
                                lane.table(),
                                lane.bars().stream()
                                        .mapToLong(Flashback.Bar::inserts)
                                        .sum(),
                                lane.bars().stream()
                                        .mapToLong(Flashback.Bar::updates)
                                        .sum(),
                                lane.bars().stream()
                                        .mapToLong(Flashback.Bar::deletes)
                                        .sum()))
                .toList();
    }

    private long capture() {
        return rig.engine().replication().process().lsn();
    }

    /** A time that shares its millisecond with nothing before or after. */
    private static Instant pause() {
        Instant time = Instant.now().plusMillis(2);
        Rig.await("the clock moves", () -> Instant.now().isAfter(time.plusMillis(2)));
        return time;
    }

    private Rewinds.Refusal refused(PointInTime point) {
        return Rewinds.refused(rig.engine(), point, home.resolve("refused"));
    }

    private String place(String name) {
        return home.resolve(name).toString();
    }

    private List<String> rowsIn(String place) {
        return TestTables.open(home.resolve(place).resolve("items.dbf")).rows();
    }
}
