package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Decision;
import dev.millrace.api.Definitions;
import dev.millrace.api.ExtensionSetup;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnRuleTest {
    private static final String CARD = "411122223333";

    @TempDir
    Path home;

    private Rig rig;

    @BeforeEach
    void publish() {
        rig = new Rig(home);
        rig.published("pay", "ID N5, CARD C16, PIN N4, QTY N3").append(1, CARD + "4444", 9876, 3);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void noPathTakesAMaskedValueToAnyKindOfTarget() throws IOException {
        setRules();
        TestDatabase database =
                TestDatabase.sqlite(Files.createDirectories(home.resolve("out")).resolve("report.db"));
        rig.subscribe("report", database.address());
        rig.subscribe("folder", "../out/folder");
        rig.subscribe("events", "jsonl:../out/events.jsonl");
        rig.settle();

        rig.sql("UPDATE pay SET CARD = '%s5555', QTY = 4 WHERE ID = 1".formatted(CARD));
        database.execute("insert into pay (id) values (2), (3)");
        rig.sql("INSERT INTO pay (ID, CARD, PIN, QTY) VALUES (2, '%s6666', 9876, 1)".formatted(CARD));
        rig.sql("INSERT INTO pay (ID, CARD, PIN, QTY) VALUES (3, '%s7777', 9876, 1)".formatted(CARD));
        rig.sql("INSERT INTO pay (ID, CARD, PIN, QTY) VALUES (4, '%s8888', 9876, 1); DELETE FROM pay WHERE ID = 4"
                .formatted(CARD));
        decide(Decision.Kind.OVERWRITE);
        long skipped = decide(Decision.Kind.SKIP);
        rig.settle();
        rig.repairs().replay("report", skipped);
        assertThat(rig.repairs().compare("report").differenceCount()).isZero();
        database.execute("delete from pay where id = 1");
        assertThat(rig.repairs().repair("report").differenceCount()).isOne();

        assertThat(database.query("select id, card, pin is null, branch, twice from pay order by id"))
                .containsExactly(
                        "1|************5555|1|north|8", "2|************6666|1|north|2", "3|************7777|1|north|2");
        assertThat(rig.repairs().compare("folder").differenceCount()).isZero();
        assertThat(TestTables.open(home.resolve("out/folder/pay.dbf")).rows().toString())
                .contains("************5555", "north");
        try (Stream<Path> files = Files.walk(home.resolve("out"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                        .as("%s", file)
                        .doesNotContain(CARD, "\"PIN\":9876");
            }
        }
    }

    @Test
    void aRuleThatIsAddedLaterRewritesTheRowsThatAreThere() {
        TestDatabase database = rig.subscribeSqlite("report");
        rig.settle();

        setRules();
        rig.settle();

        assertThat(database.query("select card, pin is null, branch, twice from pay"))
                .containsExactly("************4444|1|north|6");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sp_SetColumnRule('all', 'pay', 'CRAD', 'MASK')",
                "sp_SetColumnRule('all', 'pay', 'CARD', 'MASK'",
                "sp_ModifyArticleProperty('all', 'pay', 'EXCLUDE_COLUMNS', 'CRAD')",
                "sp_AddExtension('reprot', 'hide', 'hide.jar')",
                "sp_CreatePublication('all'); EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', 'CARD', 'MASK')"
            })
    void aScriptThatFailsAheadOfWhatItHidesPublishesNothing(String slip) {
        assertThat(rig.engine().statements().execute("""
                        EXECUTE PROCEDURE sp_CreateSubscription('report', 'all', 'sqlite:../report.db');
                        EXECUTE PROCEDURE %s;""".formatted(slip)))
                .singleElement()
                .satisfies(failure -> {
                    assertThat(failure.line()).isEqualTo(2);
                    assertThat(failure.problem().remedy()).contains("from line 1");
                });
        assertThat(rig.engine().setup().definitions().subscriptions()).isEmpty();
    }

    @Test
    void aRuleThatCouldLeakOrCannotWorkIsRefused() {
        setRules();

        Map.of(
                        "'ID', 'MASK'", "identifies rows",
                        "'COPY', 'COMPUTED', 'LEFT(CARD, 12)'", "which is masked",
                        "'PIN', 'MASK', '2'", "last characters of a text",
                        "'CRAD', 'MASK'", "no column CRAD",
                        "'QTY', 'CONSTANT', '1000'", "does not fit",
                        "'NEW', 'CONSTANT', 'x', 'VARCHAR'", "no such type")
                .forEach((rule, reason) -> assertThat(rig.engine()
                                .statements()
                                .execute("EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', %s)".formatted(rule))
                                .getLast()
                                .problem()
                                .message())
                        .contains(reason));
    }

    @Test
    void theExportedScriptBringsRulesAndExtensionsBackWithoutSecrets() {
        setRules();
        rig.subscribeSqlite("report");
        rig.sql("""
                EXECUTE PROCEDURE sp_AddExtension('report', 'second', 'it''s.jar', 'com.example.Two');
                EXECUTE PROCEDURE sp_AddExtension('report', 'first', 'one.jar');
                EXECUTE PROCEDURE sp_ModifyExtensionProperty('report', 'first', 'POSITION', 1);
                EXECUTE PROCEDURE sp_ModifyExtensionProperty('report', 'first', 'TIME_LIMIT', '2m');
                EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'table', 'a;b=c');
                EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'apiToken', 'hunter2');
                EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'api_key', 'hunter2');
                EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'url', 'jdbc:x://db?password=hunter2');
                EXECUTE PROCEDURE sp_ModifySubscriptionProperty('report', 'COMMENT', 'keeps its extensions');""");
        String script = rig.engine().statements().export();
        rig.sql("EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'apiToken')");
        rig.sql("EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'api_key')");
        rig.sql("EXECUTE PROCEDURE sp_SetExtensionSetting('report', 'first', 'url')");
        rig.restart();
        Definitions before = rig.engine().setup().definitions();

        rig.sql("EXECUTE PROCEDURE sp_DropSubscription('report'); EXECUTE PROCEDURE sp_DropPublication('all');");
        rig.sql(script);

        assertThat(script).doesNotContain("hunter2").contains("apiToken");
        assertThat(rig.engine().setup().definitions()).isEqualTo(before);
        assertThat(before.subscriptions().getFirst().extensions())
                .extracting(ExtensionSetup::name)
                .containsExactly("first", "second");
    }

    private void setRules() {
        rig.sql("""
                EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', 'CARD', 'MASK', '4');
                EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', 'PIN', 'MASK');
                EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', 'BRANCH', 'CONSTANT', 'north', 'TEXT(10)');
                EXECUTE PROCEDURE sp_SetColumnRule('all', 'pay', 'TWICE', 'COMPUTED', 'QTY * 2', 'INTEGER');""");
    }

    private long decide(Decision.Kind kind) {
        assertThat(rig.process("report").state()).isEqualTo(State.STOPPED);
        long lsn = rig.repairs().stoppedChange("report").orElseThrow().change().lsn();
        rig.repairs().resolve("report", Decision.of(lsn, kind));
        return lsn;
    }
}
