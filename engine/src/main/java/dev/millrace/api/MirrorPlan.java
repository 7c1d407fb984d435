package dev.millrace.api;

import dev.millrace.change.Dirt;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole replication in one value: a folder, and where its copy goes.
 *
 * @param dictionary null for {@link Millrace#defaultDictionary}
 * @param tables the tables to copy, or empty for all
 * @param keys identity columns by table, for those where the proposed key is not wanted
 * @param encoding the code page of the tables, or empty to go by their headers
 */
public record MirrorPlan(
        Path source,
        String target,
        String user,
        String password,
        @Nullable Path dictionary,
        List<String> tables,
        Map<String, List<String>> keys,
        String encoding,
        Map<Dirt, DirtRule> rules) {

    public static MirrorPlan of(Path source, String target) {
        return new MirrorPlan(source, target, "", "", null, List.of(), Map.of(), "", Map.of());
    }

    /** Leaves out the password and the address, which may hold one. */
    @Override
    public String toString() {
        return "mirror of " + source;
    }
}
