package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Code;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MassDeleteTest {
    @TempDir
    Path folder;

    private CaptureRig rig;
    private TestTables items;

    @BeforeEach
    void threeHundredRowsAreCaptured() {
        rig = new CaptureRig(folder);
        items = rig.table("items", "ID N5, NAME C10");
        items.appendAll(CaptureRig.numbered(1, 300));
        rig.capture();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void aZapIsAskedInOneRunApprovedInTheNextAndCapturedInAThird() {
        items.zap();
        items.append(1000, "only");
        assertThat(rig.capture()).isEmpty();
        assertThat(rig.message()).startsWith("300 of the 300 rows of table items");

        rig.restart();
        assertThat(rig.troubles()).containsExactly(Code.MASS_DELETE);
        rig.source.approve("ITEMS");
        rig.restart();
        rig.capture(false);

        assertThat(rig.replica.texts("items")).containsExactly("1000|only");
        assertThat(rig.troubles()).isEmpty();
    }

    @Test
    void anApprovalCoversOnlyTheRowsThatWereAskedAboutAndOnlyOnce() {
        rig.source.approve("items");
        IntStream.rangeClosed(1, 160).forEach(items::delete);
        assertThat(rig.capture()).isEmpty();
        rig.source.approve("items");
        items.delete(161);
        assertThat(rig.capture()).isEmpty();

        rig.source.approve("items");
        assertThat(rig.capture()).hasSize(1);
        IntStream.rangeClosed(1, 161).forEach(items::recall);
        rig.capture();
        IntStream.rangeClosed(1, 161).forEach(items::delete);
        assertThat(rig.capture()).isEmpty();
        assertThat(rig.troubles()).containsExactly(Code.MASS_DELETE);
    }

    @Test
    void puttingTheTableBackWithdrawsTheQuestion() {
        items.zap();
        rig.capture();
        items.appendAll(CaptureRig.numbered(1, 300));

        assertThat(rig.capture(false)).isEmpty();
        rig.restart();
        assertThat(rig.troubles()).isEmpty();
    }

    @Test
    void mostOfASmallTableGoesUnasked() {
        TestTables few = rig.table("few", "ID N5, NAME C10");
        few.appendAll(CaptureRig.numbered(1, 3));
        rig.capture();
        few.delete(1);
        few.delete(2);

        assertThat(rig.capture()).containsExactly("-2|row 2, -1|row 1");
    }
}
