package dev.millrace.conflict;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRecord;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Conflicts;
import dev.millrace.api.Subscription;
import dev.millrace.api.extension.Conflict;
import dev.millrace.api.extension.Resolution;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides conflicts by a user's choice or else the article's rule, and logs each. */
public final class ConflictResolver {
    private final ConflictLog log;
    private final Subscription subscription;
    private final Function<Conflict, Resolution> arbiter;

    /** {@code arbiter} answers for the rule that asks an extension. */
    public ConflictResolver(ConflictLog log, Subscription subscription, Function<Conflict, Resolution> arbiter) {
        this.log = log;
        this.subscription = subscription;
        this.arbiter = arbiter;
    }

    public ConflictLog log() {
        return log;
    }

    /** The article's own rule or, where it has none, the one that OpenADS has stored for the subscription. */
    public ConflictRule ruleOf(Article article) {
        return article.conflicts().compares() ? article.conflicts() : subscription.storedRule();
    }

    /** The row that the key is to have at side {@code at}, where the dispute is decided. Throws if nothing decides. */
    public @Nullable Row decide(RowConflict conflict, ApplyContext.Table table, Conflicts.Side at) {
        ConflictOutcome outcome = chosen(conflict).orElseGet(() -> byRule(conflict, table, at));
        return record(conflict, outcome, "");
    }

    /** As {@link #decide}, for a branch's row that the hub cannot take. No rule may undo what a user entered. */
    public @Nullable Row refuse(RowConflict conflict, ApplyContext.Table table, String reason) {
        RowConflict refused = conflict.as(ConflictRecord.Kind.REFUSED);
        ConflictOutcome outcome = chosen(refused)
                .orElseGet(() ->
                        conflict.target() != null || ruleOf(table.article()).kind() == ConflictRule.Kind.STOP
                                ? ConflictOutcome.OPEN
                                : refused.wonBy(Conflicts.Side.SOURCE, "the hub: " + reason));
        return record(refused, outcome, reason);
    }

    /** Who won a family, and the conflict that decided it. */
    public record FamilyRuling(Conflicts.Side winner, long id) {}

    /**
     * Decides a row together with those that belong to it. Throws if nothing decides.
     *
     * @param table the parent's, whose rule counts
     * @param byRule the sides that a rule may let win. A user may choose either
     * @param note tells that user what else hangs on the choice
     */
    public FamilyRuling decideFamily(
            RowConflict conflict, ApplyContext.Table table, Set<Conflicts.Side> byRule, String note) {
        ConflictOutcome outcome = chosen(conflict).orElseGet(() -> {
            ConflictOutcome ruled =
                    byRule.isEmpty() ? ConflictOutcome.OPEN : byRule(conflict, table, Conflicts.Side.SOURCE);
            return ruled.winner().filter(byRule::contains).isPresent() ? ruled : ConflictOutcome.OPEN;
        });
        return new FamilyRuling(outcome.winner().orElseThrow(() -> open(conflict, note)), log.add(conflict, outcome));
    }

    /** Puts on record a row that goes the way of its family. */
    public void follow(RowConflict conflict, FamilyRuling family) {
        log.add(conflict, conflict.wonBy(family.winner(), "conflict " + family.id()));
    }

    /** Keeps a row of the target that is overwritten without any rule being asked. */
    public void overwritten(Row key, @Nullable Row source, Row target) {
        RowConflict conflict = new RowConflict(key, ConflictRecord.Kind.REPAIRED, null, source, target);
        log.add(conflict, conflict.wonBy(Conflicts.Side.SOURCE, "repair"));
    }

    /** Keeps a row of the hub that a repair of an inward table overwrites. */
    public void overwrittenAtHub(Row atBranch, Row atHub) {
        RowConflict conflict = new RowConflict(atBranch, ConflictRecord.Kind.REPAIRED, null, atHub, atBranch);
        log.add(conflict, conflict.wonBy(Conflicts.Side.TARGET, "repair"));
    }

    /** Keeps a row of a restored table that is replaced by a newer one, or by none. */
    public void broughtForward(Conflicts.Side restored, Row key, Row found, @Nullable Row newer) {
        boolean atHub = restored == Conflicts.Side.SOURCE;
        RowConflict conflict =
                new RowConflict(key, ConflictRecord.Kind.REPAIRED, null, atHub ? found : newer, atHub ? newer : found);
        log.add(conflict, conflict.wonBy(opposite(restored), ConflictLog.user()));
    }

    public static Conflicts.Side opposite(Conflicts.Side side) {
        return side == Conflicts.Side.SOURCE ? Conflicts.Side.TARGET : Conflicts.Side.SOURCE;
    }

    /**
     * Makes, inside the caller's transaction, the ruling that replaces the last one about a conflict.
     *
     * @param present reads the row that a key has where the ruling will be written
     */
    public Overturn overturn(long id, Conflicts.Side side, boolean evenIfChanged, Function<Row, SiteRows> present) {
        LoggedConflict last = log.history(id).getLast();
        RowConflict old = last.dispute();
        SiteRows rows = present.apply(old.key());
        Row current = rows.at(RowId.of(old.key()));
        ConflictOutcome outcome = old.wonBy(side, ConflictLog.user());
        if (!evenIfChanged
                && !RowImages.same(current, last.ruling().result())
                && !RowImages.same(current, outcome.result())) {
            throw Code.CHANGED_SINCE_READ.exception(
                    "The row of conflict %d has changed again since it was decided.".formatted(id),
                    "Look at the row. To replace it all the same, force the choice.");
        }
        ResolvedWrites writes = new ResolvedWrites(rows);
        if (!RowImages.same(current, outcome.result())) {
            writes.put(RowId.of(old.key()), outcome.result());
        }
        RowConflict again =
                new RowConflict(old.key(), ConflictRecord.Kind.OVERTURNED, current, old.source(), old.target());
        return new Overturn(log.add(again, outcome, last.id()), writes.changes());
    }

    /** The new case's id, and what it has to write. */
    public record Overturn(long id, List<Change> changes) {}

    private Optional<ConflictOutcome> chosen(RowConflict conflict) {
        return log.choiceFor(conflict).map(side -> conflict.wonBy(side, ConflictLog.user()));
    }

    private ConflictOutcome byRule(RowConflict conflict, ApplyContext.Table table, Conflicts.Side at) {
        ConflictRule rule = ruleOf(table.article());
        String by = "rule " + rule.text();
        if (rule.kind() != ConflictRule.Kind.EXTENSION && subscription.twoWay() && areTwoThings(conflict, table)) {
            return ConflictOutcome.OPEN;
        }
        return switch (rule.kind()) {
            case STOP -> ConflictOutcome.OPEN;
            case SOURCE_WINS -> conflict.wonBy(Conflicts.Side.SOURCE, by);
            case TARGET_WINS -> conflict.wonBy(Conflicts.Side.TARGET, by);
            case NEWEST -> ConflictRules.newest(conflict, table.mapping().get().nameInTarget(rule.column()), by);
            case MERGE -> ConflictRules.merge(conflict, at, by);
            case EXTENSION -> ConflictRules.extension(conflict, arbiter, by);
        };
    }

    /**
     * Two rows under one automatic number are two different things, and neither is a newer state of the other. So are
     * two under one key of a table that collects the branches' rows.
     */
    private static boolean areTwoThings(RowConflict conflict, ApplyContext.Table table) {
        return conflict.kind() == ConflictRecord.Kind.BOTH_INSERTED
                && (!table.article().direction().goesOut()
                        || Stream.of(conflict.source(), conflict.target())
                                .map(row -> Objects.requireNonNull(row).schema())
                                .anyMatch(schema -> schema.key().stream()
                                        .anyMatch(
                                                column -> schema.column(column).autoIncrement())));
    }

    private @Nullable Row record(RowConflict conflict, ConflictOutcome outcome, String reason) {
        if (outcome.isOpen()) {
            throw open(conflict, reason);
        }
        log.add(conflict, outcome);
        return outcome.result();
    }

    private ProblemException open(RowConflict conflict, String note) {
        long id = log.open(conflict);
        String how = switch (conflict.kind()) {
            case BOTH_INSERTED -> "source and target each have another row under one key.";
            case SOURCE_DELETED -> "the source has deleted a row that the target has changed.";
            case TARGET_DELETED -> "the target has deleted a row that the source has changed.";
            case REFUSED -> "the hub cannot take a branch's row.";
            case BOTH_CHANGED, REPAIRED, OVERTURNED -> "source and target have both changed a row.";
        };
        String remedy;
        if (conflict.kind() == ConflictRecord.Kind.REFUSED) {
            remedy =
                    "Fix the row at the branch or the cause at the hub, and resume. Or keep the source's side, which undoes the edit.";
        } else {
            remedy = "Look at both rows among the conflicts and keep one%s."
                    .formatted(note.isEmpty() ? ", or give the article a rule" : "");
        }
        return Code.CONFLICT.exception(
                "Conflict %d in table %s: %s %s"
                        .formatted(id, conflict.key().schema().name(), how, note)
                        .strip(),
                remedy);
    }
}
