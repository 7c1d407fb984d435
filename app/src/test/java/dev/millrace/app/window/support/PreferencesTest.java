package dev.millrace.app.window.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PreferencesTest {
    @TempDir
    Path home;

    @Test
    void recentFilesAndSizesSurviveARestart() throws Exception {
        Preferences first = new Preferences(home);
        Stream.of("a.add", "b = c.add", "a.add").map(home::resolve).forEach(first::remember);
        first.setSize("tree", 300);
        first.saving().call();

        Preferences second = new Preferences(home);

        assertThat(second.recent()).containsExactly(home.resolve("a.add"), home.resolve("b = c.add"));
        assertThat(second.size("tree", 0)).isEqualTo(300);
    }

    @Test
    void theFileOfALaterReleaseIsNamedAndLeftAlone() throws Exception {
        Path file = Files.writeString(home.resolve("window.properties"), "version=2");

        Preferences preferences = new Preferences(home);
        preferences.saving().call();

        assertThat(preferences.problem().orElseThrow().message()).contains("window.properties", "later release");
        assertThat(file).hasContent("version=2");
    }
}
