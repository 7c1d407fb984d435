package dev.millrace.connector.postgres;

import dev.millrace.change.PostgresTypes;
import dev.millrace.change.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A table whose changes go into the queue.
 *
 * @param path its schema and name, as SQL
 * @param from see {@link ServerTable#from}
 * @param lineage changes whenever its rows may have changed without a word in the stream
 * @param identity the key that its articles go by
 */
record CapturedTable(
        String path,
        String from,
        String lineage,
        Casting casting,
        List<String> identity,
        Relation relation,
        TableSchema schema) {
    static final String EPOCH_TRAIT = "epoch";

    String epoch() {
        return schema.traits().getOrDefault(EPOCH_TRAIT, "");
    }

    CapturedTable reshaped(Relation now, TableSchema shape) {
        return new CapturedTable(path, from, lineage, casting, identity, now, shape);
    }

    /** The table while its changes may be passing us by. Once they no longer do, it starts a new epoch. */
    CapturedTable adrift() {
        return new CapturedTable(path, from, "", casting, identity, relation, schema);
    }

    /** Whether the stream has told of all that was done to the rows between this and what the catalog has now. */
    boolean continuesIn(ServerTable now) {
        return lineage.equals(now.lineage()) && !now.casting().replacesValuesOf(casting);
    }

    /** The table once some of its changes have been missed. The new epoch has every target checked against it. */
    CapturedTable interrupted() {
        Map<String, String> traits = new HashMap<>(schema.traits());
        traits.put(EPOCH_TRAIT, UUID.randomUUID().toString());
        return new CapturedTable(
                path,
                from,
                "",
                casting,
                identity,
                relation,
                new TableSchema(schema.name(), schema.columns(), schema.key(), schema.charset(), traits));
    }

    /** Whether going from that table to this one means a change to a target's table. */
    boolean alters(CapturedTable old) {
        return !old.schema.columns().equals(schema.columns())
                || !old.schema.key().equals(schema.key())
                || Stream.of(PostgresTypes.IDENTITY_TRAIT, PostgresTypes.DEFINITIONS_TRAIT)
                        .anyMatch(trait -> !Objects.equals(
                                old.schema.traits().get(trait), schema.traits().get(trait)));
    }
}
