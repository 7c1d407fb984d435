package dev.millrace.flashback.undo;

import dev.millrace.api.Progress;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.change.TableSchema;
import dev.millrace.conflict.RowImages;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.span.SpanChanges;
import dev.millrace.flashback.span.SpanChanges.Net;
import dev.millrace.spi.SourceEditor;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at reversing a span against the rows as they are now. The span's inserts go first, children ahead of their
 * parents, and then the rest the other way round. A row whose key is taken, or that a foreign key holds back, waits for the others.
 */
final class Reversal implements AutoCloseable {
    private static final int BATCH_ROWS = 2000;
    private static final int BATCH_BYTES = 8 << 20;
    private static final String KEY_TAKEN = "Another row has its former key now.";

    /** What becomes of one row. Null is no row. */
    record Step(Net net, @Nullable Row from, @Nullable Row to, List<RowReversal.LeftCell> left) {}

    private final Past past;
    private final SpanChanges nets;
    private final SourceEditor.Transaction transaction;
    private final boolean writes;
    private final Consumer<Progress> progress;
    private final References references;
    private final Map<String, Table> tables = new LinkedHashMap<>();
    private final Tally tally = new Tally();
    private final WrittenKeys written = new WrittenKeys();
    private long steps;
    private boolean waitingIsOver;

    /** {@code progress} is told of each batch, and may end the work by throwing. */
    Reversal(
            Past past,
            SpanChanges nets,
            List<TableSchema> schemas,
            SourceEditor.Transaction transaction,
            boolean writes,
            Consumer<Progress> progress) {
        this.nets = nets;
        this.transaction = transaction;
        this.writes = writes;
        this.progress = progress;
        this.past = past;
        references = new References(past.context().source(), transaction, writes);
        schemas.forEach(schema -> tables.put(schema.name(), new Table(schema)));
    }

    void run() {
        List<Table> order = references.parentsFirst(List.copyOf(tables.keySet())).stream()
                .map(name -> Objects.requireNonNull(tables.get(name)))
                .toList();
        order.reversed().forEach(table -> table.pass(net -> net.before() == null));
        order.forEach(table -> table.pass(net -> net.before() != null));
        for (long before = -1; before != steps; ) {
            before = steps;
            order.forEach(Table::retryHeldBack);
        }
        waitingIsOver = true;
        order.forEach(Table::retryAll);
        order.forEach(Table::requireNoOrphans);
    }

    Tally tally() {
        return tally;
    }

    WrittenKeys written() {
        return written;
    }

    @Override
    public void close() {
        written.close();
        tables.values().stream()
                .map(table -> table.copies)
                .filter(Objects::nonNull)
                .forEach(KeylessRows::close);
    }

    private final class Table {
        private final TableSchema schema;
        private final RowReversal rows;
        private final boolean keyless;
        private final @Nullable KeylessRows copies;
        private final Deque<Net> due = new ArrayDeque<>();
        private final Map<RowKey, List<Net>> awaitingKey = new HashMap<>();
        private final List<Net> heldBack = new ArrayList<>();
        private final List<Step> movedParents = new ArrayList<>();
        private long dueBytes;
        private long done;

        Table(TableSchema schema) {
            this.schema = schema;
            rows = new RowReversal(schema);
            keyless = PostgresTypes.isKeyless(schema);
            copies = keyless ? new KeylessRows(past, schema.name(), nets.to().lsn()) : null;
        }

        void pass(Predicate<Net> wanted) {
            nets.forEach(schema.name(), net -> {
                if (wanted.test(net)) {
                    done++;
                    due.add(net);
                    dueBytes += Stream.of(net.before(), net.after())
                            .mapToLong(row -> row == null ? 0 : row.bytes().length)
                            .sum();
                    if (due.size() >= BATCH_ROWS || dueBytes >= BATCH_BYTES) {
                        drain();
                    }
                }
            });
            drain();
        }

        void retryHeldBack() {
            due.addAll(heldBack.reversed());
            heldBack.clear();
            drain();
        }

        void retryAll() {
            awaitingKey.values().forEach(due::addAll);
            awaitingKey.clear();
            retryHeldBack();
        }

        /** A parent takes its former key ahead of its children, so only the end shows whether all have followed. */
        void requireNoOrphans() {
            for (int from = 0; from < movedParents.size(); from += BATCH_ROWS) {
                references
                        .orphanedBy(
                                schema.name(),
                                movedParents.subList(from, Math.min(from + BATCH_ROWS, movedParents.size())))
                        .ifPresent(child -> {
                            throw Code.MOMENT_UNREACHABLE.exception(
                                    "Rows of %s would get their former keys back, while rows of %s still refer to the present ones."
                                            .formatted(schema.name(), child),
                                    "Undo both tables, and the changes up to now. Or change those rows first.");
                        });
            }
        }

        private void drain() {
            while (!due.isEmpty()) {
                progress.accept(new Progress(Progress.Work.REPAIR, schema.name(), done, nets.rows(schema.name())));
                List<Net> batch = Stream.generate(due::remove)
                        .limit(Math.min(BATCH_ROWS, due.size()))
                        .toList();
                reverse(batch);
            }
            dueBytes = 0;
        }

        private void reverse(List<Net> batch) {
            SiteRows present = keyless ? SiteRows.of(List.of()) : presentOf(batch);
            List<Step> planned =
                    batch.stream().flatMap(net -> plan(net, present).stream()).toList();
            references.lookUp(schema.name(), planned);
            List<Change> changes = new ArrayList<>();
            for (Step step : planned) {
                admit(step, present).ifPresent(admitted -> take(admitted, changes));
            }
            if (writes && !changes.isEmpty()) {
                transaction.apply(changes);
            }
        }

        private SiteRows presentOf(List<Net> batch) {
            List<Row> keys = batch.stream()
                    .flatMap(net -> Stream.of(net.after() == null ? null : net.latest(), net.before()))
                    .filter(Objects::nonNull)
                    .map(rows::keyOf)
                    .filter(Objects::nonNull)
                    .toList();
            return SiteRows.lazily(keys, some -> transaction.find(schema, some)).read();
        }

        private Optional<Step> plan(Net net, SiteRows present) {
            Row before = net.before();
            Row after = net.after();
            if (after == null) {
                return planInsert(net, Objects.requireNonNull(before), present);
            }
            Row now = rowOf(net, present);
            if (before == null) {
                if (now != null && !rows.isAs(now, after)) {
                    tally.left(now, "", "It was added in the span, and has been edited since.");
                    return Optional.empty();
                }
                return Optional.ofNullable(now).map(row -> new Step(net, row, null, List.of()));
            }
            if (now == null) {
                // A cascade from its parent may have given it its former key already.
                if (!isBack(before, present)) {
                    tally.left(after, "", "It has been deleted since.");
                }
                return Optional.empty();
            }
            // A key goes back whole or not at all, since a mixture would be one that the row never had.
            Row then = keyless ? now : rows.keyOf(after);
            boolean rekeyed = then == null || !RowKey.of(then).equals(RowKey.of(now));
            return update(net, now, rekeyed ? keyFixed("Its key has been changed again since.") : Map.of());
        }

        private Optional<Step> planInsert(Net net, Row before, SiteRows present) {
            Row whole = rows.whole(before);
            if (whole == null) {
                tally.left(before, "", "One of its values no longer fits its column.");
            }
            return whole == null || isBack(before, present)
                    ? Optional.empty()
                    : Optional.of(new Step(net, null, whole, List.of()));
        }

        private Optional<Step> update(Net net, Row now, Map<Integer, String> fixed) {
            RowReversal.Reverted reverted =
                    rows.revert(Objects.requireNonNull(net.before()), Objects.requireNonNull(net.after()), now, fixed);
            if (!reverted.differs()) {
                reverted.left().forEach(cell -> tally.left(now, cell.column(), cell.reason()));
                return Optional.empty();
            }
            return Optional.of(new Step(net, now, reverted.row(), reverted.left()));
        }

        /** The step as it can be taken now. Otherwise it waits or, in the end, is left. */
        private Optional<Step> admit(Step step, SiteRows present) {
            Row from = step.from();
            Row to = step.to();
            if (to != null && takesKey(step) && isOccupied(to, present)) {
                if (!waitingIsOver) {
                    awaitingKey
                            .computeIfAbsent(RowKey.of(to), _ -> new ArrayList<>())
                            .add(step.net());
                } else if (from == null) {
                    tally.left(to, "", KEY_TAKEN);
                } else {
                    return update(step.net(), from, keyFixed(KEY_TAKEN)).flatMap(this::admitAmongReferences);
                }
                return Optional.empty();
            }
            return admitAmongReferences(step);
        }

        private Optional<Step> admitAmongReferences(Step step) {
            Optional<String> obstacle = references.obstacleTo(schema.name(), step);
            if (obstacle.isEmpty()) {
                return Optional.of(step);
            }
            // Planning a row without a key once more would claim another of its copies.
            if (waitingIsOver || keyless) {
                tally.left(Objects.requireNonNull(step.from() == null ? step.to() : step.from()), "", obstacle.get());
            } else {
                heldBack.add(step.net());
            }
            return Optional.empty();
        }

        private void take(Step step, List<Change> changes) {
            Row from = step.from();
            Row to = step.to();
            Change change = from == null
                    ? new Change.Insert(Objects.requireNonNull(to))
                    : to == null
                            ? new Change.Delete(from)
                            : new Change.Update(from, keyless ? to : RowImages.changesOver(to, from));
            changes.add(change);
            tally.did(from == null || to == null ? change : new Change.Update(from, to));
            step.left().forEach(cell -> tally.left(Objects.requireNonNull(to), cell.column(), cell.reason()));
            written.add(from, to);
            references.taken(schema.name(), step);
            if (references.movesParent(schema.name(), step)) {
                movedParents.add(step);
            }
            if (from != null && !awaitingKey.isEmpty() && (to == null || takesKey(step))) {
                due.addAll(Objects.requireNonNullElse(awaitingKey.remove(RowKey.of(from)), List.of()));
            }
            steps++;
        }

        /** The row that the span left, whatever has become of it and its key since. */
        private @Nullable Row rowOf(Net net, SiteRows present) {
            Row latest = net.latest();
            if (copies != null) {
                Row after = Objects.requireNonNull(net.after());
                Row now = !copies.claimLoss(after) ? after : copies.claimGain(latest) ? latest : null;
                return now == null ? null : rows.whole(now);
            }
            Row key = latest == null ? null : rows.keyOf(latest);
            return key == null || written.isTaken(key) ? null : present.at(RowId.of(key));
        }

        private boolean isBack(Row before, SiteRows present) {
            if (copies != null) {
                return copies.claimGain(before);
            }
            Row key = rows.keyOf(before);
            Row there =
                    key == null || written.isVacated(key) || written.isTaken(key) ? null : present.at(RowId.of(key));
            return there != null && rows.isAs(there, before);
        }

        private boolean takesKey(Step step) {
            Row from = step.from();
            return !keyless && (from == null || !RowKey.of(from).equals(RowKey.of(Objects.requireNonNull(step.to()))));
        }

        private boolean isOccupied(Row row, SiteRows present) {
            return written.isTaken(row) || (!written.isVacated(row) && present.at(RowId.of(row)) != null);
        }

        private Map<Integer, String> keyFixed(String reason) {
            return schema.key().stream().collect(Collectors.toMap(column -> column, _ -> reason));
        }
    }
}
