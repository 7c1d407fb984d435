package dev.millrace.runtime.extension;

import dev.millrace.api.extension.Cues;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A table of one row, whose subscription has a {@link Recorder} and has yet to run. */
abstract class WithRecorder {
    static final String COPY = "copy";

    @TempDir
    Path home;

    Rig rig;
    TestTables items;
    TestDatabase database;
    final Cues cues = new Cues();

    @BeforeEach
    void subscribe() {
        rig = new Rig(home);
        items = rig.published("items", "ID N5, NAME C12");
        items.append(1, "bolt");
        database = rig.subscribeSqlite(COPY);
        ExtensionJars.pack(home.resolve("source/recorder.jar"), Recorder.class);
        addRecorder(COPY, "recorder", cues);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    void addRecorder(String subscription, String name, Cues its) {
        rig.sql("""
                EXECUTE PROCEDURE sp_AddExtension('%1$s', '%2$s', 'recorder.jar');
                EXECUTE PROCEDURE sp_SetExtensionSetting('%1$s', '%2$s', 'cues', '%3$s');""".formatted(subscription, name, its.id));
    }

    /** Loads the copy, and forgets the events of that. */
    void load() {
        rig.settle();
        cues.take();
    }

    void insert(int... ids) {
        for (int id : ids) {
            rig.sql("INSERT INTO items (ID, NAME) VALUES (%d, 'nut')".formatted(id));
        }
    }

    List<String> rows() {
        return database.query("select id, name from items order by id");
    }

    List<String> ids() {
        return database.query("select id from items order by id");
    }

    long differences() {
        return rig.repairs().compare(COPY).differenceCount();
    }

    /** Adds a column, as a program does that copies the table into a new one. */
    void addColumn() throws IOException {
        TestTables wider = TestTables.create(home.resolve("items.dbf"), "ID N5, NAME C12, SIZE N3");
        wider.append(1, "bolt", 8);
        Files.move(wider.file(), items.file(), java.nio.file.StandardCopyOption.REPLACE_EXISTING);
    }

    Path stateFile(String pattern) throws IOException {
        try (Stream<Path> files = Files.walk(home)) {
            return files.filter(file -> file.getFileName().toString().matches(pattern))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
