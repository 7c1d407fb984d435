package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.ExpectedRows;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowsAndUsageTest extends CliFixture {
    @Test
    void rowsAreExactInJson() throws IOException {
        TestTables items = table("items", "ID N19, PRICE N8.2, DUE D, SOLD L, NOTE M");
        items.append("9007199254740993", "1.50", "2024-02-29", true, "Café\n");
        items.append(2, null, null, null, "");
        items.poke(2, "PRICE", "********");
        items.delete(items.append(3, null, null, null, ""));

        assertThat(exits(0, "rows", items.file(), "--json").out()).isEqualTo("""
                {"ID":9007199254740993,"PRICE":1.50,"DUE":"2024-02-29","SOLD":true,"NOTE":"Café\\n"}
                {"ID":2,"PRICE":{"invalid":"********"},"DUE":null,"SOLD":null,"NOTE":""}
                """);
    }

    @Test
    void noCellCanSteerTheTerminal() throws IOException {
        TestTables items = table("items", "NAME C20, N N3");
        items.append("\u001B[2Jred\r\n", 7);

        assertThat(exits(0, "rows", items.file()).out().lines())
                .containsExactly("NAME            N", "\\x1B[2Jred\\r\\n  7");
    }

    @Test
    void textInAnUnstatedCodePageAsksForTheEncoding() {
        Path customers = Shared.data("tables/shop/ntx-cp850/before/customers.dbf");

        Outcome refused = exits(1, "rows", customers, "--json");

        assertThat(refused.err()).contains("--encoding", "UNKNOWN_CODE_PAGE");
        assertThat(exits(0, "rows", customers, "--json", "--encoding", "850").out())
                .startsWith(refused.out())
                .doesNotContain("\uFFFD")
                .hasLineCount((int) ExpectedRows.of("tables/shop/ntx-cp850/before/customers.rows.jsonl")
                        .liveCount());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "statsu",
                "statsu shop.add",
                "status",
                "status a b",
                "--jsno",
                "sql shop.add",
                "sql shop.add x -f y",
                "rows t.dbf --encoding klingon",
                "mirror a",
                "mirror a b --key t",
                "mirror a b --rule bad-date=guess",
                "mirror a b --password=hunter2",
                "resolve shop.add --skip --retry",
                "resolve shop.add --replay soon",
                "sql shop.add \uFFFD"
            })
    void wrongUsageIsExitCodeTwo(String line) {
        Outcome outcome = exits(2, (Object[]) line.split(" "));

        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("--help").doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"status", "process", "queue", "rows", "compare", "check", "export"})
    void aPathThatDoesNotExistIsNamedAndNothingIsMade(String command) {
        Outcome outcome = exits(1, command, folder.resolve("absent.add"), "--json");

        assertThat(outcome.out()).isEmpty();
        assertThat(outcome.err()).contains("absent.add");
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void helpVersionAndCompletionNeedNothing() {
        assertThat(exits(0, "--help").out()).contains("mirror", "cutover");
        assertThat(exits(0, "resolve", "--help").out()).contains("--skip-transaction");
        assertThat(exits(0, "--version").out()).startsWith("Millrace ");
        assertThat(exits(0, "completion").out()).contains("complete ", "--changes-only");
    }
}
