package dev.millrace.xbase.index;

import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.container.Containers;
import dev.millrace.xbase.expression.eval.Collation;
import dev.millrace.xbase.expression.eval.Collations;
import dev.millrace.xbase.index.file.IndexFile;
import dev.millrace.xbase.index.file.IndexFileNames;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.CopiedTags;
import dev.millrace.xbase.index.survey.IndexFinder;
import dev.millrace.xbase.index.survey.IndexListings;
import dev.millrace.xbase.index.survey.IndexSurvey;
import dev.millrace.xbase.index.survey.KeyConventions;
import dev.millrace.xbase.index.survey.KeyRecords;
import dev.millrace.xbase.index.survey.LongFieldNames;
import dev.millrace.xbase.index.survey.Tag;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.lock.TableLocks;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The indexes of one table that we write to, for one thread. It holds no file, and remembers what the check before the
 * first write found for as long as the tags and the table's fields stay the same.
 */
public final class TableIndexes {
    /**
     * What {@link #create} made.
     *
     * @param collation the name of the collation in which the tags were built, to be stated from now on
     * @param leftOut a sentence for each tag that was not made, or was changed
     */
    public record Created(String collation, boolean structural, List<String> leftOut) {}

    private record Definitions(TableSchema schema, List<TagDefinition> tags) {}

    private final Disk disk;
    private final LockScheme scheme;
    private final String collation;
    private final IndexListings listings;
    private @Nullable Boolean structural;
    private List<Path> paths = List.of();
    private String listing = "";
    private @Nullable Definitions surveyed;
    private @Nullable IndexSurvey survey;

    /** {@code collation} is a name such as DE850, or empty to go by the existing keys. */
    public TableIndexes(Disk disk, LockScheme scheme, String collation) {
        this(disk, scheme, collation, new IndexListings(disk, InstantSource.system()));
    }

    /** For one of many tables. */
    public TableIndexes(Disk disk, LockScheme scheme, String collation, IndexListings listings) {
        this.listings = listings;
        this.disk = disk;
        this.scheme = scheme;
        this.collation = collation.isBlank() ? "" : Collations.named(collation).name();
    }

    /**
     * Gives a table that we made the tags of its source, durably, and marks a structural index in its header. Nobody
     * else may be writing to it. Harmless to repeat.
     *
     * @param collation overrides the source's, or is empty
     */
    public static Created create(Disk disk, TableFile table, TableSchema source, String collation) throws IOException {
        TagsTrait trait = TagsTrait.of(source);
        String name = collation.isBlank() ? trait.collation() : collation;
        Collation chosen = name.isEmpty() ? Collations.BYTES : Collations.named(name);
        LongFieldNames names = LongFieldNames.of(table, new Containers(disk));
        CopiedTags copied = CopiedTags.of(trait, table.schema(), table.layout().dialect(), names::shortened);
        Map<String, List<TagDefinition>> files = copied.kept().stream()
                .collect(Collectors.groupingBy(TagDefinition::file, LinkedHashMap::new, Collectors.toList()));
        Path folder = IndexFileNames.folder(table.path());
        List<String> leftOut = new ArrayList<>(copied.notes());
        boolean structural = false;
        for (Map.Entry<String, List<TagDefinition>> file : files.entrySet()) {
            String extension = IndexFileNames.extension(file.getKey());
            Path path = disk.locate(folder, file.getKey());
            boolean ownName =
                    extension.equals("cdx") && IndexFileNames.stem(path).equals(IndexFileNames.stem(table.path()));
            if (!ownName
                    && disk.exists(path)
                    && !new IndexFinder(disk, folder).filesOf(table).contains(path)) {
                file.getValue()
                        .forEach(tag -> leftOut.add(CopiedTags.leftOut(tag, "Another table has a file of that name.")));
                continue;
            }
            new IndexBuilder(disk, table, names).create(disk.followLinks(path), file.getValue(), chosen);
            structural |= ownName;
        }

        if (structural) {
            table.setStructuralIndex(true);
            table.file().sync();
        }
        return new Created(chosen.name(), structural, leftOut);
    }

    /**
     * Opens the table's index files for writing. The first time, it recomputes every key, and refuses a tag that is
     * wrong or cannot be kept up. So call it while holding no lock.
     */
    public OpenIndexes open(TableFile table, TableLocks locks) throws IOException {
        IndexFiles files = openFiles(table);
        try {
            Definitions current = new Definitions(table.schema(), files.definitions());
            IndexSurvey known = survey;
            if (known == null || !current.equals(surveyed)) {
                known = IndexSurvey.of(files.tags(), table, locks, collation);
                if (!known.faults().isEmpty()) {
                    throw new ProblemException(
                            known.faults().values().iterator().next());
                }
                survey = known;
                surveyed = current;
            }
            return new OpenIndexes(this, files, new KeyRecords(table, files.tags()), known);
        } catch (IOException | RuntimeException e) {
            forget();
            files.close();
            throw e;
        }
    }

    /**
     * Checks every key and rebuilds, in place and durably, each file that is wrong, as after a crash among our writes or
     * once the table is emptied.
     * The caller keeps others from writing, by the lock on all records. Returns what was wrong. A gap in a
     * unique tag is filled too, but is no fault.
     */
    public List<Problem> repair(TableFile table, TableLocks locks) throws IOException {
        IndexSurvey known = survey;
        forget();
        try (IndexFiles files = openFiles(table)) {
            Definitions current = new Definitions(table.schema(), files.definitions());
            IndexSurvey found = IndexSurvey.of(files.tags(), table, locks, collation);
            // What sound keys once showed is worth more than what is left of them.
            KeyConventions conventions =
                    known != null && current.equals(surveyed) && !found.faults().isEmpty()
                            ? known.conventions()
                            : found.conventions();
            Set<String> wrong = new HashSet<>(found.faults().keySet());
            for (Tag tag : files.tags()) {
                if (!wrong.contains(tag.file.name) && UniqueTags.lacksKey(tag, table, conventions)) {
                    wrong.add(tag.file.name);
                }
            }
            for (IndexFile file : files.files()) {
                if (wrong.contains(file.name)) {
                    new IndexBuilder(disk, table, listings.longNamesOf(table)).rebuild(file, conventions);
                }
            }
            survey = new IndexSurvey(conventions, Map.of(), found.national() || !wrong.isEmpty(), 0, new BitSet());
            surveyed = current;
            return List.copyOf(found.faults().values());
        }
    }

    /** Whether the keys have been checked, so that {@link #open} is cheap. */
    public boolean isVerified() {
        return survey != null;
    }

    /** The records whose wrong keys the check put down to another program's write under way. */
    public IntStream excused() {
        return survey == null ? IntStream.empty() : survey.excused().stream();
    }

    /** Makes the next use look for the files and check their keys again. */
    public void forget() {
        survey = null;
        listing = "";
        listings.forget();
    }

    /** Notes that a key beyond ASCII has been written. */
    void noteNational() {
        if (survey != null) {
            survey = new IndexSurvey(survey.conventions(), survey.faults(), true, survey.misfits(), survey.excused());
        }
    }

    private IndexFiles openFiles(TableFile table) throws IOException {
        Path folder = IndexFileNames.folder(table.path());
        if (structural != null && structural != table.layout().hasStructuralIndex()) {
            listings.forget();
        }
        structural = table.layout().hasStructuralIndex();
        // The folder's time may lie, so an unchanged one does not prove that no index has been made.
        IndexFinder finder = listings.of(folder, disk.stat(folder));
        if (!finder.listing().equals(listing)) {
            paths = finder.writableFilesOf(table);
            // A file that a program is still making will change with no trace on the folder.
            listing = finder.metUnreadableFile() ? "" : finder.listing();
        }
        try {
            return IndexFiles.open(disk, paths, table, listings.longNamesOf(table), scheme);
        } catch (IOException | RuntimeException e) {
            forget();
            throw e;
        }
    }
}
