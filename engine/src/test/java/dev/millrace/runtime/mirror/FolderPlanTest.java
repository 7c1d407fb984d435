package dev.millrace.runtime.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Article;
import dev.millrace.api.CopyPlan;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.NotCopied;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Code;
import dev.millrace.disk.LocalDisk;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.testing.Rig;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderPlanTest {
    private final Millrace millrace = Millrace.load();

    @TempDir
    Path home;

    private Path source;
    private TestDatabase copy;

    @BeforeEach
    void makeSource() throws IOException {
        source = Files.createDirectories(home.resolve("source"));
        copy = TestDatabase.sqlite(home.resolve("copy.db"));
        for (String name : List.of("ord2023", "ord2024", "ord_old", "secrets")) {
            table(name);
        }
    }

    @Test
    void patternsChooseTablesAndKeysAndWhatIsNeitherChosenNorExcludedIsCounted() {
        TestTables.create(source.resolve("ordnotes.dbf"), "NO N3").append(1);
        MirrorPlan plan = plan().tables(List.of("ORD*"))
                .excluded(List.of("*_old"))
                .keys(Map.of("*", List.of("code"), "ord2024", List.of("id")))
                .build();

        CopyPlan planned = millrace.check(plan).plan();
        Run run = run(plan);

        assertThat(run.mirror().tables())
                .extracting(TableSurvey::name, TableSurvey::key)
                .containsExactlyInAnyOrder(
                        tuple("ord2023", List.of("CODE")),
                        tuple("ord2024", List.of("ID")),
                        tuple("ordnotes", List.of("NO")));
        assertThat(planned.tables().stream().map(CopyPlan.Copied::targetName))
                .containsExactlyInAnyOrderElementsOf(copied());
        assertThat(planned.leftOut()).extracting(NotCopied::name).containsExactly("ord_old");
        assertThat(planned.notCarried()).extracting(NotCopied::name).containsExactly("secrets");
        assertThat(run.status().notCopied()).extracting(NotCopied::name).containsExactly("secrets");
    }

    @Test
    void anExclusionOutlastsItsRunUntilTheTableIsNamedInFull() {
        run(plan().excluded(List.of("sec*")).build());
        assertThat(run(plan().excluded(List.of("ord_old")).build()).status().notCopied())
                .isEmpty();
        TestTables.open(source.resolve("ord_old.dbf")).append(2, "b");
        run(plan().build());
        assertThat(copied()).doesNotContain("secrets");
        assertThat(copy.query("SELECT id FROM ord_old")).containsExactly("1");

        run(plan().tables(List.of("secrets")).build());
        TestTables.open(source.resolve("secrets.dbf")).append(2, "b");
        run(plan().build());
        assertThat(copy.query("SELECT id FROM secrets ORDER BY id")).containsExactly("1", "2");

        assertThat(run(plan().excluded(List.of("s*")).build()).mirror().leftOut())
                .extracting(NotCopied::name)
                .containsExactlyInAnyOrder("ord_old", "secrets");
    }

    @Test
    void excludingATableThatIsBeingCopiedLeavesTheOthersFlowing() {
        run(plan().build());
        TestTables.open(source.resolve("ord2023.dbf")).append(2, "b");
        TestTables.open(source.resolve("secrets.dbf")).append(2, "b");

        assertThat(run(plan().excluded(List.of("secrets")).build()).status().notCopied())
                .isEmpty();

        assertThat(copy.query("SELECT id FROM ord2023 ORDER BY id")).containsExactly("1", "2");
        assertThat(copy.query("SELECT id FROM secrets")).containsExactly("1");
    }

    @Test
    void aMistakeInAPatternLeavesNothingBehind() {
        Map<MirrorPlan.Builder, String> mistakes = Map.of(
                plan().excluded(List.of("secret")), "no table secret",
                plan().tables(List.of("inv*")), "no table inv*",
                plan().excluded(List.of("*")), "Every table is excluded",
                plan().keys(Map.of("ord*", List.of("idd"))), "has the key idd",
                plan().tables(List.of("secrets")).excluded(List.of("SECRETS")), "both",
                plan().targetSchema("sales"), "schemas");
        mistakes.forEach((plan, words) ->
                assertThatThrownBy(() -> millrace.mirror(plan.build())).hasMessageContaining(words));
        assertThat(home.toFile().list()).containsExactly("source");
    }

    @Test
    void aNewTableThatMatchesAPatternIsTakenInWithThePatternsKey() {
        run(plan().tables(List.of("ord*"))
                .excluded(List.of("*_old"))
                .keys(Map.of("ord*", List.of("code")))
                .build());
        try (Engine engine = millrace.open(dictionary())) {
            String publication =
                    engine.setup().definitions().subscriptions().getFirst().publication();
            engine.setup().apply(new Edit.DropArticle(publication, "ord2023"));
        }
        for (String name : List.of("ord2025", "ord2025_old", "other")) {
            table(name);
        }

        try (Engine engine = millrace.open(dictionary())) {
            Rig.await(
                    "it is taken in",
                    () -> engine.setup().definitions().table("ord2025").isPresent());
            engine.replication().process();
            assertThat(engine.setup().definitions().articles())
                    .extracting(Article::table, Article::identity)
                    .containsExactlyInAnyOrder(tuple("ord2024", List.of("CODE")), tuple("ord2025", List.of("CODE")));
        }
        assertThat(copy.query("SELECT id FROM ord2025")).containsExactly("1");
    }

    @Test
    void twoRunsAtOnceShareOneEngineAndOneSubscription() {
        CountDownLatch start = new CountDownLatch(1);
        List<CompletableFuture<Mirror>> runs = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> {
                            Rig.await("both have started", () -> start.getCount() == 0);
                            return millrace.mirror(plan().build());
                        },
                        work -> Thread.ofPlatform().start(work)))
                .limit(2)
                .toList();
        start.countDown();

        try (Engine one = runs.getFirst().join().engine();
                Engine other = runs.getLast().join().engine()) {
            assertThat(one.isAttached()).isNotEqualTo(other.isAttached());
            assertThat(other.replication().process().subscriptions()).hasSize(1);
        }
        assertThat(copied()).hasSize(4);
    }

    @Test
    void aChangedParameterFindsTheSameDictionaryEvenOneThatWasNamedAfterItsParameters() throws IOException {
        String folder = home.resolve("branch").toString();
        Mirrors mirrors = new Mirrors(millrace, new LocalDisk(), InstantSource.system(), home.resolve("data"));
        String digest = Connectors.digest(source.toRealPath() + "\n" + folder + "?locks=foxpro");
        Path old = home.resolve("data/dictionaries/source-" + digest + "/source.add");
        run(MirrorPlan.of(source, folder + "?locks=foxpro").withDictionary(old));

        for (String address : List.of(folder + "?locks=clipper", folder)) {
            Mirror mirror = mirrors.setUp(MirrorPlan.of(source, address));
            try (Engine engine = mirror.engine()) {
                assertThat(engine.dictionary()).isEqualTo(old.toRealPath());
                assertThat(engine.setup().definitions().subscriptions())
                        .extracting(Subscription::target)
                        .containsExactly(folder + "?locks=clipper");
                assertThat(engine.replication()
                                .process()
                                .subscriptions()
                                .getFirst()
                                .state())
                        .isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
            }
        }
    }

    @Test
    void workFilesAreListedAndStayBehindUnlessOneIsNamed() {
        table("secrets - Copy");
        Run run = run(plan().build());
        assertThat(run.mirror().leftOut())
                .extracting(NotCopied::reason)
                .containsExactly("secrets - Copy.dbf is a backup.");
        assertThat(run.status().notCopied()).isEmpty();

        run(plan().tables(List.of("secrets - Copy")).build());
        assertThat(copied()).contains("secrets - copy");
    }

    @Test
    void aContainersLongNamesReachADatabaseWhileAFolderKeepsTheShortOnes() {
        Path container = expenses();
        MirrorPlan plan = MirrorPlan.builder(container.toString(), copy.address())
                .dictionary(dictionary())
                .build();

        CopyPlan planned = millrace.check(plan).plan();
        run(plan);
        run(MirrorPlan.of(container, home.resolve("branch").toString()).withDictionary(dictionary()));

        assertThat(planned.tables())
                .filteredOn(table -> table.name().equals("expense categories"))
                .singleElement()
                .satisfies(
                        table -> assertThat(table.renamedColumns()).contains(entry("EXPENSECAT", "expensecategoryid")));
        assertThat(planned.statements())
                .anyMatch(sql -> sql.startsWith("CREATE TABLE") && sql.contains("expensecategoryid"));
        assertThat(columnsOf("expense_categories")).contains("expensecategoryid");
        assertThat(millrace.openTable(home.resolve("branch/expense categories.dbf"), "")
                        .schema()
                        .columnNames())
                .contains("EXPENSECAT");
    }

    @Test
    void aDictionaryOfTheFirstReleaseKeepsItsNamesAndKeysAndIsToldOfTheDeclaredKey() {
        Path folder = expenses().getParent();
        TestTables.create(folder.resolve("log.dbf"), "KIND C1").appendAll(List.of(List.of("a"), List.of("a")));
        // What its mirror stored: definitions, and no settings beside them.
        try (Engine engine = millrace.create(dictionary(), folder)) {
            engine.setup()
                    .apply(List.of(
                            new Edit.CreatePublication(new Publication("mirror", "", true)),
                            new Edit.CreateArticle(Article.of("mirror", "expense categories", List.of("EXPENSECA2"))),
                            new Edit.CreateSubscription(Subscription.of("copy", "mirror", copy.address()))));
        }

        for (int i = 0; i < 2; i++) {
            Mirror mirror = run(MirrorPlan.of(folder, copy.address()).withDictionary(dictionary()))
                    .mirror();
            assertThat(mirror.warnings().get("expense categories").code()).isEqualTo(Code.KEY_DIFFERS);
        }

        assertThat(copy.query("SELECT name FROM pragma_table_info('expense categories') WHERE pk"))
                .containsExactly("expenseca2");
        assertThat(columnsOf("expense reports")).isNotEmpty().allMatch(name -> name.length() <= 10);
        assertThat(copied()).doesNotContain("log");
    }

    private record Run(Mirror mirror, SubscriptionStatus status) {}

    private Run run(MirrorPlan plan) {
        Mirror mirror = millrace.mirror(plan);
        try (Engine engine = mirror.engine()) {
            SubscriptionStatus status = engine.replication()
                    .process()
                    .subscription(mirror.subscription())
                    .orElseThrow();
            assertThat(status.state()).as("%s", status.problem()).isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
            return new Run(mirror, status);
        }
    }

    private Path expenses() {
        return Shared.copy("tables/public/vfp-expenses", home.resolve("expenses"))
                .resolve("EXPENSES.DBC");
    }

    private void table(String name) {
        TestTables.create(source.resolve(name + ".dbf"), "ID N3, CODE C3").append(1, "a");
    }

    private List<String> copied() {
        return copy.query("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'millrace%'");
    }

    private List<String> columnsOf(String table) {
        return copy.query("SELECT name FROM pragma_table_info('%s')".formatted(table));
    }

    private Path dictionary() {
        return home.resolve("state/shop.add");
    }

    private MirrorPlan.Builder plan() {
        return MirrorPlan.builder(source.toString(), copy.address()).dictionary(dictionary());
    }
}
