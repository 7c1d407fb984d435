package dev.millrace.runtime.subscription;

import dev.millrace.api.Article;
import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Decision;
import dev.millrace.api.Decision.Kind;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.StoppedChange;
import dev.millrace.apply.StopCause;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.apply.row.Changes;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.decision.ChangeEdits;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.queue.QueueCursor;
import dev.millrace.queue.QueueEntry;
import dev.millrace.state.Actor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Shows the change at which a subscription is stopped, and takes the DBA's decision about it. */
public final class StopDecisions {
    private static final int MAX_SHOWN = 500;

    private record Transaction(Change blamed, List<ChangeView> first, long size) {}

    /** A table's question, and the queued restructure that led to it. */
    private record HeldAlter(Hold hold, StopCause stop) {}

    private final SubscriptionTask task;

    public StopDecisions(SubscriptionTask task) {
        this.task = task;
    }

    /** Any thread may ask. */
    public List<DecisionRecord> log() {
        return task.features().decisions().records();
    }

    /** Unless {@code readsTarget}, it does not connect, and shows none of the target's rows. */
    public Optional<StoppedChange> stoppedChange(boolean readsTarget, List<Article> articles) {
        StopCause stop = task.state().stop();
        if (stop == null) {
            stop = heldAlters(articles).map(HeldAlter::stop).findFirst().orElse(null);
        }
        if (stop == null || stop.lsn() == 0) {
            return Optional.empty();
        }
        Transaction transaction = read(stop);
        Change change = transaction.blamed();
        return Optional.of(new StoppedChange(
                stop.problem(),
                ChangeView.of(stop.lsn(), change),
                readsTarget ? targetRows(change) : List.of(),
                transaction.first(),
                transaction.size(),
                choices(stop.problem(), change)));
    }

    /** The hold that a decision approves, if it is about a restructure that holds one table. */
    public Optional<Hold> holdApprovedBy(Decision decision, List<Article> articles) {
        StopCause stop = task.state().stop();
        if (stop != null && stop.lsn() == decision.lsn()) {
            return Optional.empty();
        }
        Optional<Hold> hold = heldAlters(articles)
                .filter(held -> held.stop().lsn() == decision.lsn())
                .map(HeldAlter::hold)
                .findFirst();
        if (hold.isPresent()
                && (decision.kind() != Kind.APPROVE || !decision.edits().isEmpty())) {
            throw Code.INVALID_ARGUMENT.exception(
                    "That decision does not suit a schema change that holds table %s."
                            .formatted(hold.get().table()),
                    "Approve it as it is, or give its hold one of %s."
                            .formatted(hold.get().answers()));
        }
        return hold;
    }

    private Stream<HeldAlter> heldAlters(List<Article> articles) {
        return articles.stream()
                .flatMap(article -> task.features().holds().questions(List.of(article)).stream()
                        .filter(hold -> hold.answers().contains(HoldAnswer.APPROVE))
                        .flatMap(hold -> firstAlter(article, hold).stream()));
    }

    private Optional<HeldAlter> firstAlter(Article article, Hold hold) {
        ChangeQueue queue = task.sourceContext().queue();
        long headLsn = queue.head().lsn();
        long commitLsn = Math.max(
                task.features().holds().heldAfter(hold).orElse(headLsn),
                queue.oldest().lsn());
        QueueCursor cursor = queue.cursorAfter(commitLsn);
        while (commitLsn < headLsn) {
            QueueEntry entry = cursor.next();
            if (!(entry instanceof QueueEntry.Changed(long lsn, Change change, int _))) {
                commitLsn = entry instanceof QueueEntry.Committed done
                        ? done.commit().lsn()
                        : headLsn;
            } else if (change instanceof Change.Alter && change.table().name().equalsIgnoreCase(article.table())) {
                return Optional.of(new HeldAlter(hold, new StopCause(hold.question(), lsn, commitLsn)));
            }
        }
        return Optional.empty();
    }

    /** Records the decision and lifts the stop. */
    public void decide(Decision decision) {
        StopCause stop = task.state().stop();
        if (stop == null || stop.lsn() == 0 || stop.lsn() != decision.lsn()) {
            throw Code.NOT_FOUND.exception(
                    "%s is not stopped at the change with LSN %d.".formatted(task.name(), decision.lsn()),
                    "Look at its status again.");
        }
        Change change = read(stop).blamed();
        List<Kind> choices = choices(stop.problem(), change);
        if (!choices.contains(decision.kind())) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%s does not suit this change.".formatted(decision.kind()), "Choose one of %s.".formatted(choices));
        }
        // Values that the columns cannot take are refused now, and not when the change is next met.
        ChangeEdits.applied(change, decision.edits());
        task.features().decisions().record(decision, stop, change.table().name());
        DecisionRecord made = log().getLast();
        task.events()
                .record(
                        LoggedEvent.Kind.DECISION,
                        made.user(),
                        task.name(),
                        made.table(),
                        ChangeView.of(stop.lsn(), change).key(),
                        describe(made));
        task.retry();
    }

    /** Approves the restructure at which the subscription is held, if there is one. */
    public Optional<Problem> approve() {
        return approve(HoldAnswer.APPROVE);
    }

    /** The restructure at which the subscription is stopped. */
    Optional<Change.Alter> stoppedAlter() {
        StopCause stop = task.state().stop();
        return stop != null && stop.lsn() != 0 && read(stop).blamed() instanceof Change.Alter alter
                ? Optional.of(alter)
                : Optional.empty();
    }

    Optional<Problem> approve(HoldAnswer answer) {
        StopCause stop = task.state().stop();
        if (stop == null || stop.lsn() == 0 || stop.problem().code() != Code.SCHEMA_CHANGED) {
            return Optional.empty();
        }
        Map<String, @Nullable String> edits = new HashMap<>();
        if (answer != HoldAnswer.APPROVE) {
            stoppedAlter()
                    .ifPresent(alter ->
                            edits.putAll(task.using(session -> session.held().editsFor(alter, answer))));
        }
        decide(new Decision(stop.lsn(), Kind.APPROVE, edits));
        return Optional.of(stop.problem());
    }

    /** The rows take their present values, since later changes may have overtaken the ones that were skipped. */
    public void replay(long lsn) {
        Set<String> keys = new HashSet<>();
        task.features()
                .decisions()
                .replay(
                        lsn,
                        changes -> task.writing(session -> {
                            session.writer().reconcile(changes);
                            changes.stream()
                                    .limit(2)
                                    .forEach(change ->
                                            keys.add(ChangeView.of(lsn, change).key()));
                            return changes;
                        }));
        DecisionRecord replayed = log().reversed().stream()
                .filter(record -> record.decision().lsn() == lsn && record.skipped() > 0)
                .findFirst()
                .orElseThrow();
        task.events()
                .record(
                        LoggedEvent.Kind.DECISION,
                        Actor.current(),
                        task.name(),
                        replayed.table(),
                        keys.size() == 1 ? keys.iterator().next() : "",
                        "Replayed what was skipped at LSN %d. Changes: %,d.".formatted(lsn, replayed.skipped()));
    }

    private static String describe(DecisionRecord made) {
        Decision decision = made.decision();
        String what = switch (decision.kind()) {
            case RETRY -> "Retried the change";
            case EDIT ->
                "Edited %s in the change"
                        .formatted(String.join(", ", decision.edits().keySet()));
            case INSERT -> "Inserted the missing row of the update";
            case OVERWRITE -> "Overwrote the target's row with the change";
            case SKIP -> "Skipped the change";
            case SKIP_TRANSACTION -> "Skipped all %,d changes of the transaction".formatted(made.skipped());
            case APPROVE -> "Approved the schema change";
        };
        return "%s at LSN %d, which had stopped with %s."
                .formatted(what, decision.lsn(), made.cause().code());
    }

    private Transaction read(StopCause stop) {
        List<ChangeView> first = new ArrayList<>();
        Change blamed = null;
        long size = 0;
        QueueCursor cursor = task.sourceContext().queue().cursorAfter(stop.afterLsn());
        while (cursor.next() instanceof QueueEntry.Changed(long lsn, Change change, int _)) {
            if (size++ < MAX_SHOWN) {
                first.add(ChangeView.of(lsn, change));
            }
            blamed = lsn == stop.lsn() ? change : blamed;
        }
        if (blamed == null) {
            throw Code.NOT_FOUND.exception(
                    "The queue has no change at LSN %d.".formatted(stop.lsn()),
                    "Resume the subscription, so that it looks again.");
        }
        return new Transaction(blamed, first, size);
    }

    /** Empty also if the target cannot be read just now, which must not keep the DBA from deciding. */
    private List<List<CellView>> targetRows(Change change) {
        List<Row> images = Changes.rowsOf(change);
        if (images.isEmpty()) {
            return List.of();
        }
        try {
            return task.using(session -> session.routes().of(change.table()).stream()
                    .flatMap(route -> {
                        RowMapping mapping = route.mapping(change.table());
                        Map<RowKey, Row> keys = new LinkedHashMap<>();
                        images.stream().map(mapping::key).forEach(key -> keys.put(RowKey.of(key), key));
                        Row wanted = mapping.map(images.getLast());
                        return session
                                .connection()
                                .readable()
                                .find(mapping.target(), List.copyOf(keys.values()))
                                .stream()
                                .map(row -> CellView.of(row, wanted));
                    })
                    .toList());
        } catch (ProblemException unreadable) {
            return List.of();
        }
    }

    private static List<Kind> choices(Problem cause, Change change) {
        List<Kind> choices = new ArrayList<>(List.of(Kind.RETRY));
        if (change instanceof Change.Alter) {
            return cause.code() == Code.SCHEMA_CHANGED ? List.of(Kind.APPROVE) : choices;
        }
        if (!(change instanceof Change.Truncate)) {
            choices.add(Kind.EDIT);
            if (cause.code() == Code.ROW_MISSING && change instanceof Change.Update) {
                choices.add(Kind.INSERT);
            }
            if (cause.code() == Code.KEY_EXISTS
                    || cause.code() == Code.CONFLICT
                    || cause.code() == Code.ROW_AMBIGUOUS
                    || cause.code() == Code.ROW_MISSING) {
                choices.add(Kind.OVERWRITE);
            }
        }
        choices.addAll(List.of(Kind.SKIP, Kind.SKIP_TRANSACTION));
        return choices;
    }
}
