package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.ColumnRule;
import dev.millrace.api.CompareReport;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Decision;
import dev.millrace.api.DirtRule;
import dev.millrace.api.Guarantee;
import dev.millrace.api.Monitor;
import dev.millrace.api.Progress;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.change.Dirt;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A missing text would show only when its screen or its error first did. */
class WordsTest {
    private static final Pattern KEY = Pattern.compile("\"%?([a-zA-Z]+(?:\\.[a-zA-Z_]+)+)\"");

    @Test
    void theBundleHasEveryTextThatIsAskedForAndNoOther() throws IOException {
        Set<String> groups = Words.BUNDLE.keySet().stream()
                .map(key -> key.substring(0, key.indexOf('.')))
                .collect(Collectors.toSet());
        Set<String> asked = new TreeSet<>();
        for (String top : List.of("fxml", "app/src/main/java/dev/millrace/app/window")) {
            try (Stream<Path> files = Files.walk(Shared.checkout().resolve(top))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    KEY.matcher(Files.readString(file))
                            .results()
                            .map(match -> match.group(1))
                            .filter(key -> groups.contains(key.substring(0, key.indexOf('.')))
                                    && !key.matches(".*\\.(json|md|html|css)"))
                            .forEach(asked::add);
                }
            }
        }

        assertThat(asked)
                .filteredOn(key -> !Words.BUNDLE.containsKey(key))
                .as("missing")
                .isEmpty();
        assertThat(Words.BUNDLE.keySet())
                .filteredOn(key -> Character.isLowerCase(key.charAt(0)) && !asked.contains(key))
                .as("unused")
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                SubscriptionStatus.State.class,
                Progress.Work.class,
                Decision.Kind.class,
                CompareReport.Kind.class,
                Monitor.Kind.class,
                ConflictRecord.Kind.class,
                ConflictRecord.Outcome.class,
                ConflictRule.Kind.class,
                ColumnRule.Kind.class,
                Conflicts.Side.class,
                Dirt.class,
                DirtRule.class,
                Guarantee.class,
                Item.Kind.class
            })
    void everyConstantHasItsWord(Class<? extends Enum<?>> type) {
        assertThat(type.getEnumConstants())
                .allSatisfy(constant -> assertThat(Words.text(constant)).isNotBlank());
    }
}
