package dev.millrace.connector.jdbc;

import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a class's tests on each of the three databases, each in a new one. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
abstract class OnEachDatabase {
    static final TableSchema PEOPLE = Copy.table("PEOPLE", "ID N5, NAME C10");

    @Parameter
    TestDatabase.Kind kind;

    @TempDir
    Path folder;

    TestDatabase database;
    Copy copy;

    @BeforeEach
    void connect() {
        database = kind.create(folder);
        copy = new Copy(database, Copy.FOLDED);
    }

    @AfterEach
    void disconnect() {
        copy.close();
    }

    <T> T pick(T postgres, T mariaDb, T sqlite) {
        return switch (kind) {
            case POSTGRESQL -> postgres;
            case MARIADB -> mariaDb;
            case SQLITE -> sqlite;
        };
    }

    /** Checks something with folding and then without. */
    void bothWays(Consumer<Copy> check) {
        check.accept(copy);
        try (Copy ordered = new Copy(database, Copy.ORDERED)) {
            check.accept(ordered);
        }
    }
}
