package dev.millrace.connector.openads;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each conversation must send, byte for byte, what a real server was sent when its files were seen to end up right. */
class RecordedServerTest {
    record Playback(String address) implements Stage {
        @Override
        public void aside(Aside aside) {
            // What it did shows in the recorded replies.
        }

        @Override
        public void cutAfter(Predicate<byte[]> request) {
            // The recording ends where the link was cut.
        }
    }

    @ParameterizedTest
    @EnumSource
    void thePromiseHolds(Conversation conversation) throws IOException {
        Recording recording = Recording.named(conversation.name());
        List<String> deviations = new CopyOnWriteArrayList<>();
        AtomicInteger connections = new AtomicInteger();
        try (Listener server = new Listener(ServerSocketFactory.getDefault(), (number, client) -> {
            connections.incrementAndGet();
            recording.replay(number, client, deviations::add);
        })) {
            conversation.script.play(new Playback("tcp://127.0.0.1:" + server.port()));
        } finally {
            assertThat(deviations)
                    .as("requests that were not recorded; if they are meant, record anew with LiveProof")
                    .isEmpty();
        }
        assertThat(connections).hasValue(recording.connections().size());
    }
}
