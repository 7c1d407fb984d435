package dev.millrace.app;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testing.TestTables;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What only a process of its own can show. */
@Timeout(120)
class MainTest {
    @TempDir
    Path folder;

    @Test
    void mirrorFollowsUntilASignalAndKeepsItsFilesInTheDataFolder() throws Exception {
        TestTables items =
                TestTables.create(Files.createDirectory(folder.resolve("shop")).resolve("items.dbf"), "ID N3");
        items.append(1);
        Process mirror = start("mirror", "shop", "copy");
        try {
            BufferedReader out = mirror.inputReader(StandardCharsets.UTF_8);
            assertThat(out.lines().filter(line -> line.endsWith("caught up")).findFirst())
                    .isPresent();
            items.append(2);
            while (TestTables.open(folder.resolve("copy/items.dbf")).reader().recordCount() < 2) {
                Thread.sleep(50);
            }

            mirror.toHandle().destroy();

            assertThat(out.lines().toList()).last().asString().startsWith("Stopped");
            assertThat(mirror.waitFor()).isZero();
        } finally {
            mirror.destroyForcibly();
        }
        assertThat(folder.resolve("shop").toFile().list()).containsExactly("items.dbf");
        assertThat(PosixFilePermissions.toString(
                        Files.getPosixFilePermissions(folder.resolve("data/millrace/logs/millrace.log"))))
                .isEqualTo("rw-------");
        assertThat(Files.readString(folder.resolve("classes.txt")))
                .contains("MirrorCommand")
                .doesNotContain("javafx.");
    }

    @Test
    void aClosedPipeEndsAListingQuietly() throws Exception {
        TestTables.create(folder.resolve("big.dbf"), "ID N9")
                .appendAll(IntStream.range(0, 50_000).mapToObj(List::of).toList());
        Process rows = start("rows", "big.dbf", "--json");

        try (BufferedReader out = rows.inputReader(StandardCharsets.UTF_8)) {
            assertThat(out.readLine()).isEqualTo("{\"ID\":0}");
        }

        assertThat(rows.waitFor()).isZero();
        assertThat(folder.resolve("errors.txt")).isEmptyFile();
    }

    @Test
    void withNoDisplayTheDemoProvesItsCopiesEqualAndCleansUp() throws Exception {
        Process demo = start("demo", "--seconds", "2");

        List<String> lines = demo.inputReader(StandardCharsets.UTF_8).lines().toList();

        assertThat(demo.waitFor())
                .as(Files.readString(folder.resolve("errors.txt")))
                .isZero();
        assertThat(lines)
                .anyMatch(line -> line.startsWith("branch: equal"))
                .last()
                .asString()
                .startsWith("reporting: equal");
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
        assertThat(folder.resolve("data/millrace/logs/millrace.log")).content().doesNotContain("lost an order");
    }

    private Process start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-Xlog:class+load:classes.txt",
                "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectError(folder.resolve("errors.txt").toFile());
        builder.environment().put("XDG_DATA_HOME", folder.resolve("data").toString());
        builder.environment().keySet().removeAll(Set.of("DISPLAY", "JAVA_TOOL_OPTIONS"));
        return builder.start();
    }
}
