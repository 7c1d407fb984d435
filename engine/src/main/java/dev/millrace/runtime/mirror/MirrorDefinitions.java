package dev.millrace.runtime.mirror;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Publication;
import dev.millrace.api.Setup;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.disk.Disk;
import dev.millrace.runtime.registry.TwoWaySites;
import dev.millrace.spi.TableSelection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Turns a draft into definitions, changing those of an earlier run only where the plan says something new. */
final class MirrorDefinitions {
    private final MirrorDraft draft;
    private final Definitions existing;
    private final String publication;
    private final Map<String, TableEntry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private final List<Edit> edits = new ArrayList<>();

    MirrorDefinitions(MirrorDraft draft) {
        this.draft = draft;
        existing = draft.existing();
        publication = draft.subscription().publication();
        existing.tables().forEach(entry -> entries.putIfAbsent(entry.name(), entry));
    }

    Mirror define(Engine engine) {
        MirrorPlan plan = draft.plan();
        List<SourceSurvey.Listed> chosen = draft.chooser().chosen();
        List<ArticlePlanner.Planned> planned = plan(chosen);
        requireFiltersMatch(chosen);
        if (plan.twoWay()) {
            requireTwoWay(planned);
        }
        definePublication();
        (draft.source().listsEveryTable() ? draft.source().tables() : chosen).forEach(this::defineEntry);
        defineArticles(planned);
        if (!plan.historyOnly()) {
            defineSubscription();
        }
        save(engine.setup(), planned);
        List<TableSurvey> surveys =
                planned.stream().map(ArticlePlanner.Planned::survey).toList();

        String subscription = draft.subscription().name();
        if (!draft.request().target().password().isEmpty()) {
            engine.setup().setPassword(subscription, draft.request().target().password());
        }
        if (plan.changesOnly()
                && engine.replication()
                                .status()
                                .subscription(subscription)
                                .orElseThrow()
                                .contactAt()
                        == null) {
            engine.repairs().followChangesOnly(subscription);
        }
        Map<String, Problem> warnings = new LinkedHashMap<>();
        planned.stream()
                .filter(ArticlePlanner.Planned::isCopied)
                .forEach(table -> table.warnings()
                        .forEach(problem -> warnings.merge(table.table().name(), problem, MirrorDefinitions::both)));
        return new Mirror(
                engine, subscription, surveys, warnings, draft.chooser().leftOut());
    }

    /** Publishes those of these tables that can be, and returns their names. It changes no other definition. */
    List<String> takeIn(Setup setup, List<SourceSurvey.Listed> tables) {
        boolean twoWay = existing.subscriptionsOf(publication).stream().anyMatch(Subscription::twoWay);
        List<ArticlePlanner.Planned> planned = plan(tables).stream()
                .filter(table -> table.isCopied()
                        && (!twoWay || TwoWayChecks.unfit(table).isEmpty()))
                .toList();
        for (ArticlePlanner.Planned table : planned) {
            defineEntry(table.table());
            edits.add(new Edit.CreateArticle(table.article()));
        }
        save(setup, planned);
        return planned.stream().map(table -> table.table().name()).toList();
    }

    private List<ArticlePlanner.Planned> plan(List<SourceSurvey.Listed> tables) {
        try (TargetVisit visit = new TargetVisit(draft)) {
            return new ArticlePlanner(draft, visit).plan(tables);
        }
    }

    private static Problem both(Problem first, Problem second) {
        return first.code().problem(first.message() + " " + second.message(), first.remedy() + " " + second.remedy());
    }

    /** Exclusions are stored first, so that no crash leaves a publication without them. */
    private void save(Setup setup, List<ArticlePlanner.Planned> planned) {
        Disk disk = draft.request().disk();
        Path state = draft.request().stateFolder();
        TableSelection before = TableSelection.read(disk, state, publication);
        draft.chooser().selection().write(disk, state, publication);
        if (MirrorSettings.read(disk, state, publication).isEmpty()
                || existing.publication(publication).isEmpty()) {
            draft.settings().write(disk, state, publication);
        }
        try {
            if (!edits.isEmpty()) {
                setup.apply(edits);
            }
        } catch (ProblemException refused) {
            before.write(disk, state, publication);
            throw refused;
        }
        draft.settings()
                .withPublished(planned.stream()
                        .filter(ArticlePlanner.Planned::isCopied)
                        .map(table -> table.table().name())
                        .toList())
                .write(disk, state, publication);
    }

    private void definePublication() {
        boolean historyOnly = draft.plan().historyOnly();
        Publication old = existing.publication(publication).orElse(null);
        if (old == null) {
            edits.add(new Edit.CreatePublication(new Publication(publication, "", true, historyOnly)));
        } else if (historyOnly && !old.keepsHistory()) {
            edits.add(new Edit.AlterPublication(old.name(), old.withKeepsHistory(true)));
        }
        if (historyOnly && !existing.history().keepsHistory()) {
            edits.add(new Edit.LimitHistory(HistoryLimit.DEFAULT));
        }
    }

    private void defineEntry(SourceSurvey.Listed table) {
        TableEntry entry = table.entry();
        TableEntry old = entries.get(entry.name());
        if (old == null) {
            edits.add(new Edit.AddTable(entry));
        } else if (!old.path().equals(entry.path())) {
            throw Code.DUPLICATE_NAME.exception(
                    "%s already lists a different table under the name %s: %s."
                            .formatted(draft.request().dictionary(), entry.name(), old.path()),
                    "Use another dictionary for this source.");
        } else if (!old.equals(entry)) {
            edits.add(new Edit.AlterTable(old.name(), entry));
        }
    }

    private void defineArticles(List<ArticlePlanner.Planned> planned) {
        Map<String, Article> wanted = new LinkedHashMap<>();
        // A subscription that leaves the shared publication takes its tables along.
        for (Article old : existing.articlesOf(draft.subscription().earlierPublication())) {
            wanted.put(old.name(), old.toBuilder().publication(publication).build());
        }
        planned.stream()
                .filter(ArticlePlanner.Planned::isCopied)
                .forEach(table -> wanted.put(table.article().name(), table.article()));
        Set<String> excluded = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        excluded.addAll(draft.chooser().selection().leftOut());
        Map<String, Article> stored = new HashMap<>();
        existing.articlesOf(publication).forEach(article -> stored.put(article.name(), article));
        for (Article article : wanted.values()) {
            Article old = stored.get(article.name());
            if (excluded.contains(article.table())) {
                if (old != null) {
                    edits.add(new Edit.DropArticle(publication, old.name()));
                }
            } else if (old == null) {
                edits.add(new Edit.CreateArticle(article));
            } else if (!old.equals(article)) {
                edits.add(new Edit.AlterArticle(old.name(), article));
            }
        }
    }

    private void defineSubscription() {
        PlannedSubscription subscription = draft.subscription();
        Subscription wanted = subscription.with(draft.plan());
        if (subscription.isNew()) {
            edits.add(new Edit.CreateSubscription(wanted));
        } else if (!wanted.equals(subscription.base())) {
            edits.add(new Edit.AlterSubscription(wanted.name(), wanted));
        }
        // Its articles would keep the source capturing tables that nobody gets.
        String left = subscription.earlierPublication();
        if (!left.equalsIgnoreCase(publication)
                && existing.subscriptionsOf(left).size() == 1) {
            edits.add(new Edit.DropPublication(left));
        }
    }

    private void requireFiltersMatch(List<SourceSurvey.Listed> chosen) {
        for (String name : draft.plan().filters().keySet()) {
            if (chosen.stream().noneMatch(table -> table.name().equalsIgnoreCase(name))) {
                throw Code.NO_SUCH_TABLE.exception(
                        "A filter names the table %s, which is not among those to copy.".formatted(name),
                        "Check its name.");
            }
        }
    }

    private void requireTwoWay(List<ArticlePlanner.Planned> planned) {
        TwoWaySites.unfit(draft.subscription().address(), List.of())
                .or(() -> planned.stream()
                        .filter(ArticlePlanner.Planned::isCopied)
                        .flatMap(table -> TwoWayChecks.unfit(table).stream())
                        .findFirst())
                .ifPresent(problem -> {
                    throw new ProblemException(problem);
                });
    }
}
