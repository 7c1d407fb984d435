package dev.millrace.xbase.index;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.xbase.expression.Collation;
import dev.millrace.xbase.expression.Consensus;
import dev.millrace.xbase.expression.Formats;
import dev.millrace.xbase.expression.Input;
import dev.millrace.xbase.expression.Scope;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The collations and formats that a table's program may be using, for all that its keys show. The likeliest is first. */
record Conventions(Consensus collations, List<Formats> formats) {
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

    static ProblemException undecided(TagDefinition tag, Consensus collations) {
        return Code.INDEX_NOT_MAINTAINABLE.exception(
                "A new key of %s depends on the program's collation, and the existing keys do not show which it is."
                        .formatted(tag.label()),
                "Add ?collation=NAME to the target's address, with EN if the program selects no language. These fit so far: %s."
                        .formatted(collations.collations()));
    }

    /** Makes a tag's tree sort by these collations. */
    void impose(Tag tag) {
        tag.tree.order = tag.tree.textual ? collations : Consensus.BYTES;
    }

    /** Whether a tag's keys may differ between the formats. */
    boolean formatsMatterTo(Tag tag) {
        return formats.size() > 1 && (tag.reads(Input.NUMBER_FORMAT) || tag.reads(Input.DATE_FORMAT));
    }

    /** A record's key under each convention. Collations that cannot differ for it come together. */
    void forEachKey(Tag tag, NumberedRow record, Outcome outcome) {
        for (Formats format : formats) {
            Scope scope = record.scope(collations, format);
            byte[] key = tag.key(scope);
            if (scope.isDisputed()) {
                for (Collation collation : collations.collations()) {
                    outcome.accept(
                            List.of(collation),
                            format,
                            tag.key(record.scope(new Consensus(List.of(collation)), format)));
                }
            } else {
                outcome.accept(collations.collations(), format, key);
            }
        }
    }

    /** The key on which all agree, or null if the record does not meet the condition. */
    byte @Nullable [] key(Tag tag, NumberedRow record) {
        Scope scope = record.scope(collations, formats.getFirst());
        byte[] likeliest = tag.key(scope);
        if (scope.isDisputed() || formatsMatterTo(tag)) {
            forEachKey(tag, record, (_, format, key) -> {
                if (!Arrays.equals(key, likeliest)) {
                    throw format.equals(formats.getFirst())
                            ? undecided(tag.definition, collations)
                            : Tag.unmaintainable(
                                    tag.definition,
                                    "A new key depends on how the program formats dates or numbers, and the existing keys do not show that.");
                }
            });
        }
        return likeliest;
    }
}
