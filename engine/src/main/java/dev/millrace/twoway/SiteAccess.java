package dev.millrace.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.SourceHealth;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ResolvedWrites;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.Source;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.twoway.inflight.UplinkPosition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection's reads at hub and branch, in the form in which rows are compared, and its transactions at the hub. */
final class SiteAccess implements AutoCloseable {
    private final ApplyContext context;
    private final Branch branch;
    private final Map<String, SiteRowConverter> forms = new HashMap<>();
    private @Nullable TwoWayTarget hub;
    private boolean writing;
    private long hubSerial;

    SiteAccess(ApplyContext context, Branch branch) {
        this.context = context;
        this.branch = branch;
    }

    /** Tables may be restructured between two batches. */
    void forgetForms() {
        forms.clear();
    }

    SiteRowConverter formsOf(String table) {
        return forms.computeIfAbsent(
                table,
                name -> new SiteRowConverter(context.table(name)
                        .orElseThrow(() -> Code.TABLE_UNAVAILABLE.exception(
                                "Table %s is not captured at the hub just now.".formatted(name),
                                "This goes on by itself once it is."))));
    }

    TwoWayTarget target(Side side) {
        if (side == Side.TARGET) {
            return TwoWayTarget.of(context.target());
        }
        if (hub == null) {
            hub = branch.openHub();
        }
        return hub;
    }

    Optional<Checkpoint> checkpoint(Side side) {
        return target(side).checkpoint();
    }

    /** A site as the source of its own changes. */
    Source source(Side side) {
        return side == Side.SOURCE ? branch.hub().source() : branch.source();
    }

    ChangeQueue queue(Side side) {
        return side == Side.SOURCE ? branch.hub().queue() : branch.queue();
    }

    /** The name under which a site's capture knows a table. */
    String capturedName(Side side, String table) {
        return side == Side.SOURCE ? formsOf(table).table().article().table() : table;
    }

    /** The question for which a site's capture holds a table. Its files cannot be trusted until that is answered. */
    Optional<Problem> question(Side side, String table) {
        for (SourceHealth.Trouble trouble : source(side).health().troubles()) {
            if (trouble.problem().code().effect() == Code.Effect.ASKS
                    && trouble.table().equalsIgnoreCase(capturedName(side, table))) {
                return Optional.of(trouble.problem());
            }
        }
        return Optional.empty();
    }

    boolean isHeld(String table) {
        return question(Side.SOURCE, table).isPresent()
                || question(Side.TARGET, table).isPresent();
    }

    /** Whether an edit must wait because its table is held at the site for which it is bound. */
    boolean isHeld(Side destination, RowEdit edit) {
        String table = edit.rowId().table();
        boolean held = question(destination, table).isPresent();
        if (held && edit.moved()) {
            // Sent later, it would be a delete and an insert, and lose the columns that do not travel.
            throw Code.TABLE_UNAVAILABLE.exception(
                    "A change of key waits for table %s, which is held.".formatted(table),
                    "Answer the question about that table.");
        }
        return held;
    }

    /** What a side holds now, of the rows that the branch is to have. */
    SiteRows present(Side side, List<Row> keys) {
        return SiteRows.lazily(keys, some -> {
            SiteRowConverter table = formsOf(some);
            return side == Side.TARGET
                    ? context.target().find(table.mapping().target(), some)
                    : target(side).find(table.table().source(), hubKeys(table, some)).stream()
                            .filter(table::isForBranch)
                            .map(table::fromHub)
                            .toList();
        });
    }

    /** Inside a transaction at the branch. */
    SiteRows heldAtBranch(List<Row> keys) {
        TwoWayTarget.of(context.target()).giveWay();
        return SiteRows.lazily(
                keys, some -> context.target().hold(formsOf(some).mapping().target(), some));
    }

    /** Begins a transaction at the hub when first read. {@code foreign} is told the rows that the filter keeps from the branch. */
    SiteRows heldAtHub(List<Row> keys, Consumer<RowId> foreign) {
        return SiteRows.lazily(keys, some -> {
            SiteRowConverter table = formsOf(some);
            List<Row> rows = new ArrayList<>();
            for (Row found : writingHub().hold(table.table().source(), hubKeys(table, some))) {
                rows.add(table.fromHub(found));
                if (!table.isForBranch(found)) {
                    foreign.accept(RowId.of(rows.getLast()));
                }
            }
            return rows;
        });
    }

    void writeAtHub(List<Change> changes) {
        if (!changes.isEmpty()) {
            ResolvedWrites.send(writingHub(), changes.stream().map(this::toHub).toList());
        }
    }

    /** The serial that the open transaction at the hub will give its checkpoint, or empty if none was begun. */
    OptionalLong nextHubSerial() {
        return writing ? OptionalLong.of(hubSerial + 1) : OptionalLong.empty();
    }

    void commitHub(UplinkPosition uplinkPosition) {
        writingHub()
                .commit(new Checkpoint(hubSerial + 1, uplinkPosition.queueId(), uplinkPosition.sentLsn(), 0, Map.of()));
        writing = false;
    }

    void rollBackHub() {
        writing = false;
        if (hub != null) {
            hub.rollback();
        }
    }

    @Override
    public void close() {
        if (hub != null) {
            hub.close();
        }
    }

    /** Begins a transaction at the hub unless one is open. */
    TwoWayTarget writingHub() {
        TwoWayTarget target = target(Side.SOURCE);
        if (!writing) {
            Checkpoint stored = target.checkpoint().orElse(null);
            hubSerial = stored == null ? 0 : stored.serial();
            target.begin(stored);
            target.giveWay();
            // The rows in flight tell what became of these.
            target.takeLeftOut();
            writing = true;
        }
        return target;
    }

    private Change toHub(Change change) {
        SiteRowConverter table = formsOf(RowId.tableOf(change.table()));
        return switch (change) {
            case Change.Insert(Row after) -> new Change.Insert(table.toHub(after, false));
            case Change.Update(Row before, Row after) ->
                new Change.Update(table.toHub(before, true), table.toHub(after, false));
            case Change.Delete(Row before) -> new Change.Delete(table.toHub(before, true));
            case Change.Truncate _, Change.Alter _ -> throw new IllegalArgumentException("Only rows go to the hub");
        };
    }

    /** A key that the hub could not hold has no row there. */
    static List<Row> hubKeys(SiteRowConverter table, List<Row> keys) {
        List<Row> fitting = new ArrayList<>();
        for (Row key : keys) {
            try {
                fitting.add(table.toHub(key, true));
            } catch (ProblemException e) {
                if (e.code() != Code.VALUE_DOES_NOT_FIT) {
                    throw e;
                }
            }
        }
        return fitting;
    }

    private SiteRowConverter formsOf(List<Row> keys) {
        return formsOf(RowId.tableOf(keys.getFirst().schema()));
    }
}
