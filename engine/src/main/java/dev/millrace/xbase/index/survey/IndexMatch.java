package dev.millrace.xbase.index.survey;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.expression.eval.Collations;
import dev.millrace.xbase.index.file.IndexFile;
import dev.millrace.xbase.index.file.IndexFileNames;
import dev.millrace.xbase.index.file.IndexFormat;
import dev.millrace.xbase.index.file.TagTree;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * How well an index file fits a table.
 *
 * @param likeness how many letters their names begin with alike
 */
record IndexMatch(Fit fit, int likeness, boolean namedAfter) implements Comparable<IndexMatch> {
    /** From the worst to the best. */
    enum Fit {
        NONE,
        UNREADABLE,
        /** Its expressions could be about the table, but its keys do not show that they are. */
        EXPRESSIONS,
        /** Besides, both are empty, or the file is named after the table. */
        LIKELY,
        KEYS
    }

    static final IndexMatch NONE = new IndexMatch(Fit.NONE, 0, false);

    private static final int SAMPLED_KEYS = 32;
    // A name that is no function, no alias and no word such as .AND.
    private static final Pattern VARIABLE = Pattern.compile("(?<![\\w.])[A-Za-z_]\\w*+(?!\\s*(?:\\(|->))");
    private static final Pattern LITERAL = Pattern.compile("'[^']*'|\"[^\"]*\"|\\.[A-Za-z]{1,3}\\.");

    static IndexMatch of(Disk disk, Path path, TableFile table, boolean namedAfter) throws IOException {
        String stem = IndexFileNames.stem(table.path());
        int likeness = likeness(stem, path);
        try (IndexFile file =
                IndexFile.open(disk, path, Disk.Access.READ, IndexFormat.of(IndexFileNames.of(path), table), null)) {
            Fit fit = file.trees.isEmpty() ? Fit.NONE : judge(file, table, likeness == stem.length());
            return new IndexMatch(namedAfter && fit == Fit.EXPRESSIONS ? Fit.LIKELY : fit, likeness, namedAfter);
        } catch (ProblemException | NoSuchFileException _) {
            return new IndexMatch(Fit.UNREADABLE, likeness, namedAfter);
        }
    }

    static int likeness(String table, Path index) {
        int differs =
                Arrays.mismatch(table.toCharArray(), IndexFileNames.stem(index).toCharArray());
        return differs < 0 ? table.length() : differs;
    }

    @Override
    public int compareTo(IndexMatch other) {
        return Comparator.comparing(IndexMatch::fit)
                .thenComparing(IndexMatch::namedAfter)
                .thenComparingInt(IndexMatch::likeness)
                .compare(this, other);
    }

    private static Fit judge(IndexFile file, TableFile table, boolean namedAlike) throws IOException {
        TagTree first = file.trees.getFirst();
        try {
            Tag tag = new Tag(file, first, table, new LongFieldNames(table, List.of()));
            ConventionEvidence evidence =
                    new ConventionEvidence(Collations.fitting(""), KeyConventions.formatsFor(List.of(tag)));
            KeySample sample = KeySample.of(tag, table, evidence, SAMPLED_KEYS, _ -> true);
            if (2 * sample.matched() > sample.tried()) {
                return Fit.KEYS;
            }
            return sample.tried() == 0 && table.recordCount() == 0 ? Fit.LIKELY : Fit.EXPRESSIONS;
        } catch (ProblemException _) {
            // It may call the program's own function or read its variables, and must not be missed for that.
            String texts = LITERAL.matcher(first.definition.key() + " " + first.definition.condition())
                    .replaceAll(" ");
            List<String> names =
                    VARIABLE.matcher(texts).results().map(MatchResult::group).toList();
            long known = names.stream()
                    .filter(name -> table.schema().positionOf(name) >= 0)
                    .count();
            return (known > 0 && known == names.size()) || (namedAlike && (known > 0 || names.isEmpty()))
                    ? Fit.EXPRESSIONS
                    : Fit.NONE;
        }
    }
}
