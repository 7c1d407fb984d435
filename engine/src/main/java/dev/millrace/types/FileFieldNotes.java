package dev.millrace.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.TableSchema;
import dev.millrace.json.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the fields of a table from PostgreSQL do not say by themselves, for a target that makes a table file of them. Text
 * fields come as wide as UTF-8 needs, which is too wide for any other code page. All names are those of the fields.
 *
 * @param texts the text columns that have a bound
 * @param required the key's columns that are never null
 * @param cut the timestamps whose digits beyond the millisecond are dropped
 */
public record FileFieldNotes(Map<String, Text> texts, List<String> required, List<String> cut) {
    public static final String TRAIT = "fileFields";

    /** {@code padded} is true of {@code char(n)}, whose spaces at the end do not count. */
    public record Text(int characters, boolean padded) {}

    public FileFieldNotes {
        texts = new TreeMap<>(texts);
    }

    /** Empty for any other table, and under a dictionary of release 0.1.0. */
    public static Optional<FileFieldNotes> of(TableSchema table) {
        return Optional.ofNullable(table.traits().get(TRAIT))
                .map(json -> Json.read(json.getBytes(UTF_8), FileFieldNotes.class, "The fields of " + table.name()));
    }

    public String json() {
        return new String(Json.write(this), UTF_8);
    }
}
