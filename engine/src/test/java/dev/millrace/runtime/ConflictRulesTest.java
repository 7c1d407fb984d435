package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRecord.Kind;
import dev.millrace.api.ConflictRecord.Outcome;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConflictRulesTest {
    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;
    private TestDatabase database;

    @BeforeEach
    void loadOneRow() {
        rig = new Rig(home);
        items = rig.published("items", "ID N5, NAME C12, QTY N5, SEEN D");
        items.append(1, "bolt", 5, "2026-01-01");
        database = rig.subscribeSqlite("report");
        rig.settle();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void rowsAreComparedOnlyWhenAnArticleAsksForIt() {
        editBoth();
        rig.settle();

        assertThat(copy()).containsExactly("1|ours|5");
        assertThat(conflicts()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "source_wins, 2026-03-01, 1|ours|5, SOURCE",
        "target_wins, 2026-01-01, 1|bolt|9, TARGET",
        "newest:SEEN, 2026-03-01, 1|bolt|9, TARGET",
        "newest:SEEN, 2025-03-01, 1|ours|5, SOURCE",
        "newest:SEEN, 2026-01-01, 1|ours|5, SOURCE",
        "merge, 2026-01-01, 1|ours|9, MERGED"
    })
    void aRuleDecidesAndBothRowsAreKept(String rule, String seenInTarget, String expected, Outcome outcome) {
        choose(rule);
        editBoth();
        database.execute("update items set seen = '" + seenInTarget + "'");
        rig.settle();
        rig.restart();

        assertThat(copy()).containsExactly(expected);
        assertThat(conflicts()).singleElement().satisfies(conflict -> {
            assertThat(conflict.kind()).isEqualTo(Kind.BOTH_CHANGED);
            assertThat(conflict.outcome()).isEqualTo(outcome);
            assertThat(conflict.key()).isEqualTo("ID=1");
            assertThat(conflict.cells().subList(1, 3))
                    .extracting("before", "source", "target")
                    .containsExactly(tuple("bolt", "ours", "bolt"), tuple("5", "5", "9"));
        });
    }

    @ParameterizedTest
    @CsvSource({"stop", "merge", "extension"})
    void whatNoRuleDecidesStopsExactlyThereUntilASideIsChosen(String rule) {
        choose(rule);
        database.execute("update items set name = 'theirs'");
        rig.sql("INSERT INTO items (ID, NAME, QTY) VALUES (2, 'ahead', 0)");
        rig.sql("UPDATE items SET NAME = 'ours' WHERE ID = 1");
        rig.sql("INSERT INTO items (ID, NAME, QTY) VALUES (3, 'behind', 0)");

        Problem stop = rig.process("report").problem();
        rig.restart();
        rig.process("report");

        assertThat(stop.code()).isEqualTo(Code.CONFLICT);
        assertThat(stop.toString()).doesNotContain("theirs", "ours");
        assertThat(copy()).containsExactly("1|theirs|5", "2|ahead|0");
        assertThat(conflicts()).extracting("id", "outcome").containsExactly(tuple(1L, Outcome.OPEN));

        rig.engine().conflicts().keep("report", 1, Side.TARGET, false);

        assertThat(rig.status("report").state()).isEqualTo(State.CAUGHT_UP);
        assertThat(copy()).containsExactly("1|theirs|5", "2|ahead|0", "3|behind|0");
        assertThat(conflicts()).extracting("id", "outcome").containsExactly(tuple(1L, Outcome.TARGET));
    }

    @Test
    void insertsDeletesAndChangedKeysConflictToo() {
        items.append(2, "nut", 1);
        items.append(3, "pin", 1);
        rig.settle();
        choose("source_wins");
        database.execute(
                "update items set qty = 9 where id = 1",
                "delete from items where id = 2",
                "insert into items (id, name, qty) values (4, 'theirs', 0), (5, 'same', 0)");
        rig.sql("""
                DELETE FROM items WHERE ID = 1; UPDATE items SET QTY = 2 WHERE ID = 2;
                UPDATE items SET ID = 4 WHERE ID = 3; INSERT INTO items (ID, NAME, QTY) VALUES (5, 'same', 0)""");
        rig.settle();

        assertThat(copy()).containsExactly("2|nut|2", "4|pin|1", "5|same|0");
        assertThat(conflicts().reversed())
                .extracting(ConflictRecord::kind)
                .containsExactly(Kind.SOURCE_DELETED, Kind.TARGET_DELETED, Kind.BOTH_INSERTED);
    }

    @Test
    void aDecisionIsOverturnedAndBackAgainButNotOverALaterEditUnlessForced() {
        choose("source_wins");
        editBoth();
        rig.settle();
        Conflicts conflicts = rig.engine().conflicts();

        assertThat(conflicts.keep("report", 1, Side.TARGET, false).overturns()).isEqualTo(1);
        assertThat(copy()).containsExactly("1|bolt|9");
        assertThat(conflicts.get("report", 1).overturnedBy()).isEqualTo(2);

        database.execute("update items set name = 'later'");
        assertThatThrownBy(() -> conflicts.keep("report", 1, Side.SOURCE, false))
                .hasMessageContaining("changed again");
        ConflictRecord forced = conflicts.keep("report", 1, Side.SOURCE, true);

        assertThat(copy()).containsExactly("1|ours|5");
        assertThat(forced.cells().get(1).before()).isEqualTo("later");
    }

    @Test
    void aRepairKeepsTheRowsThatItOverwrites() {
        choose("stop");
        database.execute("update items set name = 'theirs'", "insert into items (id, name) values (7, 'extra')");

        rig.repairs().repair("report");

        assertThat(copy()).containsExactly("1|bolt|5");
        assertThat(conflicts())
                .extracting(
                        ConflictRecord::kind,
                        conflict -> conflict.cells().get(1).target())
                .containsExactly(tuple(Kind.REPAIRED, "extra"), tuple(Kind.REPAIRED, "theirs"));
    }

    @ParameterizedTest
    @CsvSource({"1, CAUGHT_UP, TARGET", "2, STOPPED, OPEN"})
    void theModeThatOpenAdsStoredServesArticlesWithoutARule(int mode, State state, Outcome outcome) throws IOException {
        rig.sql("EXECUTE PROCEDURE sp_ModifySubscriptionProperty('report', 'CONFLICT_MODE', '%d')".formatted(mode));
        editBoth();

        assertThat(rig.process("report").state()).isEqualTo(state);
        assertThat(copy()).containsExactly("1|bolt|9");
        assertThat(conflicts()).extracting(ConflictRecord::outcome).containsExactly(outcome);
        assertThat(Files.readString(home.resolve("source/shop.am"), StandardCharsets.ISO_8859_1))
                .contains("\"conflict\":" + mode);
    }

    @ParameterizedTest
    @CsvSource({"newest:NOPE, has no column", "newest, no conflict rule", "mine, no conflict rule"})
    void aRuleThatCannotWorkIsRefused(String rule, String reason) {
        assertThat(rig.engine()
                        .statements()
                        .execute(setting(rule))
                        .getLast()
                        .problem()
                        .message())
                .contains(reason);
    }

    private void editBoth() {
        items.update(1, "NAME", "ours");
        database.execute("update items set qty = 9");
    }

    private void choose(String rule) {
        rig.sql(setting(rule));
    }

    private static String setting(String rule) {
        return "EXECUTE PROCEDURE sp_ModifyArticleProperty('all', 'items', 'CONFLICTS', '%s')".formatted(rule);
    }

    private List<String> copy() {
        return database.query("select id, name, qty from items order by id");
    }

    private List<ConflictRecord> conflicts() {
        return rig.engine().conflicts().list("report", 100);
    }
}
