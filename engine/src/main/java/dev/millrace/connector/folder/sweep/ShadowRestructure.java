package dev.millrace.connector.folder.sweep;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.read.RecordSchema;
import dev.millrace.connector.folder.read.ShadowRecord;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.shadow.BlockDigests;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowBuilder;
import dev.millrace.connector.folder.shadow.ShadowStore;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Gives a table whose columns, identity or code page have changed a shadow of the new form. */
final class ShadowRestructure {
    private final ShadowStore store;
    private final SchemaTraits traits;

    ShadowRestructure(ShadowStore store, SchemaTraits traits) {
        this.store = store;
        this.traits = traits;
    }

    /**
     * The shadow to put in the old one's place. It has the old rows in the new schema, so that the next sweep queues
     * just those that really changed. Where they cannot be converted, it is a fresh copy in a new epoch.
     */
    Shadow successor(Shadow old, SourceTable table, Function<Shadow, BlockDigests> digests, List<Long> held)
            throws IOException {
        if (old.state().filled() && old.form().hasKeysOf(table.form())) {
            RecordSchema form = traits.describe(table, old.schema(), true);
            Shadow converted = store.create(form, true);
            try {
                ShadowBuilder.rewrite(old, converted, conversion(old.schema(), form));
                return converted;
            } catch (ProblemException lossy) {
                // The new epoch makes every subscription repair the table.
            }
        }
        RecordSchema form = traits.describe(table, old.schema(), false);
        Shadow fresh = store.create(form, form.hasMemos());
        ShadowBuilder.copy(table, fresh, digests.apply(fresh), held);
        return fresh;
    }

    private static UnaryOperator<ShadowRecord> conversion(TableSchema from, RecordSchema into) {
        int[] sources =
                into.schema().columnNames().stream().mapToInt(from::positionOf).toArray();
        RowBuilder builder = new RowBuilder(into.schema());
        byte[] gap = into.gap();
        return slot -> {
            Row row = slot.row();
            if (row == null) {
                return new ShadowRecord(gap, null);
            }
            for (int source : sources) {
                if (source < 0) {
                    builder.value(null);
                } else {
                    builder.convert(row, source);
                }
            }
            Row converted = builder.build();
            if (!RowKey.of(converted).equals(RowKey.of(row))) {
                throw Code.SCHEMA_CHANGED.exception(
                        "The keys of table %s are encoded differently.".formatted(from.name()), "Repair it.");
            }
            return new ShadowRecord(gap, converted);
        };
    }
}
