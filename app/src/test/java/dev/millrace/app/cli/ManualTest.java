package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Code;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the manual names exists: pages, headings, codes, commands and options. {@link ManualExamplesTest} runs its examples. */
class ManualTest extends CliFixture {
    private static final String PAGES = "dev.millrace.app.cli.Page#all";
    private static final Pattern OPTION = Pattern.compile("(?<![\\w-])--[a-z][a-z-]*");
    private static final Pattern OF_THE_SYSTEM = Pattern.compile("(sudo|mvn|java|source|chown|\\./dev)( .*)");

    @ParameterizedTest
    @MethodSource(PAGES)
    void everyLinkLeadsSomewhere(Page page) {
        for (String link : page.links()) {
            String[] parts = link.split("#", 2);
            Path file = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
            if (link.startsWith("https://")) {
                continue;
            }
            assertThat(file).as("%s: %s", page, link).exists();
            if (parts.length == 2) {
                assertThat(Page.of(file).anchors()).as("%s: %s", page, link).contains(parts[1]);
            }
        }
    }

    @Test
    void everyCodeAndNoOtherHasACauseAndARemedy() {
        List<String> listed = new ArrayList<>();
        for (List<String> row : Page.named("problems.md").rows()) {
            if (row.getFirst().startsWith("`")) {
                assertThat(row).hasSize(3).doesNotContain("");
                Pattern.compile("[A-Z_]{2,}")
                        .matcher(row.getFirst())
                        .results()
                        .forEach(code -> listed.add(code.group()));
            }
        }

        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(Code.values()).map(Code::name).toList());
    }

    @ParameterizedTest
    @MethodSource(PAGES)
    void aCommandInTheProseHasThatNameAndThoseOptions(Page page) {
        for (String span : page.spans()) {
            Matcher command =
                    Pattern.compile("(?:\\./)?millrace ([a-z][a-z-]*)( .*)?").matcher(span);
            if (command.matches()) {
                String help = exits(0, command.group(1), "--help").out();
                assertThat(help).as(span).contains("millrace " + command.group(1));
                assertThat(optionsIn(help)).as(span).containsAll(optionsIn(span));
            }
        }
    }

    @Test
    void thePageOfCommandsHasEveryCommandAndNoOptionOfItsOwn() {
        List<String> commands = Pattern.compile("(?m)^  ([a-z][a-z-]+)  ")
                .matcher(exits(0, "--help").out())
                .results()
                .map(line -> line.group(1))
                .toList();
        String help = commands.stream()
                .map(command -> exits(0, command, "--help").out())
                .collect(Collectors.joining());
        List<String> spans = Page.named("commands.md").spans();

        assertThat(spans.stream().flatMap(span -> Stream.of(span.split("[ )]"))))
                .containsAll(commands);
        assertThat(optionsIn(help)).containsAll(optionsIn(String.join(" ", spans)));
    }

    @Test
    void thePageOfTheJavaApiNamesEveryTypeOfIt() throws IOException {
        try (Stream<Path> files = Files.list(Shared.checkout().resolve("engine/src/main/java/dev/millrace/api"))) {
            List<String> types = files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("[A-Z]\\w*\\.java"))
                    .map(name -> name.replace(".java", ""))
                    .filter(name -> Modifier.isPublic(Class.forName(getClass().getModule(), "dev.millrace.api." + name)
                            .getModifiers()))
                    .toList();
            assertThat(Page.named("java-api.md").spans().stream().flatMap(span -> Stream.of(span.split("\\W"))))
                    .containsAll(types);
        }
    }

    /** These would change the machine, build the project or start a program that the tests do not have. */
    @ParameterizedTest
    @MethodSource(PAGES)
    void aCommandThatCannotRunHereParsesAndNamesWhatExists(Page page) throws Exception {
        List<String> commands = Stream.concat(
                        page.spans().stream(), page.blocks().stream().flatMap(block -> block.lines().stream()))
                .filter(OF_THE_SYSTEM.asMatchPredicate())
                .toList();
        Path top = Shared.checkout();
        for (String command : commands) {
            String[] words = command.split(" +", -1);
            if (words[0].equals("./dev")) {
                assertThat(Files.readString(top.resolve("dev")))
                        .as(command)
                        .containsPattern("(?m)^(.* \\| )?%s( \\| .*)?\\)$".formatted(words[1]));
            } else if (command.startsWith("sudo systemctl")) {
                assertThat(top.resolve("installer/debian/%s.service".formatted(words[words.length - 1])))
                        .exists();
            }
            for (String word : words) {
                if (word.matches("dev\\.millrace\\.[\\w.]+")) {
                    assertThat(top.resolve("engine/src/test/java/" + word.replace('.', '/') + ".java"))
                            .content()
                            .contains("static void main(");
                }
            }
        }
        Shared.require(Files.isExecutable(Path.of("/bin/bash")), "bash");
        Process parser = new ProcessBuilder("/bin/bash", "-n", "-c", String.join("\n", commands))
                .redirectErrorStream(true)
                .start();
        assertThat(new String(parser.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
                .isEmpty();
        assertThat(parser.waitFor()).isZero();
    }

    private static List<String> optionsIn(String text) {
        return OPTION.matcher(text).results().map(MatchResult::group).toList();
    }
}
