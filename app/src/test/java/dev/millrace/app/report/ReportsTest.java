package dev.millrace.app.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.CompareReport;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportsTest {
    @Test
    void aRowsTextStaysTextInTheWebPage(@TempDir Path home) {
        try (Rig rig = new Rig(home)) {
            rig.published("notes", "ID N3, NOTE C60").append(1, "<b>a</b> | *b* _c_ &amp; ![d](e) `f`");
            TestDatabase copy = rig.subscribeSqlite("copy");
            rig.settle();
            copy.execute("UPDATE notes SET note = 'x' || char(10) || char(10) || '<script>'");
            CompareReport report = rig.repairs().compare("copy");

            String page = Reports.contentFor(Path.of("Compare.HTML"), Reports.markdown(report));

            assertThat(page)
                    .contains(
                            "<strong>Different.</strong>",
                            "<td>NOTE: &lt;b&gt;a&lt;/b&gt; | *b* _c_ &amp;amp; ![d](e) `f`</td>",
                            "<td>NOTE: x<br><br>&lt;script&gt;</td>")
                    .doesNotContain("<script", "<img", "<b>");
        }
    }
}
