package dev.millrace.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Decision;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.disk.Disk;
import dev.millrace.disk.HostName;
import dev.millrace.disk.LocalDisk;
import dev.millrace.fuzz.Samples;
import dev.millrace.testing.Shared;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A small installation with something in every kind of file that Millrace keeps, as a kill leaves it: the journals still
 * hold their last entries. The subscription {@code resting} is paused, and two changes wait for it.
 */
public final class SampleState {
    public static final String DICTIONARY = "source/shop.add";

    // The state records where a table lies, under checksums, so the engine is shown a place that no machine has.
    private static final Path INVENTED = Path.of("/invented");

    private SampleState() {}

    /** Stores a new sample under the version that is the argument. */
    public static void main(String[] arguments) throws IOException {
        System.setProperty("user.name", "dba");
        Path home = Files.createTempDirectory("sample").toRealPath();
        Samples sample = make(home);
        TestFolders.delete(home);
        Path archive =
                Files.createDirectories(archives()).resolve("version-%d.zip".formatted(Integer.parseInt(arguments[0])));
        Files.deleteIfExists(archive);
        try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", "true"))) {
            sample.writeTo(zip.getPath("/"));
        }
    }

    private static Path archives() {
        return Shared.checkout().resolve("engine/src/test/resources/dev/millrace/formats");
    }

    /** The stored samples, oldest first. */
    public static List<Path> stored() throws IOException {
        try (Stream<Path> files = Files.list(archives())) {
            return files.sorted(Comparator.comparingInt(
                                    (Path file) -> file.toString().length())
                            .thenComparing(Path::toString))
                    .toList();
        }
    }

    public static Samples read(Path archive) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(archive)) {
            return Samples.of(zip.getPath("/"), ".*");
        }
    }

    static Samples make(Path home) throws IOException {
        Path source = Files.createDirectories(home.resolve("source"));
        Millrace.load().create(home.resolve(DICTIONARY), source).close();
        TestTables people = TestTables.create(source.resolve("people.dbf"), "ID N5, NAME C12, BORN D, NOTES M");
        people.append(1, "Ada", "1815-12-10", "first");
        people.append(2, "Grüße", null, "");
        try (Engine engine = open(home)) {
            run(engine, """
                    EXEC sp_AddTable('people', '%s/people.dbf');
                    EXEC sp_CreatePublication('all', 'Invented');
                    EXEC sp_CreateArticle('all', 'people', 'people', '', 'ID', 'ID > 0');
                    EXEC sp_CreateSubscription('folder', 'all', '../folder');
                    EXEC sp_CreateSubscription('resting', 'all', '../resting', 'clerk', 'invented');
                    EXEC sp_CreateSubscription('database', 'all', 'sqlite:../copy.db');
                    EXEC sp_CreateSubscription('events', 'all', 'jsonl:../events.jsonl');
                    EXEC sp_ProcessReplicationQueues()""".formatted(INVENTED));
        }
        Samples killed;
        try (Engine engine = open(home)) {
            engine.replication().pause("resting");
            TestDatabase.sqlite(home.resolve("copy.db")).execute("INSERT INTO people (id, name) VALUES (3, 'Stray')");
            people.append(3, "Cy", "1990-01-31", "by a sweep");
            engine.replication().process();
            long stoppedAt = engine.repairs()
                    .stoppedChange("database")
                    .orElseThrow()
                    .change()
                    .lsn();
            engine.repairs().resolve("database", Decision.of(stoppedAt, Decision.Kind.SKIP));
            engine.repairs().repair("database");
            run(engine, "UPDATE people SET NOTES = 'by a statement' WHERE ID = 1; EXEC sp_ProcessReplicationQueues()");
            engine.repairs().compare("folder");
            run(engine, "EXEC sp_ModifyTableProperty('people', 'PATH', 'people.dbf')");
            killed = Samples.of(home, "(?!.*(socket|-wal|-shm)$).*");
        }
        byte[] database = Files.readAllBytes(home.resolve("copy.db"));
        return withoutHome(killed.with("copy.db", _ -> database), home);
    }

    private static Samples withoutHome(Samples files, Path home) {
        Samples moved = files;
        for (String name :
                files.names(".*/(home\\.json|alerts\\.json|events\\.jsonl|target-\\w+|flows\\.json|[\\w-]+\\.link)")) {
            moved = moved.with(
                    name,
                    bytes -> new String(bytes, ISO_8859_1)
                            .replace(HostName.get() + ":" + home, "elsewhere:/elsewhere")
                            .replace(home.toString(), "/elsewhere")
                            .replaceAll("(?<=\"host\":\")[^\"]*", "elsewhere")
                            .getBytes(ISO_8859_1));
        }
        moved.files()
                .forEach((name, bytes) ->
                        assertThat(new String(bytes, ISO_8859_1)).as(name).doesNotContain(home.toString()));
        return moved;
    }

    private static void run(Engine engine, String script) {
        assertThat(engine.statements().execute(script).getLast().problem()).isNull();
    }

    private static Engine open(Path home) {
        Disk local = new LocalDisk();
        InvocationHandler mounted = (disk, method, arguments) -> {
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(disk, method, arguments);
            }
            if (method.getDeclaringClass() == Object.class) {
                return method.invoke(local, arguments);
            }
            Path real = home.resolve("source");
            boolean invented = arguments[0] instanceof Path path && path.startsWith(INVENTED);
            try {
                Object result = method.invoke(
                        local,
                        Stream.of(arguments)
                                .map(each -> move(each, INVENTED, real))
                                .toArray());
                return invented && result instanceof List<?> paths
                        ? paths.stream().map(each -> move(each, real, INVENTED)).toList()
                        : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        Disk disk = (Disk) Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {Disk.class}, mounted);
        return LocalEngine.open(new LocalMillrace(), disk, InstantSource.system(), home.resolve(DICTIONARY));
    }

    private static Object move(Object value, Path from, Path to) {
        return value instanceof Path path && path.startsWith(from) ? to.resolve(from.relativize(path)) : value;
    }
}
