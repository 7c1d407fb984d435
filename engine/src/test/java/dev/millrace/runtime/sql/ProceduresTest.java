package dev.millrace.runtime.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Definitions;
import dev.millrace.api.Direction;
import dev.millrace.api.DirtRule;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.StatementResult;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.change.Problem;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestTables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProceduresTest extends SqlFixture {
    @Test
    void thePlannedProceduresCreateModifyListAndDrop() {
        run("""
                EXECUTE PROCEDURE sp_CreatePublication('p', 'it''s; -- text');
                EXECUTE PROCEDURE sp_CreateArticle('p', 'a', 'orderlines', 'lines', 'ORDER_NO;LINE', 'QTY > 1');
                EXECUTE PROCEDURE sp_CreateSubscription('s', 'p', '../subscriber', 'me', 'secret');
                EXECUTE PROCEDURE sp_ModifyPublicationProperty('P', 'enabled', FALSE);
                EXECUTE PROCEDURE sp_ModifyArticleProperty('p', 'A', 'ENABLED', 0);
                EXECUTE PROCEDURE sp_ModifySubscriptionProperty('s', 'TARGET', '../other');
                EXECUTE PROCEDURE sp_TestReplicationConnection('../subscriber');
                """);

        assertThat(query("EXECUTE PROCEDURE sp_GetReplicationEntryDetails()"))
                .contains(
                        "PUBLICATION|p||false|it's; -- text",
                        "ARTICLE|a|p|false|orderlines",
                        "SUBSCRIPTION|s|p|true|../other");
        assertThat(query("EXECUTE PROCEDURE sp_GetReplicationEntryDetails('article', 'p::a')"))
                .hasSize(1);
        assertThat(engine.setup().hasPassword("s")).isTrue();

        run("""
                EXECUTE PROCEDURE sp_DropSubscription('s');
                EXECUTE PROCEDURE sp_DropArticle('p', 'a');
                EXECUTE PROCEDURE sp_DropPublication('p');
                EXECUTE PROCEDURE sp_DeleteReplicationEntry('SUBSCRIPTION', 'standby');
                EXECUTE PROCEDURE sp_DeleteReplicationEntry('ARTICLE', 'a_notes');
                EXECUTE PROCEDURE sp_DeleteReplicationEntry('PUBLICATION', 'spare');
                """);
        assertThat(run("EXECUTE PROCEDURE sp_GetReplicationEntryDetails").rows())
                .extracting(row -> row.get(1))
                .containsExactly("sales", "a_customers", "a_lines", "branch");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            5000 | sp_CreatePublication('SALES')
            5000 | sp_CreatePublication('')
            5000 | sp_CreatePublication()
            5000 | sp_DropPublication('sales')
            5018 | sp_DropPublication('nothing')
            5018 | sp_TestReplicationConnection('../absent', 'me', 'hunter2')
            5066 | sp_CreateArticle('spare', 'a', 'nothing', '', 'ID')
            5063 | sp_CreateArticle('spare', 'a', 'customers', '', 'NO')
            5000 | sp_CreateArticle('spare', 'a', 'customers', '', '')
            5000 | sp_CreateSubscription('branch', 'sales', 'x', 'me', 'hunter2')
            5000 | sp_ModifySubscriptionProperty('branch', 'hunter2', 'PASSWORD')
            5000 | sp_ModifySubscriptionProperty('branch', 'ENABLED', 'hunter2')
            5000 | sp_ModifySubscriptionProperty('branch', 'RULES', 'BAD_DATE=hunter2')
            5000 | sp_ModifySubscriptionProperty('branch', 'COMPARE_EVERY', 'hunter2')
            5000 | sp_hunter2()
            7200 | sp_ModifySubscriptionProperty('branch', 'PASSWORD', hunter2)
            7200 | sp_ModifySubscriptionProperty('branch', 'PASSWORD', 'hunter2)
            7200 | sp_ModifySubscriptionProperty('branch', 'PASSWORD', 'a') 'hunter2'
            7200 | sp_ModifyArticleProperty('sales', 'a_customers', 'FILTER', 'NAME = ''a'' ''hunter2''')
            5004 | sp_ModifySubscriptionProperty('branch', 'TLS', TRUE)
            5004 | sp_CreateSubscription('s', 'sales', 'x', 'me', 'hunter2', 'q', FALSE, '', 4)
            5004 | sp_ProcessReplicationQueues(2)
            5004 | sp_DeleteReplicationEntry('branch', 1)
            """)
    void aRefusalHasItsNumberChangesNothingAndQuotesNoSecret(int number, String call) {
        Definitions before = definitions();

        Problem problem = failure("EXECUTE PROCEDURE " + call);

        assertThat(problem.code().number()).as("%s", problem).isEqualTo(number);
        assertThat(problem.toString()).doesNotContain("hunter2");
        assertThat(definitions()).isEqualTo(before);
    }

    @Test
    void withNoDictionaryOnlyAConnectionTestSucceeds() {
        List<StatementResult> results = Millrace.load()
                .execute(
                        "EXECUTE PROCEDURE sp_TestReplicationConnection('%s'); EXECUTE PROCEDURE sp_CreatePublication('p')"
                                .formatted(folder));

        assertThat(results.getFirst().problem()).isNull();
        assertThat(results.getLast().problem())
                .isNotNull()
                .returns(5004, problem -> problem.code().number())
                .asString()
                .contains("no DD");
    }

    @Test
    void sapFormsAreUnderstoodAndShownInItsViews() {
        run("""
                EXECUTE PROCEDURE sp_CreatePublication('p', NULL, 0);
                EXECUTE PROCEDURE sp_CreateArticle('p', 'customers', NULL, 'ACTIVE = TRUE', 1);
                EXECUTE PROCEDURE sp_CreateArticle('p', 'notes', NULL, NULL, 2);
                EXECUTE PROCEDURE sp_ModifyArticleProperty('p', 'customers', 'Exclude_Columns', 'SINCE');
                EXECUTE PROCEDURE sp_ModifyArticleProperty('p', 'customers', 'INCLUDE_COLUMNS', 'NAME, BALANCE');
                EXECUTE PROCEDURE sp_ModifyArticleProperty('p', 'customers', 'INSERT_MERGE', 'True');
                EXECUTE PROCEDURE sp_CreateSubscription('s', 'p', '../subscriber', 'me', NULL, 'queue.adt', NULL, TRUE, 'why', 1);
                EXECUTE PROCEDURE sp_ModifySubscriptionProperty('s', 'PAUSED', 'True');
                """);

        assertThat(query("SELECT * FROM system.publicationarticles WHERE Parent = 'p' ORDER BY Name"))
                .containsExactly(
                        "customers|p|ID|ACTIVE = TRUE|NAME;BALANCE||false|true", "notes|p|NOTE_NO||||false|false");
        assertThat(query(
                        "SELECT Target_UserName, Comment, Paused, [TCP/IP] FROM SYSTEM.Subscriptions WHERE Name = 's'"))
                .containsExactly("me|why|true|false");
        assertThat(query("SELECT COUNT(*) FROM system.publications")).containsExactly("3");
        assertThat(query("EXECUTE PROCEDURE sp_TestReplicationConnection('s')")).containsExactly("0|");
        run("EXECUTE PROCEDURE sp_ModifySubscriptionProperty('s', 'TARGET', 'shop.am')");
        assertThat(query("EXECUTE PROCEDURE sp_TestReplicationConnection('s')").getFirst())
                .doesNotStartWith("0");
    }

    @Test
    void sapsDeleteOfAnEntrySkipsTheStoppedTransaction() {
        run("EXECUTE PROCEDURE sp_ProcessReplicationQueues(1)");
        TestTables copy = TestTables.open(folder.resolve("subscriber/notes.dbf"));
        copy.append(3, "in the way");
        run("INSERT INTO notes VALUES (3, 'clashes'), (4, 'goes with it'); INSERT INTO notes VALUES (5, 'later')");
        assertThat(failure("EXECUTE PROCEDURE sp_ProcessReplicationQueues()").code())
                .isEqualTo(Code.KEY_EXISTS);
        long lsn =
                engine.repairs().stoppedChange("branch").orElseThrow().change().lsn();
        assertThat(query("EXECUTE PROCEDURE sp_GetReplicationEntryDetails('branch', %d, FALSE, FALSE)".formatted(lsn)))
                .contains(lsn + "|INSERT|notes|NOTE_NO=3|BODY|null|clashes");
        assertThat(failure("EXECUTE PROCEDURE sp_DeleteReplicationEntry('branch', 999)")
                        .message())
                .contains("entry " + lsn);

        run("EXECUTE PROCEDURE sp_DeleteReplicationEntry('branch', %d); EXECUTE PROCEDURE sp_ProcessReplicationQueues()"
                .formatted(lsn));

        assertThat(copy.rows()).endsWith("3|in the way", "5|later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aScriptRunsUpToItsFirstFailureHoweverItWasSaved(String lineEnd) {
        String script = """
                \uFEFF-- it's a comment; really
                execute procedure SP_CREATEPUBLICATION( 'one' );;
                /* two
                   lines; */ Execute\u00A0Procedure sp_CreatePublication('two'); // more
                EXECUTE PROCEDURE sp_CreatePublication('ONE');
                EXECUTE PROCEDURE sp_CreatePublication('never')\u001A""";

        List<StatementResult> results = engine.statements().execute(script.replace("\n", lineEnd));

        assertThat(results).extracting(StatementResult::line).containsExactly(2, 4, 5);
        assertThat(results.getLast().problem()).isNotNull().returns(Code.DUPLICATE_NAME, Problem::code);
        assertThat(definitions().publications())
                .extracting(Publication::name)
                .containsExactly("one", "sales", "spare", "two");
    }

    @Test
    void anExportRecreatesEverySettingButNoPassword() {
        engine.setup().apply(everyKindOfSetting());
        String script = engine.statements().export();

        try (Engine other =
                Millrace.load().create(folder.resolve("publisher/other.add"), folder.resolve("publisher"))) {
            assertThat(other.statements().execute(script))
                    .allSatisfy(result -> assertThat(result.problem()).isNull());

            assertThat(other.setup().definitions())
                    .usingRecursiveComparison()
                    .ignoringFields("subscriptions.replqLsn", "tables")
                    .isEqualTo(definitions());
            assertThat(other.setup().definitions().tables())
                    .containsAll(definitions().tables());
        }
        assertThat(script).doesNotContain("hunter2");
    }

    @Test
    void whatIsShownForEditsHasTheirEffect() {
        String script = engine.statements().show(everyKindOfSetting());

        try (Engine twin = Engine.open(
                Shared.copy("openads/publisher", folder.resolve("twin")).resolve("shop.add"))) {
            twin.setup().apply(everyKindOfSetting());
            run(script);

            assertThat(definitions()).isEqualTo(twin.setup().definitions());
        }
        assertThat(script).doesNotContain("hunter2");
    }

    private static List<Edit> everyKindOfSetting() {
        return List.of(
                new Edit.AlterTable("customers", new TableEntry("clients", "customers.dbf", "ISO-8859-1")),
                new Edit.AddTable(new TableEntry("memos", "notes.dbf", "IBM850")),
                new Edit.AlterPublication("spare", new Publication("o'dd; name", "two\r\nlines", false)),
                new Edit.AlterArticle(
                        "a_lines",
                        new Article(
                                "sales",
                                "lines",
                                "orderlines",
                                "ol",
                                List.of("_recno"),
                                "ITEM <> 'it''s'",
                                false,
                                new Article.Columns(
                                        List.of(),
                                        List.of("PAID"),
                                        Map.of("QTY", "how many", "ITEM", "what"),
                                        List.of()),
                                new Article.Merging(true, true),
                                ConflictRule.DEFAULT,
                                Direction.BOTH,
                                Map.of(),
                                false)),
                new Edit.CreateArticle(new Article(
                        "o'dd; name",
                        "c",
                        "clients",
                        "",
                        List.of("ID"),
                        "NAME <> 'Café'",
                        true,
                        new Article.Columns(List.of("NAME", "SINCE"), List.of(), Map.of(), List.of()),
                        Article.Merging.NONE,
                        ConflictRule.DEFAULT,
                        Direction.BOTH,
                        Map.of(),
                        false)),
                new Edit.DropArticle("sales", "a_notes"),
                new Edit.AlterSubscription(
                        "branch",
                        new Subscription(
                                "north",
                                "sales",
                                "sqlite:x.db",
                                "",
                                "",
                                true,
                                0,
                                Map.of(),
                                Duration.ZERO,
                                List.of(),
                                false,
                                0,
                                false,
                                Map.of(),
                                null)),
                new Edit.CreateSubscription(new Subscription(
                        "db",
                        "o'dd; name",
                        "mariadb://me:hunter2@host/db",
                        "me",
                        "why",
                        false,
                        0,
                        Map.of(Dirt.BAD_DATE, DirtRule.NULL, Dirt.INNER_NUL, DirtRule.TEXT),
                        Duration.ofMinutes(90),
                        List.of(),
                        false,
                        0,
                        false,
                        Map.of(),
                        null)));
    }
}
