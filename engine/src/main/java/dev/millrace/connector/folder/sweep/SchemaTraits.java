package dev.millrace.connector.folder.sweep;

import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.SourceIndexTags;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.shadow.ShadowState;
import dev.millrace.connector.folder.shadow.ShadowStore;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.index.survey.TagsTrait;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Adds to a table's schema what a like target needs and the file does not say. It serves one pass. */
public final class SchemaTraits {
    private static final String FILE = "file";
    private static final String ORIGIN = "origin";

    private final Path home;
    private final Map<String, WatchedTable> tables;
    private final SourceIndexTags indexes;
    private final ShadowStore store;
    private @Nullable Path commonFolder;
    private @Nullable Set<String> taken;

    /** {@code home} is the dictionary's folder. */
    SchemaTraits(Disk disk, Path home, Map<String, WatchedTable> tables, ShadowStore store) {
        this.store = store;
        this.indexes = new SourceIndexTags(disk);
        this.home = home;
        this.tables = tables;
    }

    /**
     * The table's form with all its traits.
     *
     * @param earlier its schema so far, or null
     * @param unbroken whether the queue has every change since then
     */
    public RecordSchema describe(SourceTable table, @Nullable TableSchema earlier, boolean unbroken) {
        TableSchema own = table.form().schema();
        Path file = table.file().path();
        Map<String, String> known = earlier == null ? Map.of() : earlier.traits();
        Map<String, String> traits = new HashMap<>(own.traits());
        traits.put(ORIGIN, file.toString());
        // Publishing another table may change the common folder, which must not move the targets' files.
        traits.put(
                FILE,
                file.toString().equals(known.get(ORIGIN)) ? known.getOrDefault(FILE, "") : relative(own.name(), file));
        traits.put(
                ShadowState.EPOCH,
                earlier != null && unbroken
                        ? ShadowState.epochOf(earlier)
                        : Long.toHexString(ThreadLocalRandom.current().nextLong()));
        indexes.traitOf(table, known.get(TagsTrait.NAME)).ifPresent(tags -> traits.put(TagsTrait.NAME, tags));
        return table.form().withSchema(new TableSchema(own.name(), own.columns(), own.key(), own.charset(), traits));
    }

    private String relative(String table, Path file) {
        WatchedTable watch = tables.get(table);
        int depth = watch == null ? 0 : watch.published().table().depthBelowTop();
        if (depth > 0 && depth <= file.getNameCount()) {
            return withSlashes(file.subpath(file.getNameCount() - depth, file.getNameCount()));
        }
        if (file.startsWith(home)) {
            return withSlashes(home.relativize(file));
        }
        Path base = commonFolder();
        boolean below = base != null && base.getParent() != null && file.startsWith(base);
        String wanted = base != null && below ? withSlashes(base.relativize(file)) : String.valueOf(file.getFileName());
        String free = wanted;
        for (int folder = 2; !taken().add(free); folder++) {
            free = folder + "/" + wanted;
        }
        return free;
    }

    /** The files that other tables have in a like target. */
    private Set<String> taken() {
        if (taken == null) {
            taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
            for (WatchedTable table : tables.values()) {
                Path file = table.files().file();
                Map<String, String> known =
                        store.schema(table.name()).map(TableSchema::traits).orElse(Map.of());
                if (file.toString().equals(known.get(ORIGIN))) {
                    taken.add(known.getOrDefault(FILE, ""));
                } else if (file.startsWith(home)) {
                    taken.add(withSlashes(home.relativize(file)));
                }
            }
        }
        return taken;
    }

    private static String withSlashes(Path relative) {
        return relative.toString().replace('\\', '/');
    }

    /** The folder above all tables that lie outside the dictionary's. */
    private @Nullable Path commonFolder() {
        if (commonFolder == null) {
            List<Path> outside = tables.values().stream()
                    .map(table -> table.files().file())
                    .filter(file -> !file.startsWith(home))
                    .toList();
            Path common = outside.isEmpty() ? null : outside.getFirst().getParent();
            for (Path file : outside) {
                while (common != null && !file.startsWith(common)) {
                    common = common.getParent();
                }
            }
            commonFolder = common;
        }
        return commonFolder;
    }
}
