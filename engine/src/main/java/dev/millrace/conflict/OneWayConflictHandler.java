package dev.millrace.conflict;

import dev.millrace.api.Article;
import dev.millrace.api.Conflicts;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Change;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import dev.millrace.sync.ForwardingRepairWriter;
import dev.millrace.sync.RepairWriter;
import dev.millrace.sync.RowDifference;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Decides conflicts at the target, for the articles that ask for it. */
public final class OneWayConflictHandler implements ConflictHandler {
    private final ApplyContext context;
    private final ConflictResolver resolver;
    private final ConflictLog log;
    private final Set<String> claimed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private Consumer<Row> nowSources = _ -> {};
    private Consumer<Row> notSources = _ -> {};

    public OneWayConflictHandler(ApplyContext context, ConflictResolver resolver, List<Article> articles) {
        this.context = context;
        this.resolver = resolver;
        log = resolver.log();
        articles.stream()
                .filter(article -> resolver.ruleOf(article).compares() && context.isReadable())
                .forEach(article -> claimed.add(article.nameInTarget()));
    }

    /** Refuses a table whose changes do not say what they replaced, against which every row would pass. */
    public static void requireOldRows(TableSchema table, String side) {
        PostgresTypes.lacksOldRows(table, side).ifPresent(problem -> {
            throw new ProblemException(problem);
        });
    }

    @Override
    public void reportOrigins(Consumer<Row> fromSource, Consumer<Row> notFromSource) {
        nowSources = fromSource;
        notSources = notFromSource;
    }

    @Override
    public boolean claims(TableSchema table) {
        return !claimed.isEmpty() && claimed.contains(table.name());
    }

    @Override
    public void write(List<Claimed> changes) {
        decideLeftOut();
        decide(changes);
    }

    /** Decides anew the changes that a commit left out because their rows were edited just before the write. */
    private void decideLeftOut() {
        List<Claimed> changes = new ArrayList<>();
        for (Change change : context.target().takeLeftOut()) {
            if (context.table(change.table().name().toLowerCase(Locale.ROOT)).isPresent()) {
                changes.add(new Claimed(context.position(), change, !claims(change.table())));
            }
        }
        if (!changes.isEmpty()) {
            decide(changes);
        }
    }

    private void decide(List<Claimed> changes) {
        if (changes.getFirst().change() instanceof Change.Truncate truncate) {
            context.target().apply(List.of(truncate));
            return;
        }
        List<List<RowEdit>> edits =
                changes.stream().map(each -> RowEdit.of(each.change())).toList();
        SiteRows present = SiteRows.heldIn(
                context.target(),
                edits.stream().flatMap(List::stream).map(RowEdit::key).toList());
        ResolvedWrites writes = new ResolvedWrites(present);
        for (int i = 0; i < edits.size(); i++) {
            for (RowEdit edit : edits.get(i)) {
                writes.turnTo(edit);
                Row existing = present.at(edit.rowId());
                Row result = resultOf(edit, existing, changes.get(i).overwrites());
                if (!RowImages.same(existing, result)) {
                    writes.put(edit.rowId(), result);
                }
                reportOrigin(edit, existing, result);
            }
        }
        ResolvedWrites.send(context.target(), writes.changes());
    }

    /** A row that an update has lost to, or was merged with, stays whose it was. */
    private void reportOrigin(RowEdit edit, @Nullable Row existing, @Nullable Row result) {
        if (result == null || edit.after() == null) {
            notSources.accept(edit.key());
        } else if (existing == null || RowImages.same(result, edit.after())) {
            nowSources.accept(edit.key());
        } else if (edit.before() == null) {
            notSources.accept(edit.key());
        }
    }

    @Override
    public RepairWriter repairsThrough(RepairWriter writer) {
        return new ForwardingRepairWriter(writer) {
            @Override
            public void repair(TableRoute route, Source.@Nullable Chunk chunk, List<RowDifference> differences) {
                recordOverwritten(faults(route, differences));
                super.repair(route, chunk, differences);
            }
        };
    }

    private void recordOverwritten(List<RowDifference> differences) {
        if (claimsRowsOf(differences)) {
            for (RowEdit edit : RowDifference.editsOf(differences)) {
                if (edit.before() != null) {
                    resolver.overwritten(edit.key(), edit.after(), edit.before());
                }
            }
        }
    }

    @Override
    public void begin() {
        // The hub of a subscription that was two-way can no longer be asked, and a record too many loses nothing.
        log.settleDoubt(pendingCommit ->
                pendingCommit.side() == Conflicts.Side.SOURCE || pendingCommit.isWon(_ -> context.checkpoint()));
    }

    @Override
    public void prepare(long serial) {
        log.prepare(new PendingCommit(Conflicts.Side.TARGET, serial));
    }

    @Override
    public void committed() {
        log.committed();
    }

    @Override
    public void rolledBack() {
        log.dropDrafts();
    }

    @Override
    public boolean beforeBatch() {
        begin();
        if (hasLeftOut()) {
            context.write(this::decideLeftOut);
        }
        return false;
    }

    @Override
    public void restarted(boolean afresh) {
        // The pass that follows brings those rows in line, and what was left out would then be out of date.
        if (hasLeftOut()) {
            context.write(context.target()::takeLeftOut);
        }
    }

    @Override
    public boolean atHead() {
        log.forgetPending();
        return false;
    }

    @Override
    public long overturn(long id, Conflicts.Side side, boolean evenIfChanged) {
        AtomicLong made = new AtomicLong();
        context.write(() -> {
            ConflictResolver.Overturn overturn =
                    resolver.overturn(id, side, evenIfChanged, key -> SiteRows.heldIn(context.target(), List.of(key)));
            ResolvedWrites.send(context.target(), overturn.changes());
            RowConflict dispute = log.history(id).getLast().dispute();
            (side == Conflicts.Side.SOURCE && dispute.source() != null ? nowSources : notSources).accept(dispute.key());
            made.set(overturn.id());
        });
        return made.get();
    }

    @Override
    public List<String> advanceCounters(ApplyContext.Table table) {
        return context.target().advanceCounters(table.mapping().get().target());
    }

    private boolean hasLeftOut() {
        return context.isReadable() && context.target().hasLeftOut();
    }

    private @Nullable Row resultOf(RowEdit edit, @Nullable Row existing, boolean overwrites) {
        if (edit.before() != null && !overwrites) {
            requireOldRows(edit.before().schema(), "source");
        }
        if (RowImages.same(existing, edit.before()) || RowImages.same(existing, edit.after())) {
            return edit.after();
        }
        ApplyContext.Table table = context.table(edit.rowId().table()).orElseThrow();
        Article.Merging merging = table.article().merging();
        boolean merges =
                edit.before() == null ? merging.insert() && !edit.moved() : existing == null && merging.update();
        if (overwrites || merges) {
            if (existing != null) {
                resolver.overwritten(edit.key(), edit.after(), existing);
            }
            return edit.after();
        }
        return resolver.decide(
                RowConflict.of(edit.key(), edit.before(), edit.after(), existing), table, Conflicts.Side.TARGET);
    }
}
