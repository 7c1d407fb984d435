package dev.millrace.connector.folder.shadow;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.keys.KeyIndex;
import dev.millrace.xbase.table.field.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Finds a shadow's records by the table's candidate keys other than its identity. A target may have those as unique
 * constraints, so a row must not take a value before the row that had it has given it up.
 */
final class CandidateKeys implements AutoCloseable {
    private record Candidate(List<Field> fields, KeyIndex records) {
        /** Letter case is left out, since the tag may go by {@code UPPER}. */
        long hash(byte[] raw, int offset) {
            HashStream64 hash = Hashing.xxh3_64().hashStream();
            for (Field field : fields) {
                for (int at = offset + field.offset(); at < offset + field.offset() + field.width(); at++) {
                    hash.putByte(raw[at] >= 'a' && raw[at] <= 'z' ? (byte) (raw[at] - 'a' + 'A') : raw[at]);
                }
            }
            return hash.getAsLong();
        }
    }

    private final RecordSchema form;
    private final List<Candidate> candidates = new ArrayList<>();

    /** Empty until each record has been {@link #put}. */
    CandidateKeys(RecordSchema form, long records) {
        this.form = form;
        TableSchema schema = form.schema();
        for (TagDefinition tag : TagsTrait.of(schema).tags()) {
            List<Integer> columns =
                    tag.columns().stream().map(schema::positionOf).toList();
            if (tag.kind() == TagDefinition.Kind.CANDIDATE
                    && (tag.condition().isEmpty()
                            || tag.condition().toUpperCase(Locale.ROOT).contains("DELE"))
                    && !columns.isEmpty()
                    && !columns.contains(-1)
                    && !columns.containsAll(schema.key())) {
                candidates.add(new Candidate(
                        columns.stream().map(form.layout().fields()::get).toList(), new KeyIndex(records)));
            }
        }
    }

    boolean isEmpty() {
        return candidates.isEmpty();
    }

    void put(long record, byte[] raw, int offset) {
        boolean live = !RecordSchema.isGap(raw, offset) && !form.layout().isDeleted(raw, offset);
        for (Candidate candidate : candidates) {
            if (live) {
                candidate.records().put(candidate.hash(raw, offset), record);
            } else {
                candidate.records().remove(record);
            }
        }
    }

    /** The records that may share a value with this one, unless it has that value in the shadow too. */
    List<Long> holdersOf(long record, byte[] raw) {
        List<Long> holders = new ArrayList<>();
        for (Candidate candidate : candidates) {
            KeyIndex index = candidate.records();
            List<Long> found = new ArrayList<>();
            for (long other = index.first(candidate.hash(raw, 0)); other != KeyIndex.NONE; other = index.next(other)) {
                found.add(other);
            }
            if (!found.contains(record)) {
                holders.addAll(found);
            }
        }
        return holders;
    }

    @Override
    public void close() {
        candidates.forEach(candidate -> candidate.records().close());
    }
}
