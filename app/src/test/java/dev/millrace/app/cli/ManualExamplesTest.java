package dev.millrace.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.json.Json;
import dev.millrace.testing.Cells;
import dev.millrace.testing.Rig;
import dev.millrace.testing.Shared;
import dev.millrace.xbase.expression.RowFilter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the manual's examples as they stand, a page at a time and in its order, in an {@link ExampleWorld}. */
class ManualExamplesTest extends CliFixture {
    private static final Pattern COMMAND =
            Pattern.compile("(?:\\$ )?((?:\\w+=\\S+ )*)(?:\\./)?millrace +(.*?)( +#.*)?");
    private static final Pattern WORD = Pattern.compile("'([^']*)'|\"([^\"]*)\"|(\\S+)");

    private final List<Runnable> signals = new CopyOnWriteArrayList<>();
    private final List<CompletableFuture<Integer>> running = new ArrayList<>();
    private String receiver = "";
    private ExampleWorld world;

    @BeforeEach
    void setUp() throws Exception {
        world = new ExampleWorld(folder);
    }

    @AfterEach
    void tearDown() {
        signals.forEach(Runnable::run);
        List<Integer> codes = running.stream().map(CompletableFuture::join).toList();
        world.close();
        assertThat(codes).allMatch(code -> code == 0);
    }

    static List<Page> pagesWithBlocks() throws IOException {
        return Page.all().stream().filter(page -> !page.blocks().isEmpty()).toList();
    }

    @ParameterizedTest
    @MethodSource("pagesWithBlocks")
    void everyExampleWorks(Page page) throws Exception {
        for (Page.Block block : page.blocks()) {
            switch (block.language()) {
                case "sql" -> {
                    if (block.text().startsWith("ALTER TABLE")) {
                        world.executeAtSource(block.text());
                    } else {
                        exits(0, "sql", world.dictionary(), "--", placedIn(block.text(), "'([^']*)'"));
                    }
                }
                case "java" -> {
                    if (block.text().contains("@Override")) {
                        assertThat(exampleSources()).contains(block.text().strip());
                    } else {
                        runJava(block.text());
                    }
                }
                case "json" -> assertThat(Json.MAPPER.readTree(block.text())).isNotEmpty();
                case "xbase" ->
                    block.lines()
                            .forEach(filter -> RowFilter.compile(
                                    filter,
                                    Cells.schema(
                                            "",
                                            "BRANCH N 2 0",
                                            "SHIPPED D 8",
                                            "COUNTRY C 2",
                                            "SINCE D 8",
                                            "Sales~Area C 9")));
                case "xml" ->
                    assertThat(Files.readString(Shared.checkout().resolve("engine/pom.xml")))
                            .contains(block.lines().stream()
                                    .filter(line -> line.matches("<(groupId|artifactId|version)>.*"))
                                    .toList());
                default ->
                    block.lines().stream()
                            .map(ManualExamplesTest::withoutPlaceholders)
                            .forEach(this::runIfCommand);
            }
        }
    }

    @Test
    void everyCommandRunsInTheFormThatItsTableGives() throws IOException {
        Map<String, String> blanks = Map.of(
                "DICTIONARY",
                "./state/shop.add",
                "SOURCE",
                "./shop",
                "FOLDER",
                "./shop",
                "TARGET",
                "./copy",
                "SUBSCRIPTION",
                "copy",
                "TABLE-FILE",
                "./shop/orders.dbf",
                "ACTION",
                "install",
                "WHEN",
                "now",
                "STATEMENT",
                "'SELECT * FROM orders'");
        List<String> forms = Page.named("commands.md").rows().stream()
                .dropWhile(row -> !row.getFirst().startsWith("`demo"))
                .takeWhile(row -> row.getFirst().startsWith("`"))
                .map(row -> row.getFirst().replaceAll("[`…(]| ?\\[[^]]*]| ?\\\\\\|.*", ""))
                .toList();
        assertThat(forms).contains("mirror SOURCE TARGET", "pause, resume DICTIONARY", "sql DICTIONARY STATEMENT");

        for (String form : forms.subList(1, forms.size())) {
            String filled = Pattern.compile("\\b[A-Z][A-Z-]+")
                    .matcher(form.replace("TABLE KEY", "customers 7"))
                    .replaceAll(blank -> Objects.requireNonNull(blanks.get(blank.group()), form));
            switch (form.split("[ ,]", 2)[0]) {
                case "mirror" -> runIfCommand("millrace " + filled + " --dictionary " + blanks.get("DICTIONARY"));
                case "pause" ->
                    List.of(filled.replace(", resume", ""), filled.replace("pause, ", ""))
                            .forEach(each -> runIfCommand("millrace " + each));
                case "create" -> runIfCommand("millrace " + filled.replace("state/shop", "state/other"));
                case "receive", "rewind" -> runIfCommand("millrace " + filled.replace("copy", form.split(" ", 2)[0]));
                case "password" -> runIfCommand("MILLRACE_PASSWORD=invented millrace " + filled);
                case "drop" -> runIfCommand("millrace " + filled.replace("state/shop", "state/other"));
                case "drop-slot" ->
                    assertThat(exits(1, "drop-slot", world.place(blanks.get("DICTIONARY")))
                                    .err())
                            .contains("slot");
                default -> runIfCommand("millrace " + filled);
            }
        }
    }

    private static String withoutPlaceholders(String line) {
        return line.replace(" SOURCE TARGET", " ./shop sqlite:shop.db --dictionary DICTIONARY")
                .replace(" DICTIONARY", " ./state/shop.add");
    }

    /** The example extensions, which their own tests run. */
    private static String exampleSources() throws IOException {
        StringBuilder all = new StringBuilder();
        try (Stream<Path> files = Files.walk(Shared.checkout().resolve("examples/src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                all.append(Files.readString(file));
            }
        }
        return all.toString();
    }

    private void runIfCommand(String line) {
        Matcher command = COMMAND.matcher(line);
        if (!command.matches()) {
            return;
        }
        environment.clear();
        for (String setting : wordsOf(command.group(1))) {
            String[] parts = setting.split("=", 2);
            environment.put(parts[0], parts[1].replace("TOKEN", receiver.replaceAll(".*//:|@.*", "")));
        }
        List<String> words = placed(wordsOf(command.group(2)));
        // Commands that would go on until Ctrl+C get the option that ends them, or a signal.
        switch (words.getFirst()) {
            case "demo" -> words.addAll(List.of("--seconds", "1"));
            case "mirror" -> words.addAll(words.contains("--once") ? List.of() : List.of("--once"));
            case "events", "undo", "service" -> world.replicateShop();
            default -> {}
        }
        if (words.getFirst().equals("receive")) {
            startReceiver(words);
        } else if (words.getFirst().equals("service")) {
            // A test must not change this machine's own services.
            words.set(1, "status");
            assertThat(exits(1, words.toArray()).out()).contains("not in the service");
        } else if (words.stream().anyMatch(word -> word.matches("(tls|tcp)://.*"))) {
            // The tests have no OpenADS server, so this goes as far as the attempt to connect.
            Outcome outcome = exits(1, words.toArray());
            assertThat(outcome.out() + outcome.err()).contains("cannot be reached");
        } else {
            exits(0, words.toArray());
        }
    }

    private List<String> placed(List<String> words) {
        List<String> placed = new ArrayList<>();
        for (String word : words) {
            placed.add(
                    switch (placed.isEmpty() ? "" : placed.getLast()) {
                        case "--listen" -> "127.0.0.1";
                        case "--after" -> "0";
                        case "--to" -> "now";
                        case "--metrics", "--port" -> "0";
                        case "check", "mirror" -> world.source(word);
                        default ->
                            word.startsWith("millrace://") ? receiver.replaceFirst("//.*@", "//") : world.place(word);
                    });
        }
        return placed;
    }

    private void startReceiver(List<String> words) {
        words.addAll(words.contains("--port") ? List.of() : List.of("--port", "0"));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Terminal terminal =
                new Terminal(InputStream.nullInputStream(), out, out, Map.copyOf(environment), null, signals::add);
        running.add(CompletableFuture.supplyAsync(
                () -> Cli.run(Millrace.load(), terminal, words.toArray(String[]::new)), Thread.ofPlatform()::start));
        Supplier<Optional<String>> address = () -> out.toString(StandardCharsets.UTF_8)
                .lines()
                .filter(line -> line.startsWith("millrace://"))
                .findFirst();
        Rig.await(
                "the receiver listens",
                () -> address.get().isPresent() || running.getLast().isDone());
        receiver = address.get().orElseThrow(() -> new AssertionError(out));
    }

    /** Statements run with {@code engine} open on the shop. */
    private void runJava(String code) throws Exception {
        String source = """
                import dev.millrace.api.*;
                import dev.millrace.change.*;
                import java.math.*;
                import java.nio.file.*;
                import java.time.*;
                import java.util.*;
                public class Example { public static void run(Engine %s) throws Exception {
                %s} }""".formatted(
                        code.contains("Engine engine") ? "unused" : "engine",
                        placedIn(code.replaceAll("Path\\.of\\(\"(?![./])", "$0./"), "\"([^\"]*)\""));
        Path classes = Files.createTempDirectory(folder, "java");
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        "-proc:none",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Files.writeString(classes.resolve("Example.java"), source)
                                .toString());
        assertThat(status).as("%s", errors).isZero();
        try (URLClassLoader loader = new URLClassLoader(
                        new URL[] {classes.toUri().toURL()}, getClass().getClassLoader());
                Engine engine = Engine.open(world.dictionary())) {
            loader.loadClass("Example").getMethod("run", Engine.class).invoke(null, engine);
        }
    }

    private String placedIn(String code, String literal) {
        return Pattern.compile(literal)
                .matcher(code)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1).isEmpty()
                                ? found.group()
                                : found.group()
                                        .replace(
                                                found.group(1),
                                                world.place(found.group(1)).replace('\\', '/'))));
    }

    private static List<String> wordsOf(String line) {
        return WORD.matcher(line)
                .results()
                .map(word -> Stream.of(word.group(1), word.group(2), word.group(3))
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElseThrow())
                .toList();
    }
}
