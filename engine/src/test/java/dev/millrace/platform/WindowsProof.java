package dev.millrace.platform;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.millrace.change.TableSchema;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/**
 * Installs the .msi under Wine, and uses it as a DBA would beside a Windows program that locks and opens exclusively.
 * Wine is not Windows: it refuses no read of a locked byte, keeps no ACL, and runs a service as the user.
 *
 * <pre>WindowsProof FOLDER MSI NAME…</pre>
 */
public final class WindowsProof {
    private static final String HOME = "C:\\Program Files\\Millrace";
    private static final String MILLRACE = HOME + "\\millrace.exe";
    private static final Duration PATIENCE = Duration.ofMinutes(5);
    private static final int ROWS = 500;

    private final Path out;
    private final Wine wine;

    private WindowsProof(Path out) {
        this.out = out;
        this.wine = new Wine(out);
    }

    public static void main(String[] arguments) throws Exception {
        WindowsProof proof = new WindowsProof(Path.of(arguments[0]));
        proof.install(arguments[1]);
        boolean passed = true;
        for (String name : List.of(arguments).subList(2, arguments.length)) {
            long start = System.nanoTime();
            try {
                proof.run(name, arguments[1]);
                System.out.printf(
                        "Under Wine, %s passed in %d s.%n", name, (System.nanoTime() - start) / 1_000_000_000);
            } catch (AssertionError | ConditionTimeoutException failure) {
                System.out.printf("Under Wine, %s FAILED. Each program's output is in %s.%n", name, arguments[0]);
                failure.printStackTrace(System.out);
                passed = false;
                proof.wine.reboot();
            }
        }
        System.exit(passed ? 0 : 1);
    }

    private void run(String name, String msi) throws Exception {
        switch (name) {
            case "msi" -> msi(msi);
            case "demo" -> demo();
            case "mirror" -> mirror();
            case "console" -> console();
            case "service" -> service();
            case "window" -> window();
            default -> throw new IllegalArgumentException(name);
        }
    }

    private void install(String msi) throws Exception {
        // An emulator is slower to start a service than Windows allows, and Wine draws no Direct3D and no glyph cache.
        setValue("System\\CurrentControlSet\\Control", "ServicesPipeTimeout", "300000");
        setValue(
                "System\\CurrentControlSet\\Control\\Session Manager\\Environment",
                "_JAVA_OPTIONS",
                Wine.variable("WINE_JVM_OPTIONS") + " -Dprism.order=sw -Dprism.fontSizeLimit=1");
        wine.reboot();
        wine.run("msiexec", "/i", "Z:" + msi.replace('/', '\\'), "/qn");
    }

    private void msi(String msi) throws Exception {
        // Wine puts the entry in the user's menu, where Windows would put it in that of all users.
        Path shortcut =
                Wine.file("C:\\users\\%s\\AppData\\Roaming\\Microsoft\\Windows\\Start Menu\\Programs\\Millrace.lnk"
                        .formatted(System.getProperty("user.name")));
        assertThat(shortcut).exists();
        assertThat(wine.run("cmd", "/c", "millrace --version")).containsPattern("Millrace \\d");
        assertThat(wine.run("reg", "query", "HKLM\\Software\\Classes\\.add")).contains("Millrace.Dictionary");
        assertThat(wine.run("reg", "query", "HKLM\\Software\\Classes\\Millrace.Dictionary\\shell\\open\\command"))
                .contains("\"" + HOME + "\\millrace-window.exe\" \"%1\"");
        assertThat(wine.run("reg", "query", "HKLM\\System\\CurrentControlSet\\Services\\Millrace"))
                .containsPattern("Start +REG_DWORD +0x2")
                .contains("NT SERVICE\\Millrace");
        assertThat(Wine.file(HOME + "\\licences")).isDirectoryContaining("glob:**/smbj-*.txt");
        assertThat(Wine.file(HOME + "\\runtime\\legal\\java.base\\LICENSE")).isNotEmptyFile();

        wine.run("msiexec", "/x", "Z:" + msi.replace('/', '\\'), "/qn");
        assertThat(List.of(shortcut, Wine.file(MILLRACE))).noneMatch(Files::exists);
        assertThat(wine.run("cmd", "/c", "path")).doesNotContain("Millrace");
        assertThat(wine.start("sc", "query", "Millrace").exitCode()).isNotZero();
        wine.run("msiexec", "/i", "Z:" + msi.replace('/', '\\'), "/qn");
    }

    private void demo() throws Exception {
        assertThat(wine.run(MILLRACE, "demo", "--seconds", "3")).containsIgnoringCase("equal");
    }

    private void mirror() throws Exception {
        String dictionary = "C:\\Büro\\shop.add";
        String database = "\\\\server\\share\\copy.db";
        String source = "C:\\Büro\\Склад\\parts.dbf";
        String copy = "C:\\My Copy\\parts.dbf";
        shop("C:\\Büro\\Склад");
        Files.createDirectories(Wine.file("\\\\server\\share"));
        table("C:\\Büro\\Склад\\$RECYCLE.BIN\\deleted.dbf");
        for (String target : List.of("file:///C:/My%20Copy", "sqlite:" + database)) {
            wine.run(MILLRACE, "mirror", "c:\\BÜRO\\склад", target, "--dictionary", dictionary, "--once");
        }
        assertThat(Wine.file("C:\\My Copy")).isDirectoryNotContaining("glob:**/$RECYCLE.BIN");
        TestDatabase sqlite = TestDatabase.sqlite(out.resolve("seen.db"));
        Wine.Program engine = wine.start(MILLRACE, "serve", dictionary);
        eventually(() -> assertThat(engine.output()).contains("Serving"));

        // While one table waits for a program, the other's edit shows that the engine has been round.
        for (String habit : List.of("lock", "exclusive")) {
            Wine.Program clerk = pause(habit, source, "7", "Гайка " + habit);
            editAndAwait("C:\\Büro\\Склад\\orders.dbf", "C:\\My Copy\\orders.dbf", "beside " + habit);
            assertThat(textOf(copy)).doesNotContain("TORN");
            resume(clerk);
            eventually(() -> assertThat(textOf(copy)).contains("Гайка " + habit));
            eventually(() -> {
                Files.copy(Wine.file(database), out.resolve("seen.db"), StandardCopyOption.REPLACE_EXISTING);
                assertThat(sqlite.query("select name from parts where id = 7")).containsExactly("Гайка " + habit);
            });

            // The same at the target, where the program puts back what it found.
            Wine.Program branch = pause(habit, copy, "7", "Гайка " + habit);
            legacy("edit", source, "7", "after " + habit).succeed();
            eventually(() -> {
                Files.copy(Wine.file(database), out.resolve("seen.db"), StandardCopyOption.REPLACE_EXISTING);
                assertThat(sqlite.query("select name from parts where id = 7")).containsExactly("after " + habit);
            });
            assertThat(textOf(copy)).doesNotContain("after " + habit);
            resume(branch);
            eventually(() -> assertThat(textOf(copy)).contains("after " + habit));
        }

        // A new column makes the target's table anew, and renames it over the old one.
        Path wider = Wine.file("C:\\orders.dbf");
        TestTables.create(new LocalDisk(), wider, schema("orders", "ID N6, NAME C30, NOTE M, COST N8.2"))
                .appendAll(IntStream.rangeClosed(1, ROWS)
                        .mapToObj(id -> List.of(id, "widened", "memo " + id, 1))
                        .toList());
        for (String name : List.of("orders.fpt", "orders.dbf")) {
            Files.move(
                    wider.resolveSibling(name),
                    Wine.file("C:\\Büro\\Склад\\" + name),
                    StandardCopyOption.REPLACE_EXISTING);
        }
        eventually(() -> assertThat(textOf("C:\\My Copy\\orders.dbf")).contains("COST", "widened"));

        assertThat(wine.run(MILLRACE, "compare", dictionary)).containsIgnoringCase("equal");
        assertThat(engine.process().isAlive()).as("the engine attached to").isTrue();
        wine.run("taskkill", "/f", "/im", "millrace.exe");

        Wine.Program refused = wine.start(MILLRACE, "mirror", "C:\\Büro\\Склад", "C:\\BÜRO\\СКЛАД", "--once");
        assertThat(refused.exitCode()).as("a target that is the source").isEqualTo(1);
        assertThat(refused.output()).contains("source");
    }

    private void console() throws Exception {
        table("C:\\Консоль\\parts.dbf");

        legacy("screen", "C:\\screen.txt", "\"" + MILLRACE + "\" rows C:\\Консоль\\parts.dbf")
                .succeed();

        assertThat(Wine.file("C:\\screen.txt")).content().contains("Деталь");
    }

    private void service() throws Exception {
        String dictionary = "C:\\served\\shop.add";
        String source = "C:\\served\\tables\\parts.dbf";
        String password = "Grüße 123";
        shop("C:\\served\\tables");
        try (PostgresServer server = PostgresServer.start(false)) {
            TestDatabase database = server.newDatabase();
            database.execute("create role clerk login superuser password '" + password + "'");
            wine.environment.put("MILLRACE_PASSWORD", password);
            String target = database.address().replace("postgres@", "clerk@");
            wine.run(MILLRACE, "mirror", "C:\\served\\tables", target, "--dictionary", dictionary, "--once");
            wine.environment.clear();
            assertThat(Wine.file("C:\\served\\shop.millrace\\passwords.json"))
                    .content()
                    .contains("dpapi:")
                    .doesNotContain("123\"");

            assertThat(wine.run(MILLRACE, "service", "install", dictionary)).contains("running as");
            editAndAwait(source, database, "installed");

            Path port = Wine.file("C:\\served\\shop.millrace\\port.json");
            assertThat(port).exists();
            wine.run("net", "stop", "Millrace");
            eventually(() -> assertThat(port).as("what a clean stop removes").doesNotExist());
            eventually(() -> assertThat(wine.run("sc", "query", "Millrace")).contains("STOPPED"));

            wine.reboot();
            editAndAwait(source, database, "booted");
            assertThat(wine.run(MILLRACE, "compare", dictionary)).containsIgnoringCase("equal");
            assertThat(wine.run(MILLRACE, "service", "stop", dictionary)).contains("stopped");
            assertThat(port).doesNotExist();
            assertThat(wine.run(MILLRACE, "service", "uninstall", dictionary)).contains("not in the service");
        }
    }

    private void window() throws Exception {
        Wine.Program window = wine.start(HOME + "\\millrace-window.exe", "demo");
        wine.startHere(List.of("xdotool", "search", "--sync", "--onlyvisible", "--name", "Millrace$"))
                .succeed();
        Path picture = out.resolve("window.png");
        // A blank screen packs into far less than a drawn one.
        eventually(() -> {
            wine.startHere(List.of(
                            "sh", "-c", "sleep 5; xwd -root -silent | xwdtopnm | pnmtopng >\"$0\"", picture.toString()))
                    .succeed();
            assertThat(Files.size(picture)).isGreaterThan(40_000);
        });
        assertThat(window.output()).doesNotContain("Exception");
        wine.run("taskkill", "/f", "/im", "millrace-window.exe");
        System.out.println("The window's picture is " + picture);
    }

    private void editAndAwait(String source, String copy, String text) throws Exception {
        legacy("edit", source, "3", text).succeed();
        eventually(() -> assertThat(textOf(copy)).contains(text));
    }

    private void editAndAwait(String source, TestDatabase copy, String text) throws Exception {
        legacy("edit", source, "3", text).succeed();
        eventually(() ->
                assertThat(copy.query("select name from parts where id = 3")).containsExactly(text));
    }

    private Wine.Program pause(String... arguments) throws IOException {
        Wine.Program program = legacy(arguments);
        eventually(() -> assertThat(Wine.file("C:\\paused")).exists());
        return program;
    }

    private static void resume(Wine.Program paused) throws Exception {
        Files.delete(Wine.file("C:\\paused"));
        paused.succeed();
    }

    private Wine.Program legacy(String... arguments) throws IOException {
        return wine.start(Stream.concat(Stream.of(out.resolve("legacy.exe").toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    private void setValue(String key, String name, String value) throws Exception {
        wine.run("reg", "add", "HKLM\\" + key, "/v", name, "/d", value, "/f");
    }

    private static void shop(String folder) throws IOException {
        table(folder + "\\parts.dbf");
        table(folder + "\\orders.dbf");
    }

    private static TestTables table(String path) throws IOException {
        Path file = Wine.file(path);
        Files.createDirectories(file.resolveSibling(""));
        TestTables table = TestTables.create(new LocalDisk(), file, schema("parts", "ID N6, NAME C30, NOTE M"));
        table.appendAll(IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> List.of(id, "Деталь " + id, "memo " + id))
                .toList());
        return table;
    }

    private static TableSchema schema(String name, String fields) {
        return TestTables.schema(name, fields).withCharset("windows-1251");
    }

    /** Read as bytes, so that none of our own code judges. */
    private static String textOf(String table) throws IOException {
        return new String(Files.readAllBytes(Wine.file(table)), Charset.forName("windows-1251"));
    }

    private static void eventually(ThrowingRunnable check) {
        await().atMost(PATIENCE)
                .pollInterval(Duration.ofSeconds(1))
                .ignoreExceptions()
                .untilAsserted(check);
    }
}
