package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Replication;
import dev.millrace.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RememberedTimerTest {
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    @TempDir
    Path home;

    @Test
    void theTimerComesBackAsItWasLeftButOnlyWhenAskedTo() {
        try (Rig rig = new Rig(home)) {
            rig.engine().replication().start(INTERVAL);
            rig.restart();
            assertThat(rig.engine().replication().status().interval()).isNull();
            assertThat(restored(rig.engine())).isEqualTo(INTERVAL);

            rig.engine().replication().stop();
            rig.restart();
            assertThat(restored(rig.engine())).isNull();
        }
    }

    @Test
    void aCopyOfTheDictionaryDoesNotStart(@TempDir Path elsewhere) {
        Path dictionary;
        try (Rig rig = new Rig(home)) {
            rig.engine().replication().start(INTERVAL);
            dictionary = home.relativize(rig.dictionary());
        }
        Rig.copyFolder(home, elsewhere.resolve("copy"));

        try (Engine copy = Engine.open(elsewhere.resolve("copy").resolve(dictionary))) {
            assertThat(restored(copy)).isNull();
        }
    }

    private static Duration restored(Engine engine) {
        Replication replication = engine.replication();
        replication.startIfLeftOn();
        return replication.status().interval();
    }
}
