package dev.millrace.xbase.index;

import dev.millrace.change.TableSchema;
import dev.millrace.xbase.expression.Collation;
import dev.millrace.xbase.expression.Formats;
import dev.millrace.xbase.expression.Scope;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The collations and formats that a table's program may be using, for all that its keys show. The likeliest is first. */
record Conventions(List<Collation> collations, List<Formats> formats) {
    interface Outcome {
        void accept(List<Collation> collations, Formats formats, byte @Nullable [] key);
    }

    /** Those formats that the tags tell apart and that fit the lengths of their keys. */
    static List<Formats> formatsFor(List<Tag> tags, TableSchema schema) {
        List<Formats> formats = Formats.differingIn(input -> tags.stream().anyMatch(tag -> tag.reads(input)));
        for (Tag tag : tags) {
            List<Formats> fitting = formats.stream()
                    .filter(format ->
                            !(format.foxPro() && tag.tree instanceof NtxTree) && tag.hasLengthOf(format, schema))
                    .toList();
            formats = fitting.isEmpty() ? formats : fitting;
        }
        return formats;
    }

    /** Makes a tag's tree sort by these collations. */
    void impose(Tag tag) {
        tag.tree.order = tag.tree.textual ? new KeyOrder(collations, tag.definition.label()) : KeyOrder.BYTES;
    }

    /** A record's key under each convention. Collations that cannot differ for it come together. */
    void forEachKey(Tag tag, NumberedRow record, Outcome outcome) {
        for (Formats format : formats) {
            Scope scope = Tag.scope(record, collations.getFirst(), format);
            byte[] key = tag.key(scope);
            if (collations.size() == 1
                    || (!scope.consultedCollation() && collations.getLast().keepsAscii())) {
                outcome.accept(collations, format, key);
            } else {
                collations.forEach(collation ->
                        outcome.accept(List.of(collation), format, tag.key(Tag.scope(record, collation, format))));
            }
        }
    }

    /** The key on which all agree, or null if the record does not meet the condition. */
    byte @Nullable [] key(Tag tag, NumberedRow record) {
        Scope scope = Tag.scope(record, collations.getFirst(), formats.getFirst());
        byte[] likeliest = tag.key(scope);
        if (formats.size() > 1
                || (collations.size() > 1
                        && (scope.consultedCollation() || !collations.getLast().keepsAscii()))) {
            forEachKey(tag, record, (_, format, key) -> {
                if (!Arrays.equals(key, likeliest)) {
                    throw format.equals(formats.getFirst())
                            ? KeyOrder.undecided(tag.definition.label(), collations)
                            : Tag.unmaintainable(
                                    tag.definition,
                                    "A new key depends on how the program formats dates or numbers, and the existing keys do not show that.");
                }
            });
        }
        return likeliest;
    }
}
