package dev.millrace.schema;

import dev.millrace.api.Article;
import dev.millrace.api.NotCopied;
import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.apply.table.TableSyncState;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.types.FileFieldNotes;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Looks, over one connection, for the source's tables that have no article and the columns that the target lacks. */
public final class CoverageCheck {
    private static final String NOT_PUBLISHED = "It is not among the tables to copy.";
    private static final Duration INTERVAL = Duration.ofSeconds(30);

    private final Source source;
    private final InstantSource clock;
    private final TargetConnection connection;
    private final TableRoutes routes;
    private final Coverage coverage;
    private final Supplier<Predicate<String>> exclusions;
    private Instant dueAt = Instant.MIN;

    /** {@code exclusions} tells which tables are now left out on purpose. */
    public CoverageCheck(
            SourceContext context,
            TargetConnection connection,
            TableRoutes routes,
            Coverage coverage,
            Supplier<Predicate<String>> exclusions) {
        source = context.source();
        clock = context.clock();
        this.connection = connection;
        this.routes = routes;
        this.coverage = coverage;
        this.exclusions = exclusions;
    }

    void startOver() {
        coverage.forgetAcceptances();
    }

    /** Looks at the first call and then now and then. What cannot be looked at stays as it was last seen. */
    void runIfDue() {
        if (clock.instant().isBefore(dueAt)) {
            return;
        }
        dueAt = clock.instant().plus(INTERVAL);
        List<NotCopied> lacking = new ArrayList<>();
        try {
            lacking.addAll(unpublished(exclusions.get()));
        } catch (ProblemException failure) {
            LoggerFactory.getLogger(CoverageCheck.class).warn("Cannot list the source's tables. {}", failure.problem());
            coverage.lacking().stream()
                    .filter(item -> item.kind().equals(NotCopied.TABLE))
                    .forEach(lacking::add);
        }
        coverage.lacking().stream().filter(CoverageCheck::isGenerated).forEach(lacking::add);
        Set<String> listed = new HashSet<>();
        coverage.lacking().forEach(item -> listed.add(item.table()));
        for (TableRoute route : routes.all()) {
            TableSyncState state = connection.states().get(route.name());
            // A table that we made has every column, which spares thousands of queries at each connection.
            if (state != null
                    && (!state.ours()
                            || route.knownSchema().isPresent()
                            || listed.contains(route.article().table()))) {
                lacking.addAll(columnsIfFit(route));
            }
        }
        coverage.note(lacking);
    }

    /** Looks at everything afresh, or fails. Returns what is left out on purpose. */
    public List<NotCopied> run() {
        Predicate<String> excluded = exclusions.get();
        List<NotCopied> lacking = new ArrayList<>(unpublished(excluded));
        List<NotCopied> leftOut = new ArrayList<>(tables(excluded, "It is excluded."));
        for (TableRoute route : routes.all()) {
            lacking.addAll(columns(route));
            leftOut.addAll(excludedColumns(route.article()));
            leftOut.addAll(cutTimestamps(route));
        }
        coverage.note(lacking);
        return leftOut;
    }

    /** A generated column is in no row that travels, so only a look at the whole schema finds that a target lacks it. */
    void noteGenerated(List<NotCopied> notCarried) {
        coverage.note(Stream.concat(
                        coverage.lacking().stream().filter(item -> !isGenerated(item)),
                        notCarried.stream().filter(CoverageCheck::isGenerated))
                .toList());
    }

    private static boolean isGenerated(NotCopied item) {
        return item.kind().equals(ObjectKinds.GENERATED_COLUMN);
    }

    private List<NotCopied> unpublished(Predicate<String> excluded) {
        List<NotCopied> tables = tables(excluded.negate(), NOT_PUBLISHED);
        Map<String, Problem> obstacles = tables.isEmpty()
                ? Map.of()
                : source.obstacles(tables.stream().map(NotCopied::name).toList());
        return tables.stream()
                .map(table -> {
                    Problem why = obstacles.get(table.name());
                    return why == null
                            ? table
                            : new NotCopied(NotCopied.TABLE, "", table.name(), why.message() + " " + why.remedy());
                })
                .toList();
    }

    private List<NotCopied> tables(Predicate<String> wanted, String reason) {
        Set<String> copied = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        routes.all().forEach(route -> copied.add(route.article().table()));
        return source.tableNames().stream()
                .filter(table -> !copied.contains(table) && wanted.test(table))
                .sorted()
                .map(table -> new NotCopied(NotCopied.TABLE, "", table, reason))
                .toList();
    }

    /** A table that does not suit its article stops the subscription when it is next written. */
    private List<NotCopied> columnsIfFit(TableRoute route) {
        try {
            return columns(route);
        } catch (ProblemException failure) {
            if (failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            return List.of();
        }
    }

    private List<NotCopied> columns(TableRoute route) {
        String table = route.article().table();
        TableSchema schema = source.schema(table).orElse(null);
        if (schema == null) {
            return List.of();
        }
        RowMapping mapping = route.wantedMapping(schema);
        return route.fit(schema).missingColumns().stream()
                .map(column -> new NotCopied(
                        NotCopied.COLUMN,
                        table,
                        mapping.sourceOf(mapping.target().require(column)).name(),
                        "The target's table %s has no column %s."
                                .formatted(mapping.target().name(), column)))
                .toList();
    }

    /** A compare expects the cut values, so nothing else would tell of them. */
    private List<NotCopied> cutTimestamps(TableRoute route) {
        String table = route.article().table();
        return source.schema(table).map(route::mapping).stream()
                .flatMap(mapping -> FileFieldNotes.of(mapping.target()).stream()
                        .flatMap(notes -> notes.cut().stream())
                        .map(field -> mapping.sourceOf(mapping.target().require(field))))
                .map(column -> new NotCopied(
                        "microseconds",
                        table,
                        column.name(),
                        "A datetime field holds milliseconds, so finer digits are neither copied nor compared."))
                .toList();
    }

    private List<NotCopied> excludedColumns(Article article) {
        List<NotCopied> items = new ArrayList<>();
        article.columns()
                .excluded()
                .forEach(column -> items.add(
                        new NotCopied(NotCopied.COLUMN, article.table(), column, "Its article excludes it.")));
        if (!article.columns().included().isEmpty()) {
            items.add(new NotCopied(
                    NotCopied.COLUMN,
                    article.table(),
                    "*",
                    "Its article sends only the key and %s."
                            .formatted(String.join(", ", article.columns().included()))));
        }
        if (!article.filter().isBlank()) {
            items.add(new NotCopied("rows", "", article.table(), "Its article has a filter."));
        }
        return items;
    }
}
