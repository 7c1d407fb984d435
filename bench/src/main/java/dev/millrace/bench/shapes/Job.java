package dev.millrace.bench.shapes;

import dev.millrace.api.Engine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A source that is ready to be copied.
 *
 * @param keys identity columns by table, where the proposed key would not do
 * @param targetSetUp statements that a PostgreSQL target gets first
 */
record Job(String source, Map<String, List<String>> keys, List<String> targetSetUp, Change change) {
    /** Changes the source after the first load. */
    interface Change {
        void make(Engine engine);
    }

    Job(Path source, Change change) {
        this(source.toString(), Map.of(), List.of(), change);
    }
}
