package dev.millrace.runtime.flashback;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Flashback;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.NotCopied;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Progress;
import dev.millrace.api.Rewind;
import dev.millrace.api.Subscription;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.FileTrees;
import dev.millrace.flashback.HistoryCursor;
import dev.millrace.flashback.Past;
import dev.millrace.flashback.UnreachableException;
import dev.millrace.flashback.rewind.Rebuild;
import dev.millrace.flashback.rewind.RebuiltSource;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.subscription.OneTimeLoad;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import dev.millrace.types.PostgresTypes;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One rewind: rebuilds the tables, then hands them to the load of an ordinary subscription. */
final class LocalRewind implements Rewind {
    private static final Logger LOG = LoggerFactory.getLogger(LocalRewind.class);
    private static final String NAME = "rewind";
    private static final int MAX_NAMED = 10;

    private final Past past;
    private final Path dictionary;
    private final Supplier<Definitions> definitions;
    private final Request request;
    private final Requests requests;
    private volatile Supplier<@Nullable Progress> progress = () -> null;
    private volatile @Nullable PointInTime nearest;
    private volatile boolean closed;

    LocalRewind(Past past, Path dictionary, Supplier<Definitions> definitions, Request request, Requests requests) {
        this.past = past;
        this.dictionary = dictionary;
        this.definitions = definitions;
        this.request = request;
        this.requests = requests;
    }

    @Override
    public Report run() {
        return requests.run(() -> {
            try {
                return rewind();
            } catch (UnreachableException refusal) {
                nearest = refusal.nearest().orElse(null);
                throw refusal;
            } catch (IOException e) {
                throw ProblemException.io("write the rewound tables", e);
            } finally {
                progress = () -> null;
            }
        });
    }

    @Override
    public Optional<Progress> progress() {
        return Optional.ofNullable(progress.get());
    }

    @Override
    public Optional<PointInTime> nearest() {
        return Optional.ofNullable(nearest);
    }

    @Override
    public void close() {
        closed = true;
    }

    private boolean isCancelled() {
        return closed || requests.isClosing();
    }

    private Report rewind() throws IOException {
        RewindPlace place = new RewindPlace(past.context().disk(), dictionary, definitions.get(), request);
        return requests.writingInto(place.label(), () -> rewind(place));
    }

    private Report rewind(RewindPlace place) throws IOException {
        try (Rebuild rebuild = new Rebuild(past, request.to(), request.tables(), this::isCancelled)) {
            progress = rebuild::progress;
            RebuiltSource source = rebuild.run();
            List<String> notes = new ArrayList<>(rebuild.notes());
            place.discardDraft();
            try {
                notes.addAll(load(source, rebuild, place));
            } catch (RuntimeException failure) {
                place.discardDraft();
                throw failure;
            }
            place.finish();
            source.undeclared()
                    .ifPresent(problem -> notes.add(
                            "The tables have their keys and no other indexes, since the source could not be asked for them. "
                                    + problem.message()));
            List<Written> written = rebuild.tables().stream()
                    .map(table -> new Written(table, source.rows(table)))
                    .toList();
            record(rebuild.moment(), written, place);
            return new Report(rebuild.moment(), written, notes);
        }
    }

    /** Returns what the target did not get as it was, in sentences. */
    private List<String> load(RebuiltSource source, Rebuild rebuild, RewindPlace place) throws IOException {
        SourceContext live = past.context();
        // The same request has the same id, by which it knows what it left in a database when it broke off.
        String same = List.of(live.queue().id(), rebuild.moment().lsn(), rebuild.tables())
                .toString();
        boolean fromServer = PostgresTypes.describes(
                source.schema(rebuild.tables().getFirst()).orElseThrow());
        TargetSpec spec = place.spec(
                UUID.nameUUIDFromBytes(same.getBytes(StandardCharsets.UTF_8)).toString(),
                fromServer ? "postgresql" : "");
        Supplier<Target> connector = () -> Connectors.open(live.disk(), live.clock(), spec, null);
        boolean files = place.holdsFiles(() -> {
            try (Target target = connector.get()) {
                return target.keepsBytes();
            }
        });
        SubscribedArticles subscribed = new SubscribedArticles(
                Subscription.of(NAME, NAME, spec.address()), articles(source, rebuild.tables(), files));
        Path folder = past.scratch().resolve(UUID.randomUUID().toString());
        try (ChangeQueue empty = ChangeQueue.open(live.disk(), live.clock(), folder.resolve("queue"));
                OneTimeLoad load = new OneTimeLoad(
                        new SourceContext(live.disk(), live.clock(), source, empty), folder, subscribed, connector)) {
            progress = load::progress;
            List<String> lacking = describe(load.run(() -> HistoryCursor.requireNotCancelled(this::isCancelled)));
            return Stream.concat(lossesOf(source, subscribed, connector).stream(), lacking.stream())
                    .toList();
        } finally {
            try {
                FileTrees.delete(live.disk(), folder);
            } catch (IOException e) {
                LOG.debug("{} is left for the next start to delete: {}", folder, e.getMessage());
            }
        }
    }

    /** Where the target holds less than the source did, such as no microseconds. */
    private static List<String> lossesOf(
            RebuiltSource source, SubscribedArticles subscribed, Supplier<Target> connector) {
        try (Target target = connector.get()) {
            return new TableRoutes(subscribed, target)
                    .all().stream()
                            .flatMap(route ->
                                    route
                                            .fit(source.schema(route.article().table())
                                                    .orElseThrow())
                                            .losses()
                                            .stream())
                            .filter(loss -> loss.code() == Code.LOSSY_CONVERSION)
                            .map(Problem::message)
                            .toList();
        }
    }

    /** Whole tables, with no filter and no rule. In a database they take the names that their articles give. */
    private List<Article> articles(RebuiltSource source, List<String> tables, boolean files) {
        Map<String, Article> published = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        definitions.get().articles().forEach(article -> published.putIfAbsent(article.table(), article));
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        boolean ownNames = files
                || !tables.stream()
                        .allMatch(table -> published.containsKey(table)
                                && taken.add(published.get(table).nameInTarget()));
        return tables.stream()
                .map(table -> {
                    TableSchema schema = source.schema(table).orElseThrow();
                    Article plain = Article.of(
                                    NAME,
                                    table,
                                    PostgresTypes.isKeyless(schema)
                                            ? List.of(PostgresTypes.WHOLE_ROW)
                                            : schema.keyNames())
                            .toBuilder()
                            .readableFields(true)
                            .build();
                    Article model = published.get(table);
                    return ownNames || model == null ? plain : namedLike(model, plain, schema);
                })
                .toList();
    }

    private static Article namedLike(Article model, Article plain, TableSchema schema) {
        Map<String, String> renamed = new HashMap<>(model.columns().renamed());
        renamed.keySet().removeIf(column -> schema.positionOf(column) < 0);
        // A new name may be that of a column which the article leaves out, or which has gone since.
        boolean clash = renamed.entrySet().stream()
                .anyMatch(name ->
                        !name.getValue().equalsIgnoreCase(name.getKey()) && schema.positionOf(name.getValue()) >= 0);
        return plain.toBuilder()
                .targetTable(model.targetTable())
                .columns(new Article.Columns(List.of(), List.of(), clash ? Map.of() : renamed, List.of()))
                .build();
    }

    /** One sentence for the items of one kind that are left out for one reason. */
    private static List<String> describe(List<NotCopied> lacking) {
        return lacking.stream()
                .collect(Collectors.groupingBy(
                        item -> List.of(item.kind(), item.reason()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(alike -> "Left out (%s): %s%s. %s"
                        .formatted(
                                alike.getFirst().kind(),
                                alike.stream()
                                        .limit(MAX_NAMED)
                                        .map(NotCopied::label)
                                        .collect(Collectors.joining(", ")),
                                alike.size() > MAX_NAMED ? " and %,d more".formatted(alike.size() - MAX_NAMED) : "",
                                alike.getFirst().reason()))
                .toList();
    }

    private void record(Flashback.Moment moment, List<Written> written, RewindPlace place) {
        past.context()
                .events()
                .byUser(
                        LoggedEvent.Kind.REWIND,
                        "",
                        written.size() == 1 ? written.getFirst().table() : "",
                        "Wrote %s as at LSN %d, %s, into %s: %,d rows."
                                .formatted(
                                        written.size() == 1
                                                ? "table " + written.getFirst().table()
                                                : "%,d tables".formatted(written.size()),
                                        moment.lsn(),
                                        UnreachableException.describe(moment.time()),
                                        place.label(),
                                        written.stream()
                                                .mapToLong(Written::rows)
                                                .sum()));
    }
}
