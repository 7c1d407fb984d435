package dev.millrace.connector.folder.target;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.LocalDisk;
import dev.millrace.spi.LinkSite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A folder that held the copy goes just after it was last seen. An unmounted share leaves an empty one. */
class VanishingFolderTest {
    private static final TableSchema ITEMS = Copy.schema("items", "ID N5");

    @TempDir
    Path home;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theNoteOfAConnectDoesNotMakeItAnew(boolean leavesEmpty) throws IOException {
        try (Copy copy = loaded()) {
            LinkSite site = copy.target.site().orElseThrow();
            vanish(leavesEmpty);

            assertWaits(() -> site.putNote("note"), leavesEmpty);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aNewTableDoesNotMakeItAnew(boolean leavesEmpty) throws IOException {
        try (Copy copy = loaded()) {
            copy.target.begin(copy.target.checkpoint().orElseThrow());
            vanish(leavesEmpty);

            assertWaits(() -> copy.target.create(Copy.schema("people", "ID N5")), leavesEmpty);
        }
    }

    private Copy loaded() {
        Copy copy = new Copy(new LocalDisk(), home, "copy");
        copy.load(ITEMS, Copy.row(ITEMS, 1));
        return copy;
    }

    private void vanish(boolean leavesEmpty) throws IOException {
        Files.move(home.resolve("copy"), home.resolve("away"));
        if (leavesEmpty) {
            Files.createDirectory(home.resolve("copy"));
        }
    }

    private void assertWaits(Runnable work, boolean leftEmpty) {
        assertThatThrownBy(work::run)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        failure -> assertThat(failure.code()).isEqualTo(Code.TARGET_UNREACHABLE));
        if (leftEmpty) {
            assertThat(home.resolve("copy")).isEmptyDirectory();
        } else {
            assertThat(home.resolve("copy")).doesNotExist();
        }
    }
}
