package dev.millrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.change.Code;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceDownTest extends CliFixture {
    @Test
    void processSaysOnceThatTheSourceCannotBeReached() {
        try (PostgresServer server = PostgresServer.start(false).logical()) {
            TestDatabase database = server.newDatabase();
            database.execute("CREATE TABLE orders (id int PRIMARY KEY)");
            for (String name : List.of("one.db", "two.db")) {
                String copy = TestDatabase.sqlite(folder.resolve(name)).address();
                exits(0, "mirror", database.address(), copy, "--once", "--dictionary", dictionary());
            }
        }

        for (int run = 0; run < 2; run++) {
            assertThat(exits(1, "process", dictionary()).err()).containsOnlyOnce("SOURCE_UNAVAILABLE");
        }
    }

    @Test
    void aWaitThatWasJustToldIsNotToldAgainWithItsNextDelay() {
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Terminal terminal = new Terminal(
                InputStream.nullInputStream(), OutputStream.nullOutputStream(), err, environment, null, Runnable::run);
        Output output = new Output(terminal, false, false);

        output.waiting(Code.SOURCE_UNAVAILABLE.problem("It is down.", "It is tried again after 250 ms."));
        output.problem("copy", Code.SOURCE_UNAVAILABLE.problem("It is down.", "It is tried again after 500 ms."));

        assertThat(err.toString(UTF_8)).containsOnlyOnce("It is down.");
    }
}
