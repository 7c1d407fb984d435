package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.TableSession;
import dev.millrace.api.extension.Answer;
import dev.millrace.api.extension.Cues;
import dev.millrace.disk.LocalDisk;
import dev.millrace.runtime.extension.Recorder;
import dev.millrace.testing.ExtensionJars;
import dev.millrace.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeldQueueTest {
    @TempDir
    Path home;

    @Test
    void skipOnACheckpointKeepsTheQueueAlsoAcrossARestart() throws IOException {
        Cues cues = new Cues();
        Path dictionary;
        try (Rig rig = new Rig(home)) {
            dictionary = rig.dictionary();
            rig.published("items", "ID N5");
            rig.subscribeSqlite("copy");
            ExtensionJars.pack(home.resolve("source/recorder.jar"), Recorder.class);
            rig.sql("""
                    EXECUTE PROCEDURE sp_AddExtension('copy', 'recorder', 'recorder.jar');
                    EXECUTE PROCEDURE sp_SetExtensionSetting('copy', 'recorder', 'cues', '%s');""".formatted(cues.id));
            rig.settle();
            cues.on("checkpoint", Answer.SKIP);
            try (TableSession session = rig.engine().tables().session()) {
                IntStream.range(0, 11).forEach(_ -> session.log("filler", new byte[1_000_000]));
            }
            rig.settle();
        }

        // By then the week for which a new dictionary keeps its history is over.
        InstantSource later = InstantSource.offset(InstantSource.system(), Duration.ofDays(8));
        try (Engine engine = LocalEngine.open(new LocalMillrace(), new LocalDisk(), later, dictionary)) {
            engine.replication().resume("copy");
            assertThat(engine.replication().process().subscriptions().getFirst().behind())
                    .isZero();
            assertThat(engine.replication().status().queueBytes()).isGreaterThan(11_000_000);

            cues.forget();
            engine.statements().execute("INSERT INTO items (ID) VALUES (1)");
            engine.replication().process();

            assertThat(engine.replication().status().queueBytes()).isLessThan(4_000_000);
        }
    }
}
