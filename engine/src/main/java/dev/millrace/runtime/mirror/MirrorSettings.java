package dev.millrace.runtime.mirror;

import dev.millrace.api.Definitions;
import dev.millrace.api.Direction;
import dev.millrace.api.MirrorPlan;
import dev.millrace.disk.Disk;
import dev.millrace.spi.NamePattern;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * What the runs of a mirror chose for one publication, so that a table that appears later gets the same.
 *
 * @param source the source's place, with no login
 * @param encoding the code page of tables that state none
 * @param keys identity columns by table pattern
 * @param conflicts the rule as text, or null for the default
 * @param published every table that has had an article. One whose article was dropped since is not taken in by itself
 * @param directions by table pattern
 * @param currentDefaults false in a dictionary that release 0.1.0 or a procedure began, which keeps the old ones
 */
record MirrorSettings(
        String source,
        String encoding,
        Map<String, List<String>> keys,
        @Nullable String conflicts,
        Set<String> published,
        @Nullable Map<String, Direction> directions,
        boolean currentDefaults) {
    private record Stored(Map<String, MirrorSettings> publications) {}

    static MirrorSettings of(String source, boolean currentDefaults) {
        return new MirrorSettings(source, "", Map.of(), null, Set.of(), null, currentDefaults);
    }

    /** Whether a dictionary is new, or was begun by a mirror of this release. */
    static boolean hasCurrentDefaults(Disk disk, Path stateFolder, Definitions existing) {
        return existing.publications().isEmpty()
                || readAll(disk, stateFolder).values().stream().anyMatch(MirrorSettings::currentDefaults);
    }

    /** Empty for a publication that release 0.1.0 or a procedure made. */
    static Optional<MirrorSettings> read(Disk disk, Path stateFolder, String publication) {
        return Optional.ofNullable(readAll(disk, stateFolder).get(publication));
    }

    MirrorSettings with(MirrorPlan plan) {
        Map<String, List<String>> patterns = new TreeMap<>(keys);
        patterns.putAll(plan.keys());
        patterns.keySet().removeIf(typed -> !new NamePattern(typed).hasWildcard());
        Map<String, Direction> ways = new TreeMap<>(directionPatterns());
        ways.putAll(plan.directions());
        ways.keySet().removeIf(typed -> !new NamePattern(typed).hasWildcard());
        return new MirrorSettings(
                source,
                plan.encoding().isEmpty() ? encoding : plan.encoding(),
                patterns,
                plan.conflicts() == null ? conflicts : plan.conflicts().text(),
                published,
                ways.isEmpty() ? null : ways,
                currentDefaults);
    }

    Map<String, Direction> directionPatterns() {
        return directions == null ? Map.of() : directions;
    }

    MirrorSettings withPublished(Collection<String> tables) {
        Set<String> all = new TreeSet<>(published);
        all.addAll(tables);
        return new MirrorSettings(source, encoding, keys, conflicts, all, directions, currentDefaults);
    }

    void write(Disk disk, Path stateFolder, String publication) {
        Map<String, MirrorSettings> all = readAll(disk, stateFolder);
        if (!equals(all.put(publication, this))) {
            file(disk, stateFolder).write(new Stored(all));
        }
    }

    private static Map<String, MirrorSettings> readAll(Disk disk, Path stateFolder) {
        Map<String, MirrorSettings> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        file(disk, stateFolder).read().ifPresent(stored -> all.putAll(stored.publications()));
        return all;
    }

    private static StateFile<Stored> file(Disk disk, Path stateFolder) {
        return new StateFile<>(disk, stateFolder.resolve("mirror.json"), Stored.class);
    }
}
