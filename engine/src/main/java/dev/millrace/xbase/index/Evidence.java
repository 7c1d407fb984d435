package dev.millrace.xbase.index;

import dev.millrace.xbase.expression.Collation;
import dev.millrace.xbase.expression.Consensus;
import dev.millrace.xbase.expression.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What existing keys say about the conventions of the program that made them. */
final class Evidence {
    private final Tally<Collation> collations;
    private final Tally<Formats> formats;
    private Conventions running;

    Evidence(List<Collation> collations, List<Formats> formats) {
        this.collations = new Tally<>(collations);
        this.formats = new Tally<>(formats);
        this.running = new Conventions(new Consensus(collations), formats);
    }

    Conventions best() {
        return new Conventions(new Consensus(collations.best()), formats.best());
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
        int direction = tag.tree.storedDescending() ? -1 : 1;
        int limit = recordsRise || !tag.tree.tiesByRecord() ? 1 : 0;
        int order = (tag.tree.textual ? running().collations() : Consensus.BYTES).compare(first, 0, second);
        if (order != Consensus.DISPUTED) {
            return direction * order < limit;
        }
        List<Collation> fitting = collations.running().stream()
                .filter(collation -> direction * collation.compare(first, second) < limit)
                .toList();
        if (!fitting.isEmpty()) {
            collations.objectToAllBut(fitting, tag);
        }
        return !fitting.isEmpty();
    }

    /** Notes which conventions give a record the key that the tag has for it. Returns whether any does. */
    boolean weighKey(Tag tag, NumberedRow record, Predicate<byte @Nullable []> isStored) {
        List<List<Collation>> fitting = new ArrayList<>();
        List<Formats> fittingFormats = new ArrayList<>();
        running().forEachKey(tag, record, (some, format, key) -> {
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
        if (fitting.getFirst().size() < collations.running().size()) {
            collations.objectToAllBut(fitting.stream().flatMap(List::stream).collect(Collectors.toSet()), tag);
        }
        formats.objectToAllBut(fittingFormats, tag);
        return true;
    }

    private Conventions running() {
        if (running.collations().collations().size() != collations.running().size()
                || running.formats().size() != formats.running().size()) {
            running = new Conventions(new Consensus(collations.running()), formats.running());
        }
        return running;
    }
}
