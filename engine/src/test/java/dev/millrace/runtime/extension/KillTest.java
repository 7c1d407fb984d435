package dev.millrace.runtime.extension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Extension;
import dev.millrace.api.extension.RowEvent;
import dev.millrace.change.Message;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.Rig;
import dev.millrace.testing.SecondProcess;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A process that writes rows with log entries, and replicates them through an extension, is killed at work. */
class KillTest {
    private static final String CHECKPOINT = "checkpoint";

    /** Counts in its state, and stamps each row with the count of rows so far. */
    public static final class Counter implements Extension {
        private Context context;

        @Override
        public int apiVersion() {
            return API_VERSION;
        }

        @Override
        public Answer start(Context given) {
            context = given;
            return Answer.PROCEED;
        }

        @Override
        public Answer insert(RowEvent event) {
            event.after().set("NTH", count("rows"));
            return Answer.PROCEED;
        }

        @Override
        public Answer logEntry(Message entry) {
            count("entries");
            return Answer.PROCEED;
        }

        @Override
        public Answer checkpoint(long lsn) {
            if (Boolean.getBoolean(CHECKPOINT)) {
                System.out.println(CHECKPOINT);
            }
            return Answer.PROCEED;
        }

        private int count(String what) {
            int count = Integer.parseInt(context.state().get(what).orElse("0")) + 1;
            context.state().put(what, String.valueOf(count));
            return count;
        }
    }

    public static final class Writer {
        public static void main(String[] arguments) {
            System.setProperty(CHECKPOINT, "true");
            Engine engine = Engine.open(Path.of(arguments[0]));
            engine.replication().start(Duration.ofMillis(20));
            TableSession session = engine.tables().session();
            Table items = session.open("items");
            for (int id = items.read(1, Integer.MAX_VALUE).size() + 1; ; id++) {
                session.begin();
                items.append(Map.of("ID", id));
                session.log("added", new byte[0]);
                session.commit();
            }
        }
    }

    @Test
    void stateRowsAndLogEntriesAgreeAfterKills(@TempDir Path home) throws IOException {
        TestTables items;
        TestDatabase copy;
        Path dictionary;
        try (Rig rig = new Rig(home)) {
            dictionary = rig.dictionary();
            items = rig.published("items", "ID N7, NTH N7");
            copy = rig.subscribeSqlite("copy");
            ExtensionJars.pack(home.resolve("source/counter.jar"), Counter.class);
            rig.sql("EXECUTE PROCEDURE sp_AddExtension('copy', 'counter', 'counter.jar')");
            rig.settle();
        }

        for (int kill = 1; kill <= 2; kill++) {
            try (SecondProcess writer = new SecondProcess(Writer.class, dictionary.toString())) {
                for (int checkpoints = 0; checkpoints < 3 * kill; ) {
                    checkpoints += writer.answer().equals(CHECKPOINT) ? 1 : 0;
                }
            }
        }
        try (Engine engine = Engine.open(dictionary)) {
            // It waits for any entry that the last kill left owing.
            engine.tables().session().log("last", new byte[0]);
            engine.replication().process();
        }

        int written = items.rows().size();
        assertThat(copy.query("select count(*), sum(id = nth) from items")).containsExactly(written + "|" + written);
        try (Stream<Path> files = Files.walk(home)) {
            assertThat(files.filter(file -> file.getFileName().toString().startsWith("recovery_"))
                            .findFirst()
                            .orElseThrow())
                    .content()
                    .containsPattern("\"entries\" ?: ?\"%d\"".formatted(written + 1));
        }
    }
}
