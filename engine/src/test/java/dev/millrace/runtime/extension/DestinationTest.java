package dev.millrace.runtime.extension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Guarantee;
import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Context;
import dev.millrace.api.extension.Cues;
import dev.millrace.api.extension.Destination;
import dev.millrace.api.extension.TryLaterException;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.testing.ExtensionJars;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DestinationTest extends WithRecorder {
    /** Cannot store a checkpoint, and tells its cues of each call. */
    public static final class Sink implements Destination {
        private Context context;
        private Cues cues;

        @Override
        public int apiVersion() {
            return API_VERSION;
        }

        @Override
        public Answer start(Context given) {
            context = given;
            cues = Cues.of(given);
            return Answer.PROCEED;
        }

        @Override
        public void connect() throws Exception {
            cues.hear(context, "connect", "", "");
        }

        @Override
        public void load(Row row) throws Exception {
            cues.hear(context, "load", row.value("ID"), row);
        }

        @Override
        public void write(Change change, long lsn) throws Exception {
            cues.hear(context, "write", change instanceof Change.Insert(Row row) ? row.value("ID") : "", change);
        }

        @Override
        public void commitBatch(String checkpoint) throws Exception {
            cues.hear(context, "commitBatch", "", checkpoint);
        }

        @Override
        public void rollbackBatch() throws Exception {
            cues.hear(context, "rollbackBatch", "", "");
        }

        @Override
        public void disconnect() throws Exception {
            cues.hear(context, "disconnect", "", "");
        }
    }

    private final Cues sink = new Cues();

    @BeforeEach
    void deliverToTheSink() {
        ExtensionJars.pack(home.resolve("source/sink.jar"), Sink.class);
        rig.sql("""
                EXECUTE PROCEDURE sp_ModifySubscriptionProperty('copy', 'TARGET', 'extension:sink');
                EXECUTE PROCEDURE sp_AddExtension('copy', 'sink', 'sink.jar');
                EXECUTE PROCEDURE sp_SetExtensionSetting('copy', 'sink', 'cues', '%s');""".formatted(sink.id));
    }

    @Test
    void itGetsWhatTheOthersLetThroughAndOnlyAFailedBatchAgain() {
        load();
        assertThat(sink.take()).containsSubsequence("connect", "load 1", "commitBatch");
        cues.on("insert 3", Answer.SKIP);
        sink.on("commitBatch", (_, _) -> {
            throw new IOException("broken");
        });
        insert(2, 3);
        assertThat(rig.process(COPY).problem().code()).isEqualTo(Code.EXTENSION_FAILED);
        assertThat(sink.take()).endsWith("write 2", "commitBatch", "rollbackBatch", "disconnect");

        sink.forget();
        rig.restart();
        rig.settle();
        rig.restart();
        rig.settle();

        assertThat(sink.take())
                .filteredOn(call -> call.matches("load.*|write.*"))
                .containsExactly("write 2");
        assertThat(rig.status(COPY).guarantee()).isEqualTo(Guarantee.EVENTS_AT_LEAST_ONCE);
    }

    @Test
    void whileItsSystemIsAwayTheSubscriptionWaits() {
        sink.on("connect", (_, _) -> {
            throw new TryLaterException(new IOException("away"));
        });

        assertThat(rig.process(COPY).problem().code()).isEqualTo(Code.TARGET_UNREACHABLE);
        assertThat(sink.take()).containsExactly("connect", "disconnect");

        sink.forget();
        rig.settle();
        assertThat(sink.take()).contains("load 1");
    }
}
