package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import java.nio.file.Files;
import java.util.List;
import javafx.geometry.Bounds;
import javafx.scene.Node;
import javafx.scene.input.KeyCode;
import javafx.scene.text.Text;
import org.junit.jupiter.api.Test;

class HelpTest extends AtTheWindow {
    @Test
    void helpOpensTheManualAtTheScreenThatShows() {
        openReplicatingToSqlite();

        dba.clicks("Queue").presses(KeyCode.F1).sees("Contents").pictured("manual");

        assertThat(wantedText()).isEqualTo("Queue");
        dba.clicks("Contents").sees("Millrace").pictured("manual-contents").clicks("Back");
        assertThat(wantedText()).isEqualTo("Queue");
        dba.clicks("Close the manual").noLongerSees("Contents");
    }

    @Test
    void aProblemOpensTheManualAtItsOwnRow() throws Exception {
        dba.willPick(Files.writeString(folder.resolve("junk.add"), "no dictionary"))
                .clicks("Open", "What the manual says of this problem")
                .sees("Contents")
                .pictured("manual-problem");

        assertThat(wantedText()).contains(Code.DICTIONARY_DAMAGED.name());
    }

    @Test
    void onASmallScreenNoMenuIsCutAndNoticesCoverNeitherTheFormNorTheTree() {
        openReplicatingToSqlite();
        // 1366 by 768 at 125%, less the task bar and the title.
        dba.onFx(() -> {
            dba.stage().setWidth(1093);
            dba.stage().setHeight(545);
            return dba;
        });
        dba.clicks("tree:copy")
                .waitsUntil("it is small", () -> dba.onFx(dba.stage().getScene()::getHeight) < 550);
        dba.onFx(() -> {
            dba.workspace().feedback().tell(Tone.SUCCESS, "Saved the report.");
            dba.workspace().feedback().tell(Tone.DANGER, "copy has stopped: the target has no row with this key.");
            return dba;
        });
        dba.sees("Saved the report.").pictured("small-screen");

        assertThat(dba.onFx(() -> dba.stage().getScene().getRoot().lookupAll(".top-bar .text").stream()
                        .map(node -> node instanceof Text text ? text.getText() : "")
                        .toList()))
                .contains("File", "Replication", "Help", "Process Queues")
                .noneMatch(shown -> shown.endsWith("..."));
        List<Bounds> notices = boundsOf(".notice");
        assertThat(notices).hasSize(2);
        assertThat(boundsOf(".tree-view, .form-foot, .tab-pane"))
                .hasSizeGreaterThan(2)
                .noneMatch(other -> notices.stream().anyMatch(other::intersects));
    }

    private List<Bounds> boundsOf(String selector) {
        List<String> styles = List.of(selector.replace(".", "").split(", "));
        return dba.onFx(() -> dba.inSight()
                .filter(node -> styles.stream().anyMatch(node.getStyleClass()::contains))
                .map(node -> node.localToScene(node.getLayoutBounds()))
                .toList());
    }

    /** The marked part of the manual, which must be scrolled into view. */
    private String wantedText() {
        return dba.onFx(() -> {
            Node wanted = dba.inSight()
                    .filter(node -> node.getStyleClass().contains("wanted"))
                    .findFirst()
                    .orElseThrow();
            double top = wanted.localToScene(0, 0).getY();
            return top > 0 && top < wanted.getScene().getHeight()
                    ? ((Text) wanted.lookup(".words")).getText()
                    : "out of sight at " + top;
        });
    }
}
