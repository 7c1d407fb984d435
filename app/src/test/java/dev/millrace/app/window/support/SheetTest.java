package dev.millrace.app.window.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SheetTest {
    private static Sheet<Object> sheetOf(Object... values) {
        return new Sheet<>(List.of(new Sheet.Field<>("=title", value -> value)), RowSource.of(List.of(values)));
    }

    @Test
    void noTextBecomesAFormulaAndNumbersStayNumbers() throws IOException {
        StringWriter csv = new StringWriter();

        sheetOf("=1+1", " @x", "-2+3", "\tx", new BigDecimal("-12.50"), "-7", "a,\"b\"")
                .writeCsv(csv, _ -> {});

        assertThat(csv.toString().lines())
                .containsExactly("\uFEFF'=title", "'=1+1", "' @x", "'-2+3", "'\tx", "-12.50", "-7", "\"a,\"\"b\"\"\"");
        assertThat(sheetOf("+cmd", "a;=1+1; b").tabSeparated()).isEqualTo("'+cmd\na;'=1+1; b\n");
    }

    @Test
    void jsonKeepsTypesAndTextAsTheyAre() throws IOException {
        StringWriter json = new StringWriter();

        sheetOf("=1", new BigDecimal("12.50"), true, LocalDate.of(2020, 1, 31)).writeJson(json, _ -> {});

        assertThat(json.toString().replaceAll("\\s", ""))
                .isEqualTo("[{\"=title\":\"=1\"},{\"=title\":12.50},{\"=title\":true},{\"=title\":\"2020-01-31\"}]");
    }

    @Test
    void anExportThatIsCutShortLeavesTheOldFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("rows.csv"), "old");

        assertThatThrownBy(() -> TextFiles.write(
                        file,
                        writer -> sheetOf("new").writeCsv(writer, _ -> {
                            throw Code.CANCELLED.exception("", "");
                        })))
                .isInstanceOf(ProblemException.class);

        assertThat(file).hasContent("old");
        assertThat(folder.toFile().list()).containsExactly("rows.csv");
    }
}
