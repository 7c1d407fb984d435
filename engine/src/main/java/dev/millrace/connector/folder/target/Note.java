package dev.millrace.connector.folder.target;

import dev.millrace.change.Checkpoint;
import dev.millrace.change.Json;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a folder target keeps with each transaction.
 *
 * @param witnesses by table name
 * @param disturbed the tables found disturbed of which the engine has not yet been told
 */
record Note(@Nullable Checkpoint checkpoint, Map<String, Witness> witnesses, Set<String> disturbed) {
    static final Note NONE = new Note(null, Map.of(), Set.of());

    static Note parse(String text) {
        return text.isEmpty()
                ? NONE
                : Json.read(text.getBytes(StandardCharsets.UTF_8), Note.class, "The target's checkpoint");
    }

    String text() {
        return new String(Json.write(this), StandardCharsets.UTF_8);
    }
}
