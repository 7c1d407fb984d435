package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableSurvey;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.types.PostgresTypes;
import java.util.List;
import java.util.stream.Stream;

/** What a table gets where neither the plan nor an earlier run says, and what the target rules out. */
final class ArticleDefaults {
    private static final List<String> RECORD_NUMBER = List.of(Column.RECORD_NUMBER.name());

    private final MirrorDraft draft;
    private final TargetVisit visit;
    private final String address;
    // The articles of a publication serve all who follow it.
    private final List<Subscription> others;
    private final boolean oneWay;

    ArticleDefaults(MirrorDraft draft, TargetVisit visit) {
        this.draft = draft;
        this.visit = visit;
        PlannedSubscription subscription = draft.subscription();
        address = subscription.address();
        others = draft.existing().subscriptionsOf(subscription.publication()).stream()
                .filter(other -> !other.name().equals(subscription.name()))
                .toList();
        oneWay = !subscription.isTwoWay(draft.plan()) && others.stream().noneMatch(Subscription::twoWay);
    }

    Article newArticle(SourceSurvey.Listed table, List<String> key) {
        Article plain = Article.of(draft.subscription().publication(), table.name(), key);
        Article named = draft.settings().currentDefaults() ? draft.source().withLongNames(table, plain) : plain;
        Article article = named.equals(plain) || holdsFiles() ? plain : named;
        String conflicts = draft.settings().conflicts();
        return conflicts == null ? article : article.withConflicts(ConflictRule.parse(conflicts));
    }

    /** Gives a table with no key one if it can, and adds the reasons for leaving a table out that depend on the plan. */
    TableSurvey completed(SourceSurvey.Listed table, TableSurvey found) {
        String name = found.name();
        if (found.problem() != null) {
            return found;
        }
        TableSurvey survey = found;
        if (found.key().isEmpty()) {
            survey = found.withKey(
                    RECORD_NUMBER, "the record number, since no column is a key; a PACK resends the table");
            if (!takesRecordNumbers(table, survey)) {
                return found.withProblem(Code.NO_IDENTITY.problem(
                        "No key was found for table %s: no index tag or first column has a different value in every row."
                                .formatted(name),
                        "Name its key with --key %s=COL,COL, or use the record number with --key %s=_recno."
                                .formatted(name, name)));
            }
        }
        if (PostgresTypes.isWholeRow(survey.key()) && !takesKeylessRows()) {
            return survey.withProblem(Code.NO_IDENTITY.problem(
                    "Table %s has no key, which it needs unless the copy is one-way and goes to a database or an event stream."
                            .formatted(name),
                    "Give it a primary key, or leave it out with --exclude %s.".formatted(name)));
        }
        if (survey.needsEncoding()
                && !draft.plan().historyOnly()
                && (address.isEmpty() || Connectors.target(address).needsCodePage())) {
            return survey.withProblem(Code.UNKNOWN_CODE_PAGE.problem(
                    "Table %s has accented letters or other non-ASCII text, and does not say which code page they are in."
                            .formatted(name),
                    "Give one for all tables that state none, such as --encoding windows-1252 or --encoding cp850, or for this table alone, as in --encoding %s=cp850. millrace check shows how the text then reads."
                            .formatted(name)));
        }
        return survey;
    }

    /** Only a table that we make, or have made, has a column for them. */
    private boolean takesRecordNumbers(SourceSurvey.Listed table, TableSurvey byNumber) {
        if (!draft.settings().currentDefaults()
                || !oneWay
                || !others.isEmpty()
                || Connectors.takesEvents(address)
                || !draft.source().hasColumns(table, RECORD_NUMBER)) {
            return false;
        }
        try {
            return visit.target()
                    .map(target -> target.inspect(RowMapping.of(
                                    draft.source().captured(byNumber),
                                    draft.bound(newArticle(table, RECORD_NUMBER)),
                                    draft.plan().rules(),
                                    target.keepsBytes(),
                                    List.of())
                            .target()))
                    .map(fit -> fit.missingColumns().stream().noneMatch(Column.RECORD_NUMBER.name()::equalsIgnoreCase))
                    .orElse(true);
        } catch (ProblemException unknownOrUnfit) {
            return false;
        }
    }

    private boolean takesKeylessRows() {
        return oneWay && targets().allMatch(target -> Connectors.target(target).takesKeylessRows());
    }

    /** A file's fields keep their short names. */
    private boolean holdsFiles() {
        return draft.plan().historyOnly()
                || targets()
                        .anyMatch(target -> Connectors.target(target)
                                .holdsFiles(() -> !target.equals(address)
                                        || visit.target().orElseThrow().keepsBytes()));
    }

    private Stream<String> targets() {
        return Stream.concat(Stream.of(address), others.stream().map(Subscription::target))
                .filter(target -> !target.isEmpty());
    }
}
