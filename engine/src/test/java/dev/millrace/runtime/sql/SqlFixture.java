package dev.millrace.runtime.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Definitions;
import dev.millrace.api.Engine;
import dev.millrace.api.StatementResult;
import dev.millrace.change.Problem;
import dev.millrace.change.Values;
import dev.millrace.testing.Shared;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The real engine on a copy of the OpenADS samples. */
abstract class SqlFixture {
    Path folder;
    Engine engine;

    @BeforeEach
    void openSample(@TempDir Path temporary) {
        folder = Shared.copy("openads", temporary);
        engine = Engine.open(folder.resolve("publisher/shop.add"));
    }

    @AfterEach
    void closeEngine() {
        engine.close();
    }

    /** The last result of a script that must succeed. */
    StatementResult run(String script) {
        StatementResult last = engine.statements().execute(script).getLast();
        assertThat(last.problem()).as("line %d", last.line()).isNull();
        return last;
    }

    Problem failure(String script) {
        return Objects.requireNonNull(
                engine.statements().execute(script).getLast().problem(), "The script succeeded");
    }

    List<String> query(String script) {
        return run(script).rows().stream()
                .map(row -> row.stream()
                        .map(value -> value == null ? "null" : Values.format(value))
                        .collect(Collectors.joining("|")))
                .toList();
    }

    Definitions definitions() {
        return engine.setup().definitions();
    }
}
