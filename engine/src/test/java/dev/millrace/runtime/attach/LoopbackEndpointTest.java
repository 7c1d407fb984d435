package dev.millrace.runtime.attach;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.catalog.StateFolder;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How processes attach on Windows. */
@SuppressWarnings("NullAway.Init")
class LoopbackEndpointTest {
    private Engine engine;
    private Path state;
    private LoopbackEndpoint endpoint;
    private ControlSocket control;

    @BeforeEach
    void listen(@TempDir Path folder) throws IOException {
        TestTables.create(folder.resolve("parts.dbf"), "ID N5");
        engine = Millrace.load().create(folder.resolve("shop.add"), folder);
        state = StateFolder.of(engine.dictionary());
        endpoint = LoopbackEndpoint.open(state, "shop");
        control = ControlSocket.listen(endpoint, engine, engine::statements);
    }

    @AfterEach
    void close() {
        control.close();
        engine.close();
    }

    @Test
    void whoeverCanReadTheStateAttaches() {
        try (Engine attached = RemoteEngine.over(
                new ControlChannel(LoopbackEndpoint.connect(state, "shop").orElseThrow()))) {
            assertThat(attached.dictionary()).isEqualTo(engine.dictionary());
        }
        assertThat(endpoint.server().socket().getInetAddress().isLoopbackAddress())
                .isTrue();
    }

    @Test
    void aClientWithoutTheKeyIsSentAway() throws IOException {
        try (Socket socket =
                new Socket(InetAddress.getLoopbackAddress(), endpoint.note().port())) {
            socket.getOutputStream().write(new byte[64]);

            assertThat(socket.getInputStream().readAllBytes()).hasSize(64);
        }
    }

    @Test
    void aListenerWithAnotherKeyIsToldNothing() throws IOException {
        Files.writeString(
                endpoint.noteFile(),
                Files.readString(endpoint.noteFile()).replace(endpoint.note().key(), "an earlier start's"));

        assertThat(LoopbackEndpoint.connect(state, "shop")).isEmpty();
    }

    @Test
    void aCopyOfTheStateDoesNotLeadToTheOriginal() {
        assertThat(LoopbackEndpoint.connect(state, "copy")).isEmpty();
    }
}
