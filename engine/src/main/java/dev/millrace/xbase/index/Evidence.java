package dev.millrace.xbase.index;

import dev.millrace.xbase.expression.Collation;
import dev.millrace.xbase.expression.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What existing keys say about the conventions of the program that made them. */
final class Evidence {
    private final Tally<Collation> collations;
    private final Tally<Formats> formats;
    private final boolean keepsAscii;

    /** Any collations that treat ASCII in a way of their own come last. */
    Evidence(List<Collation> collations, List<Formats> formats) {
        this.collations = new Tally<>(collations.stream()
                .sorted(Comparator.comparing(collation -> !collation.keepsAscii()))
                .toList());
        this.formats = new Tally<>(formats);
        this.keepsAscii = collations.stream().allMatch(Collation::keepsAscii);
    }

    Conventions best() {
        return new Conventions(collations.best(), formats.best());
    }

    /** How many keys speak against the best conventions, though they fit others. */
    long objections() {
        return collations.fewest() + formats.fewest();
    }

    List<Tag> dissenters() {
        return Stream.concat(collations.dissenters().stream(), formats.dissenters().stream())
                .toList();
    }

    /** Notes that two entries follow each other. Returns whether any collation would have them so. */
    boolean weighOrder(Tag tag, byte[] first, byte[] second, boolean recordsRise) {
        int at = Arrays.mismatch(first, second);
        boolean mayTie = recordsRise || !tag.tree.tiesByRecord();
        if (at < 0) {
            return mayTie;
        }
        int direction = tag.tree.storedDescending() ? -1 : 1;
        if (!tag.tree.textual || (keepsAscii && first[at] >= 0 && second[at] >= 0)) {
            return direction * Byte.compareUnsigned(first[at], second[at]) < 0;
        }
        List<Collation> fitting = collations.running().stream()
                .filter(collation -> direction * collation.compare(first, second) < (mayTie ? 1 : 0))
                .toList();
        if (!fitting.isEmpty()) {
            collations.objectToAllBut(fitting, tag);
        }
        return !fitting.isEmpty();
    }

    /** Notes which conventions give a record the key that the tag has for it. Returns whether any does. */
    boolean weighKey(Tag tag, NumberedRow record, Predicate<byte @Nullable []> isStored) {
        Conventions running = new Conventions(collations.running(), formats.running());
        List<List<Collation>> fitting = new ArrayList<>();
        List<Formats> fittingFormats = new ArrayList<>();
        running.forEachKey(tag, record, (some, format, key) -> {
            if (isStored.test(key)) {
                fitting.add(some);
                if (!fittingFormats.contains(format)) {
                    fittingFormats.add(format);
                }
            }
        });
        if (fitting.isEmpty()) {
            return false;
        }
        if (fitting.getFirst().size() < running.collations().size()) {
            collations.objectToAllBut(fitting.stream().flatMap(List::stream).collect(Collectors.toSet()), tag);
        }
        formats.objectToAllBut(fittingFormats, tag);
        return true;
    }
}
