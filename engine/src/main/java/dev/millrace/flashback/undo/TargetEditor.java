package dev.millrace.flashback.undo;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.conflict.ResolvedWrites;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.SourceEditor;
import dev.millrace.spi.Target;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.types.PostgresTypes;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Edits a server through a connection that has it as a target. It holds the rows that it finds, so nobody overtakes it. */
public record TargetEditor(SourceContext context, Supplier<TwoWayTarget> connector, Runnable capture)
        implements SourceEditor {

    @Override
    public <T> T edit(List<TableSchema> tables, Mode mode, Function<Transaction, T> work) {
        List<Relation> relations = context.source().declaredSchema().relations().stream()
                .filter(Relation::isDeclared)
                .toList();
        try (TwoWayTarget server = connector.get()) {
            tables.forEach(table -> requireOwnTable(server, table));
            if (mode == Mode.READ) {
                return work.apply(new Open(server, false, relations, 0));
            }
            Checkpoint left = server.checkpoint().orElse(null);
            try {
                server.begin(left);
                return work.apply(new Open(server, true, relations, left == null ? 0 : left.serial()));
            } finally {
                tidy(server);
            }
        }
    }

    private static void requireOwnTable(TwoWayTarget server, TableSchema table) {
        String path = PostgresTypes.origin(table).map(PostgresTypes.Origin::sql).orElse("");
        if (server.inspect(table).presence() == Target.Presence.ABSENT
                || !PostgresTypes.Origin.parse(server.entryOf(table).path()).equals(PostgresTypes.origin(table))) {
            throw Code.SOURCE_UNFIT.exception(
                    "The name %s does not lead to %s on the source's search path, so nothing can be undone there."
                            .formatted(table.name(), path),
                    "Add currentSchema=NAME to the source's address, or rewind the table into another place.");
        }
    }

    /** A commit needs a checkpoint, which is of no use afterwards. */
    private static void tidy(TwoWayTarget server) {
        try {
            server.removeCheckpoint();
        } catch (ProblemException harmless) {
            LoggerFactory.getLogger(TargetEditor.class).debug("{}", harmless.problem());
        }
    }

    private final class Open implements Transaction {
        private final TwoWayTarget server;
        private final boolean holds;
        private final List<Relation> relations;
        private final long serial;

        Open(TwoWayTarget server, boolean holds, List<Relation> relations, long serial) {
            this.server = server;
            this.holds = holds;
            this.relations = relations;
            this.serial = serial;
        }

        @Override
        public List<Row> find(TableSchema table, List<Row> keys) {
            return (holds ? server.hold(table, keys) : server.find(table, keys))
                    .stream().map(row -> row.as(table)).toList();
        }

        @Override
        public void apply(List<Change> changes) {
            ResolvedWrites.send(server, changes);
        }

        @Override
        public List<Relation> relations() {
            return relations;
        }

        @Override
        public long commit() {
            // While the rows are held, every earlier change of them can be queued, and no later one.
            capture.run();
            long lsn = context.queue().head().lsn();
            server.commit(new Checkpoint(serial + 1, context.queue().id(), lsn, 0, Map.of()));
            return lsn;
        }
    }
}
