package dev.millrace.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Definitions;
import dev.millrace.api.Direction;
import dev.millrace.api.DirtRule;
import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogEditsTest extends CatalogFixture {
    private static final List<String> ID = List.of("ID");

    static Stream<Arguments> badArticles() {
        Article.Columns all = Article.Columns.ALL;
        return Stream.of(
                Arguments.of(Code.INVALID_ARGUMENT, article(" ", "customers", "", ID, "", all)),
                Arguments.of(Code.INVALID_ARGUMENT, article("a::b", "customers", "", ID, "", all)),
                Arguments.of(Code.LIMIT_EXCEEDED, article("é".repeat(97), "customers", "", ID, "", all)),
                Arguments.of(Code.DUPLICATE_NAME, article("A_SCRATCH", "customers", "", ID, "", all)),
                Arguments.of(Code.DUPLICATE_NAME, article("a", "customers", "Scratch", ID, "", all)),
                Arguments.of(Code.NO_SUCH_TABLE, article("a", "nothing", "", ID, "", all)),
                Arguments.of(Code.NO_IDENTITY, article("a", "customers", "", List.of(), "", all)),
                Arguments.of(Code.NO_IDENTITY, article("a", "customers", "", List.of("NAME"), "", all)),
                Arguments.of(Code.NO_SUCH_COLUMN, article("a", "customers", "", List.of("NO"), "", all)),
                Arguments.of(Code.INVALID_ARGUMENT, article("a", "customers", "", List.of("ID", "id"), "", all)),
                Arguments.of(Code.INVALID_ARGUMENT, article("a", "customers", "", List.of("ID", "_recno"), "", all)),
                Arguments.of(Code.NO_IDENTITY, article("a", "notes", "", List.of("BODY"), "", all)),
                Arguments.of(Code.BAD_EXPRESSION, article("a", "customers", "", ID, "ID = ", all)),
                Arguments.of(
                        Code.NO_SUCH_COLUMN,
                        article(
                                "a",
                                "customers",
                                "",
                                ID,
                                "",
                                new Article.Columns(List.of(), List.of("NAM"), Map.of(), List.of()))),
                Arguments.of(
                        Code.DUPLICATE_NAME,
                        article(
                                "a",
                                "customers",
                                "",
                                ID,
                                "",
                                new Article.Columns(List.of(), List.of(), Map.of("NAME", "id"), List.of()))));
    }

    @ParameterizedTest
    @MethodSource("badArticles")
    void anArticleMeetsTheSameChecksOnEditAsOnCreate(Code code, Article bad) {
        assertRefused(code, new Edit.CreateArticle(bad));

        catalog.apply(new Edit.CreateArticle(
                article("good", "scratch", "good", List.of("_RECNO"), "_recno > 0", Article.Columns.ALL)));
        assertRefused(code, new Edit.AlterArticle("GOOD", bad));
    }

    @Test
    void otherDefinitionsAreCheckedToo() {
        assertRefused(Code.DUPLICATE_NAME, new Edit.CreatePublication(new Publication("SALES", "", true)));
        assertRefused(Code.DUPLICATE_NAME, new Edit.AlterPublication("spare", new Publication("Sales", "", true)));
        assertRefused(
                Code.LIMIT_EXCEEDED, new Edit.AlterPublication("sales", new Publication("s".repeat(195), "", true)));
        assertRefused(Code.STILL_IN_USE, new Edit.DropPublication("sales"));
        assertRefused(Code.NOT_FOUND, new Edit.CreateSubscription(Subscription.of("s", "nothing", "x")));
        assertRefused(Code.INVALID_ARGUMENT, new Edit.CreateSubscription(Subscription.of("s", "sales", " ")));
        assertRefused(
                Code.DUPLICATE_NAME, new Edit.AlterSubscription("branch", Subscription.of("Standby", "sales", "x")));
        assertRefused(
                Code.UNKNOWN_CODE_PAGE, new Edit.AlterTable("notes", new TableEntry("notes", "notes.dbf", "klingon")));
    }

    @Test
    void editsAreSavedAllOrNone() {
        assertRefused(Code.NOT_FOUND, new Edit.DropSubscription("branch"), new Edit.DropSubscription("branch"));
    }

    @Test
    void whatOpenAdsHasNoPlaceForSurvivesARestart() {
        Article article = new Article(
                "spare",
                "a",
                "customers",
                "clients",
                ID,
                "NAME <> 'x'",
                false,
                new Article.Columns(List.of("NAME"), List.of(), Map.of("NAME", "title"), List.of()),
                new Article.Merging(true, false),
                ConflictRule.DEFAULT,
                Direction.BOTH,
                Map.of(),
                false);
        Subscription subscription = new Subscription(
                "s",
                "spare",
                "kafka://later",
                "me",
                "why",
                true,
                0,
                Map.of(Dirt.BAD_DATE, DirtRule.NULL),
                Duration.ofHours(2),
                List.of(),
                false,
                0,
                false,
                Map.of(),
                null);
        catalog.apply(List.of(
                new Edit.AlterTable("customers", new TableEntry("customers", "customers.dbf", "850")),
                new Edit.AlterPublication("spare", new Publication("spare", "", false)),
                new Edit.CreateArticle(article),
                new Edit.CreateSubscription(subscription)));

        Definitions read = Catalog.read(disk, dictionary);

        assertThat(read).isEqualTo(catalog.definitions()).isEqualTo(reopened().definitions());
        assertThat(read.articles()).contains(article);
        assertThat(read.subscriptions()).contains(subscription);
        assertThat(read.publications()).contains(new Publication("spare", "", false));
        assertThat(read.table("CUSTOMERS").orElseThrow().encoding()).isEqualTo("IBM850");
    }

    @Test
    void referencesAreStoredInTheSpellingThatOpenAdsFinds() throws IOException {
        catalog.apply(new Edit.CreateArticle(Article.of("SPARE", "Customers", ID)));

        assertThat(row("Article", "spare::Customers").rawJson())
                .isEqualTo(
                        "{\"pub\":\"spare\",\"table\":\"customers\",\"filter\":\"\",\"enabled\":1,\"idcols\":\"ID\"}");
    }

    @Test
    void renamesCarryTheirDependants() throws IOException {
        String id = catalog.subscriptionId("branch");

        catalog.apply(List.of(
                new Edit.AlterPublication("sales", new Publication("trade", "", true)),
                new Edit.AlterTable("customers", new TableEntry("clients", "customers.dbf", "")),
                new Edit.AlterSubscription("branch", Subscription.of("north", "trade", "../subscriber"))));

        Definitions now = reopened().definitions();
        assertThat(now.problems()).isEmpty();
        assertThat(now.subscriptionsOf("trade")).hasSize(2);
        assertThat(now.article("trade", "a_customers").orElseThrow())
                .returns("clients", Article::table)
                .returns("customers", Article::nameInTarget);
        assertThat(row("FieldProp", "clients").key()).isEqualTo("NAME");
        assertThat(row("Perm", "clients").key()).isEqualTo("replicators");
        assertThat(reopened().subscriptionId("north")).isEqualTo(id);
    }

    @Test
    void aSubscriptionMadeAgainIsANewOne() {
        String id = catalog.subscriptionId("standby");
        catalog.setPassword("standby", "old");

        catalog.apply(
                List.of(new Edit.DropSubscription("standby"), new Edit.CreateSubscription(subscription("standby"))));

        assertThat(reopened().subscriptionId("standby")).isNotEqualTo(id);
        assertThat(catalog.hasPassword("standby")).isFalse();
        assertThat(subscription("standby").replqLsn()).isZero();
    }

    @Test
    void anArticleWhoseTableIsGoneCanStillBeSwitchedOff() throws IOException {
        Files.delete(folder.resolve("notes.dbf"));
        Article off = new Article(
                "sales",
                "a_notes",
                "notes",
                "",
                List.of("NOTE_NO"),
                "",
                false,
                Article.Columns.ALL,
                Article.Merging.NONE,
                ConflictRule.DEFAULT,
                Direction.BOTH,
                Map.of(),
                false);

        catalog.apply(new Edit.AlterArticle("a_notes", off));

        assertThat(catalog.definitions().articles()).contains(off);
    }

    @Test
    void thousandsOfEditsAreOneSave() {
        List<Edit> edits = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            edits.add(new Edit.AddTable(new TableEntry("t" + i, "customers.dbf", "")));
            edits.add(new Edit.CreateArticle(Article.of("spare", "t" + i, ID)));
        }
        AtomicInteger changes = new AtomicInteger();
        catalog.onChange(changes::incrementAndGet);

        catalog.apply(edits);

        assertThat(changes).hasValue(1);
        assertThat(reopened().definitions().articlesOf("spare")).hasSize(2001);
    }

    @Test
    void aNewDictionaryListsItsTablesAndReplacesNothing() {
        Path made = folder.resolve("new/made.add");
        List<TableEntry> tables = List.of(new TableEntry("Notes", "..\\NOTES", "IBM437"));

        Catalog.create(disk, made, tables);

        assertThat(Catalog.read(disk, made).tables()).isEqualTo(tables);
        assertThat(Catalog.tableFile(disk, made, "notes")).contains(folder.resolve("notes.dbf"));
        assertThat(Catalog.tableFile(disk, made, "other")).isEmpty();
        assertThatThrownBy(() -> Catalog.create(disk, made, List.of())).hasMessageContaining("exists already");
    }

    @Test
    void aPathTooLongForOpenAdsIsKeptWholeAndNeverCut() throws IOException {
        TableEntry far = new TableEntry("far", "deep/".repeat(30) + "far.dbf", "");

        catalog.apply(new Edit.AddTable(far));

        assertThat(reopened().definitions().tables()).contains(far);
        assertThat(Catalog.tableFile(disk, dictionary, "far")).contains(folder.resolve(far.path()));
        assertThat(row("Table", "far").key()).doesNotContain("deep");
    }

    private void assertRefused(Code code, Edit... edits) {
        Definitions before = catalog.definitions();

        assertThat(catalog.check(List.of(edits)).map(Problem::code)).contains(code);
        assertThat(catchThrowableOfType(ProblemException.class, () -> catalog.apply(List.of(edits)))
                        .code())
                .isEqualTo(code);

        assertThat(catalog.definitions()).isSameAs(before).isEqualTo(Catalog.read(disk, dictionary));
    }
}
