package dev.millrace.bench.endure;

import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestFolders;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A target as its own users see it. */
interface Copy {
    /** A copy that can be backed up and restored while nothing writes to it. */
    interface Restorable extends Copy {
        void backUp() throws IOException;

        void restore() throws IOException;
    }

    String address();

    /** A table's rows, each as {@link Item#text}. */
    List<String> rows(String table) throws IOException;

    record Folder(Path folder, boolean indexed) implements Restorable {
        @Override
        public String address() {
            return folder.toString();
        }

        @Override
        public List<String> rows(String table) throws IOException {
            Path file = folder.resolve(table + ".dbf");
            if (indexed) {
                ItemFiles.requireSoundIndex(file);
            }
            return TestTables.open(file).rows();
        }

        @Override
        public void backUp() throws IOException {
            Service.run("cp", "-a", address(), address() + ".backup");
        }

        @Override
        public void restore() throws IOException {
            TestFolders.delete(folder);
            Files.move(Path.of(address() + ".backup"), folder);
        }
    }

    record Sqlite(TestDatabase database, Path backup) implements Restorable {
        @Override
        public String address() {
            return database.address();
        }

        @Override
        public List<String> rows(String table) throws IOException {
            return select(database, table);
        }

        @Override
        public void backUp() {
            database.execute("backup to '" + backup + "'");
        }

        @Override
        public void restore() {
            database.execute("restore from '" + backup + "'");
        }
    }

    record Postgres(TestDatabase database, Path backup) implements Restorable {
        @Override
        public String address() {
            return database.address();
        }

        @Override
        public List<String> rows(String table) throws IOException {
            return select(database, table);
        }

        @Override
        public void backUp() throws IOException {
            Service.run(PostgresServer.program("pg_dump"), "-Fc", "-f", backup.toString(), address());
        }

        @Override
        public void restore() throws IOException {
            Service.run(PostgresServer.program("pg_restore"), "--clean", "-1", "-d", address(), backup.toString());
        }
    }

    private static List<String> select(TestDatabase database, String table) throws IOException {
        try {
            return database.query("SELECT id, stamp, name, note FROM " + table);
        } catch (IllegalStateException notThereYet) {
            throw new IOException(notThereYet);
        }
    }
}
