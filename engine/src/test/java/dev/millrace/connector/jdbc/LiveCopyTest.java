package dev.millrace.connector.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.testing.Rig;
import dev.millrace.testing.SecondProcess;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The whole engine, while things happen to a copy in each database. */
class LiveCopyTest extends OnEachDatabase {
    private static final String COPY = "copy";

    private static List<List<Object>> people(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(id -> List.<Object>of(id, "P" + id))
                .toList();
    }

    @Test
    void rowsAlteredBehindOurBackOnABusyTargetAreFoundExactlyAndRepaired() {
        try (Rig rig = new Rig(folder)) {
            TestTables people = rig.published("people", "ID N5, NAME C10");
            people.appendAll(people(1, 12_000));
            rig.subscribe(COPY, database.address());
            rig.settle();
            database.execute(
                    "DELETE FROM people WHERE id = 11000",
                    "UPDATE people SET name = 'P11001 ' WHERE id = 11001",
                    "UPDATE people SET name = NULL WHERE id = 11002",
                    "INSERT INTO people VALUES (-1, 'stray')");
            rig.engine().replication().start(Duration.ofMillis(10));
            AtomicBoolean busy = new AtomicBoolean(true);
            AtomicInteger writes = new AtomicInteger();
            CompletableFuture<Void> program = CompletableFuture.runAsync(() -> {
                for (Random random = new Random(1); busy.get(); LockSupport.parkNanos(2_000_000)) {
                    int n = writes.incrementAndGet();
                    people.update(1 + random.nextInt(10_000), "NAME", "U" + n);
                    people.delete(1 + random.nextInt(10_000));
                    people.append(20_000 + n, "New");
                }
            });
            CompareReport found;
            try {
                Rig.await("changes flow", () -> rig.status(COPY).lsn() > 0);
                found = rig.repairs().compare(COPY);
                assertThat(rig.repairs().repair(COPY).differences()).isEqualTo(found.differences());
            } finally {
                busy.set(false);
                program.join();
            }
            rig.settle();

            assertThat(found.differences())
                    .extracting(difference ->
                            difference.kind() + " " + difference.key().toUpperCase(Locale.ROOT))
                    .containsExactlyInAnyOrder(
                            "MISSING ID=11000", "DIFFERENT ID=11001", "DIFFERENT ID=11002", "EXTRA ID=-1");
            assertThat(database.query("SELECT * FROM people ORDER BY id")).isEqualTo(people.rows());
        }
    }

    @Test
    void rowsThatTradeAUniqueValueStopUntilTheOneInTheWayIsMoved() {
        try (Rig rig = new Rig(folder)) {
            TestTables people = rig.published("people", "ID N5, NAME C10");
            people.appendAll(people(1, 3));
            database.execute("CREATE TABLE people (id int PRIMARY KEY, name varchar(10) UNIQUE)");
            rig.subscribe(COPY, database.address());
            rig.settle();

            people.update(1, "NAME", "P2");
            people.update(2, "NAME", "P1");
            assertThat(rig.process(COPY).problem().message()).contains("unique constraint");

            database.execute("UPDATE people SET name = 'spare' WHERE id = 2");
            rig.settle();
            assertThat(database.query("SELECT * FROM people ORDER BY id")).isEqualTo(people.rows());
        }
    }

    @Test
    void rowsThatCrossAFiltersEdgeAreDeletedAndInserted() {
        try (Rig rig = new Rig(folder)) {
            TestTables staff = rig.table("staff", "ID N5, BRANCH N2");
            rig.engine()
                    .setup()
                    .apply(new Edit.CreateArticle(new Article(
                            Rig.PUBLICATION,
                            "staff",
                            "staff",
                            "",
                            List.of("ID"),
                            "branch = 5",
                            true,
                            Article.Columns.ALL,
                            Article.Merging.NONE,
                            ConflictRule.DEFAULT,
                            Direction.BOTH,
                            Map.of(),
                            false)));
            staff.appendAll(List.of(List.of(1, 5), List.of(2, 6), List.of(3, 5)));
            rig.subscribe(COPY, database.address());
            rig.settle();

            staff.update(1, "BRANCH", 6);
            staff.update(2, "BRANCH", 5);
            staff.delete(3);
            rig.settle();

            assertThat(database.query("SELECT * FROM staff")).containsExactly("2|5");
        }
    }

    @Test
    void aRestructuredTableArrivesWithItsOldRowsFilledIn() throws IOException {
        try (Rig rig = new Rig(folder)) {
            TestTables people = rig.published("people", "ID N5, NAME C3, ZIP C5");
            people.append(1, "Ada", "01234");
            rig.subscribe(COPY, database.address());
            rig.settle();

            Files.delete(people.file());
            TestTables.create(people.file(), "ID N9, NAME C12, ZIP C5, CITY C8")
                    .append(1, "Ada Lovelace", "01234", "London");
            rig.settle();
            assertThat(database.query("SELECT id, name, zip, city FROM people"))
                    .containsExactly("1|Ada Lovelace|01234|London");

            Files.delete(people.file());
            TestTables.create(people.file(), "ID C9, NAME C12, ZIP N5").append("1", "Ada Lovelace", 1234);
            assertThat(rig.process(COPY).problem()).extracting(Problem::code).isEqualTo(Code.SCHEMA_CHANGED);
            rig.restart();
            rig.process(COPY);
            rig.engine().replication().approve(COPY);
            rig.settle();
            assertThat(database.query("SELECT id, name, zip + 1 FROM people")).containsExactly("1|Ada Lovelace|1235");
        }
    }

    @Test
    void aKillAtAnyMomentOfALoadOrOfApplyLosesAndDoublesNothing() throws Exception {
        Path source = Files.createDirectory(folder.resolve("source"));
        TestTables people = TestTables.create(source.resolve("people.dbf"), "ID N6, NAME C10");
        people.appendAll(people(1, 30_000));
        Random random = new Random(kind.name().hashCode());
        int next = 30_000;
        for (int kill = 0; kill < 3; kill++) {
            try (SecondProcess engine = new SecondProcess(Victim.class, source.toString(), database.address())) {
                // The first kill falls into the load, and the others among changes.
                String awaited = kill == 0 ? Victim.STARTED : Victim.CAUGHT_UP;
                for (String line = ""; !line.equals(awaited); line = engine.answer()) {
                    assertThat(line).doesNotContain("STOPPED");
                }
                for (int i = random.nextInt(kill == 0 ? 10 : 40); i >= 0; i--) {
                    people.appendAll(people(next, next + 50));
                    next += 50;
                    people.update(1 + random.nextInt(next - 1), "NAME", "K" + kill);
                    people.delete(1 + random.nextInt(next - 1));
                    Thread.sleep(10);
                }
            }
        }

        // Apply is strict, so a change that came twice would stop it, and one that was lost would show below.
        try (Engine engine = Victim.open(source, database.address())) {
            assertThat(engine.replication().process().subscriptions().getFirst().problem())
                    .isNull();
        }
        assertThat(database.query("SELECT * FROM people ORDER BY id")).isEqualTo(people.rows());
    }

    /** Mirrors until it is killed, and tells how far it is. */
    static final class Victim {
        static final String STARTED = "LOADING";
        static final String CAUGHT_UP = "CAUGHT_UP";

        private Victim() {}

        public static void main(String[] arguments) throws InterruptedException {
            Engine engine = open(Path.of(arguments[0]), arguments[1]);
            engine.replication().start(Duration.ofMillis(10));
            for (String told = ""; !told.equals(CAUGHT_UP); Thread.sleep(2)) {
                String state = engine.replication()
                        .status()
                        .subscriptions()
                        .getFirst()
                        .state()
                        .name();
                if (!state.equals(told)) {
                    System.out.println(state.equals(CAUGHT_UP) ? STARTED + "\n" + state : state);
                }
                told = state;
            }
            Thread.sleep(Duration.ofMinutes(5));
        }

        static Engine open(Path source, String target) {
            Path dictionary = source.resolveSibling("mirror.add");
            return Millrace.load()
                    .mirror(MirrorPlan.of(source, target).withDictionary(dictionary))
                    .engine();
        }
    }
}
