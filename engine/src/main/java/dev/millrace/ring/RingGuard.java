package dev.millrace.ring;

import dev.millrace.api.Article;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.ring.RingFinder.TablePair;
import dev.millrace.spi.LinkSite;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one subscription from closing a ring, and its notes up to date. Flows that are refused at first sight are never
 * announced, so the older subscriptions learn nothing of them. One thread calls it at a time.
 */
public final class RingGuard {
    static final Duration POLL_INTERVAL = Duration.ofSeconds(5);
    private static final Duration SOURCE_RETRY = Duration.ofMinutes(1);
    private static final Logger LOG = LoggerFactory.getLogger(RingGuard.class);

    /** @param refused whether the last look found a ring */
    private record Stored(LinkInfo link, boolean refused) {}

    /** The source could not be asked, and these articles may go on unchecked until the next try. */
    private record Outage(SubscribedArticles assignment, List<Article> captured, Instant retryAt) {}

    /** What holds for one connection to the target. */
    private static final class Connection {
        final Target target;
        final @Nullable LinkSite site;
        List<Article> uncaptured;
        final List<TableSchema> schemas = new ArrayList<>();
        final List<TablePair> tables = new ArrayList<>();

        @Nullable
        List<LinkSite.Note> notes;

        Instant lookAt = Instant.MIN;

        Connection(Target target, SubscribedArticles subscribed) {
            this.target = target;
            site = target.site().orElse(null);
            uncaptured = subscribed.articles();
        }
    }

    private final SourceContext sourceContext;
    private final SourceSite source;
    private final String host;
    private final Path dictionary;
    private final String id;
    private final StateFile<Stored> file;
    private @Nullable Connection connection;
    private @Nullable Problem warned;
    private @Nullable Outage outage;

    public RingGuard(
            SourceContext sourceContext, SourceSite source, String host, Path dictionary, String subscriptionId) {
        this.sourceContext = sourceContext;
        this.source = source;
        this.host = host;
        this.dictionary = dictionary;
        id = subscriptionId;
        file = new StateFile<>(sourceContext.disk(), Liveness.stateFileOf(dictionary, id), Stored.class);
    }

    /**
     * Throws if the subscription closes a ring. Call it ahead of any write, outside a transaction.
     * It looks on a new connection, for a new table and every few seconds, and else costs next to nothing.
     */
    public void verify(SubscribedArticles subscribed, Target target) {
        if (connection == null || !connection.target.equals(target)) {
            connection = new Connection(target, subscribed);
        }
        Connection open = connection;
        LinkSite site = open.site;
        Instant now = sourceContext.clock().instant();
        boolean grown =
                open.uncaptured.stream().anyMatch(article -> schemaOf(article).isPresent());
        if (site == null || (!grown && isWithin(now, open.lookAt)) || isInOutage(subscribed, now)) {
            return;
        }
        try {
            if (grown) {
                identifyTables(open, site);
            }
            look(open, site, subscribed, now);
            open.lookAt = now.plus(POLL_INTERVAL);
        } catch (ProblemException failure) {
            if (failure.code() != Code.SOURCE_UNAVAILABLE || !wasAccepted(subscribed)) {
                connection = null;
                throw failure;
            }
            // What is queued must still arrive while the source is down.
            outage = new Outage(subscribed, captured(subscribed), now.plus(SOURCE_RETRY));
        }
    }

    /** Removes the subscription's notes, since it was dropped or is about to get another target. */
    public void withdraw(Supplier<Target> connector) {
        connection = null;
        outage = null;
        file.read().ifPresent(stored -> {
            file.delete();
            LinkIdentity announced = stored.link().identity();
            // In a copy of the dictionary that has never run, the notes are the original's.
            if (!announced.host().equals(host) || !announced.dictionary().equals(dictionary.toString())) {
                return;
            }
            leaveHub(stored.link());
            try (Target target = connector.get()) {
                target.site().ifPresent(site -> site.putNote(null));
            }
        });
    }

    private boolean isInOutage(SubscribedArticles subscribed, Instant now) {
        return outage != null
                && isWithin(now, outage.retryAt())
                && outage.assignment().equals(subscribed)
                && outage.captured().equals(captured(subscribed));
    }

    private List<Article> captured(SubscribedArticles subscribed) {
        return subscribed.articles().stream()
                .filter(article -> schemaOf(article).isPresent())
                .toList();
    }

    /** A clock that is set back must not put the next look off. */
    private static boolean isWithin(Instant now, Instant deadline) {
        return now.isBefore(deadline) && now.plus(SOURCE_RETRY).compareTo(deadline) >= 0;
    }

    private Optional<TableSchema> schemaOf(Article article) {
        return sourceContext.source().schema(article.table());
    }

    private void identifyTables(Connection open, LinkSite site) {
        List<Article> waiting = new ArrayList<>();
        List<Article> articles = new ArrayList<>();
        List<TableSchema> captured = new ArrayList<>();
        List<TableSchema> sent = new ArrayList<>();
        for (Article article : open.uncaptured) {
            schemaOf(article)
                    .ifPresentOrElse(
                            schema -> {
                                articles.add(article);
                                captured.add(schema);
                                sent.add(RowMapping.renamed(schema, article.nameInTarget(), open.target.keepsBytes()));
                            },
                            () -> waiting.add(article));
        }
        List<String> from = source.idsOf(captured);
        List<String> to = site.idsOf(sent);
        IntStream.range(0, articles.size())
                .forEach(i -> open.tables.add(new TablePair(articles.get(i), from.get(i), to.get(i))));
        open.schemas.addAll(captured);
        open.uncaptured = waiting;
        open.notes = null;
    }

    private void look(Connection open, LinkSite site, SubscribedArticles subscribed, Instant now) {
        if (open.tables.isEmpty()) {
            return;
        }
        boolean twoWay = subscribed.subscription().twoWay();
        List<String> sourceIds = open.tables.stream().map(TablePair::source).toList();
        List<LinkSite.Note> notes = Stream.concat(
                        source.notes(sourceIds).stream(), twoWay ? site.notes().stream() : Stream.empty())
                .toList();
        if (notes.equals(open.notes)) {
            return;
        }
        LinkIdentity self = new LinkIdentity(
                id,
                subscribed.subscription().name(),
                host,
                dictionary.toString(),
                source.label(open.schemas),
                LinkIdentity.labelOf(subscribed.subscription().target()));
        Stored last = file.read().orElse(new Stored(new LinkInfo(self, 0, List.of()), false));
        RingFinder finder = new RingFinder(sourceContext.disk(), source, self, notes);
        if (last.refused()
                || !covers(
                        last.link(),
                        open.tables.stream().map(TablePair::article).toList(),
                        twoWay)) {
            finder.exploreThisHost();
        }
        LinkInfo own = new LinkInfo(
                self,
                last.link().revision(),
                finder.flowsOf(open.tables, twoWay, last.link().flows(), now));
        if (!own.equals(last.link())) {
            // From the clock, so that it also rises after the state was restored from a backup.
            own = new LinkInfo(self, Math.max(own.revision() + 1, now.toEpochMilli()), own.flows());
        }
        Problem refusal =
                finder.refusals(own, open.tables).values().stream().findFirst().orElse(null);
        Stored next = new Stored(refusal == null ? own : last.link(), refusal != null);
        if (!next.equals(last)) {
            file.write(next);
        }
        if (refusal != null) {
            throw new ProblemException(refusal);
        }
        // This fails if the target's share is not mounted. A note in the empty folder would pass it off as a new
        // target.
        open.target.checkpoint();
        String atTarget = finder.noteOf(own, false);
        announce(() -> site.putNote(atTarget));
        refuseOwnSource(site, open.tables, sourceIds, atTarget);
        if (twoWay) {
            String atHub = finder.noteOf(own, true);
            announce(() -> source.putNote(id, sourceIds, atHub));
        } else {
            leaveHub(last.link());
        }
        open.notes = notes;
    }

    /** A folder on a share has several names. Our note for the target is then at the source, and goes there when we remove it. */
    private void refuseOwnSource(LinkSite site, List<TablePair> tables, List<String> sourceIds, String note) {
        Optional<TablePair> same = seenAsOne(tables, sourceIds, note);
        if (same.isEmpty()) {
            return;
        }
        site.putNote(null);
        if (seenAsOne(tables, sourceIds, note).isEmpty()) {
            throw Code.TARGET_UNFIT.exception(
                    "The target's table %s is the source's own file, under another name."
                            .formatted(same.get().article().table()),
                    "Choose another folder as the target.");
        }
        // The source is only a copy of the target, note and all.
        site.putNote(note);
    }

    private Optional<TablePair> seenAsOne(List<TablePair> tables, List<String> sourceIds, String text) {
        return source.notes(sourceIds).stream()
                .filter(note -> note.text().equals(text))
                .flatMap(note -> tables.stream()
                        .filter(table -> table.target().startsWith(note.writtenAt() + "/")
                                && table.source()
                                        .equalsIgnoreCase(note.foundAt()
                                                + table.target()
                                                        .substring(
                                                                note.writtenAt().length()))))
                .findFirst();
    }

    private boolean wasAccepted(SubscribedArticles subscribed) {
        return file.read()
                .filter(last -> !last.refused()
                        && covers(
                                last.link(),
                                captured(subscribed),
                                subscribed.subscription().twoWay()))
                .isPresent();
    }

    private static boolean covers(LinkInfo link, List<Article> articles, boolean twoWay) {
        Set<Map.Entry<String, Boolean>> known = link.flows().stream()
                .map(flow -> Map.entry(flow.article(), flow.back()))
                .collect(Collectors.toSet());
        return articles.stream()
                .flatMap(article ->
                        Flow.waysOf(article, twoWay).stream().map(back -> Map.entry(Flow.keyOf(article), back)))
                .allMatch(known::contains);
    }

    private void leaveHub(LinkInfo link) {
        List<String> written =
                link.flows().stream().filter(Flow::back).map(Flow::to).toList();
        if (!written.isEmpty()) {
            announce(() -> source.putNote(id, written, null));
        }
    }

    /** A login that may write the tables and nothing else must be able to go on. */
    private void announce(Runnable put) {
        try {
            put.run();
        } catch (ProblemException failure) {
            if (failure.code() == Code.TARGET_UNREACHABLE || failure.code() == Code.TARGET_BUSY) {
                throw failure;
            }
            if (!Objects.equals(warned, failure.problem())) {
                warned = failure.problem();
                LOG.warn("A ring through this subscription would go unnoticed, since it can leave no note. {}", warned);
            }
        }
    }
}
