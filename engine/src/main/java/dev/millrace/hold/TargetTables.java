package dev.millrace.hold;

import dev.millrace.apply.TargetConnection;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Target;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** All of a subscription's tables, held or not, and what one connection finds of them in the target. */
final class TargetTables {
    private final TargetConnection connection;
    private final Map<String, TableRoute> routes = new LinkedHashMap<>();

    TargetTables(SubscribedArticles subscribed, TargetConnection connection) {
        this.connection = connection;
        new TableRoutes(subscribed, connection.target()).all().forEach(route -> routes.put(route.name(), route));
    }

    Collection<TableRoute> routes() {
        return routes.values();
    }

    Optional<TableRoute> find(String name) {
        return Optional.ofNullable(routes.get(name.toLowerCase(Locale.ROOT)));
    }

    /** A table that does not suit its article can still be held. */
    Target.Fit fitOf(TableSchema table) {
        try {
            return connection.target().inspect(table);
        } catch (ProblemException failure) {
            if (failure.code().effect() == Code.Effect.PASSES) {
                throw failure;
            }
            return new Target.Fit(Target.Presence.POPULATED, List.of(), List.of());
        }
    }

    long countRows(@Nullable TableSchema table) {
        return table == null || !connection.isReadable()
                ? -1
                : fitOf(table).presence() == Target.Presence.POPULATED
                        ? connection.readable().count(table)
                        : 0;
    }

    TableRoute route(String name) {
        return Objects.requireNonNull(routes.get(name));
    }

    boolean destroys(TableRoute route, Change.Alter queued) {
        Change.Alter alter = inTarget(route, queued);
        return !SchemaDifference.losses(alter.before(), alter.table()).isEmpty();
    }

    Change.Alter inTarget(TableRoute route, Change.Alter queued) {
        TableSchema before = route.wanted(queued.before());
        List<String> lacking = fitOf(before).missingColumns();
        return new Change.Alter(
                SchemaDifference.without(before, lacking),
                SchemaDifference.without(route.wanted(queued.table()), lacking));
    }

    Change.Alter alterOf(HeldTable table, TableSchema schema) {
        TableSchema after = SchemaDifference.without(route(table.name()).wanted(schema), table.lacking());
        return new Change.Alter(Objects.requireNonNullElse(table.before(), after), after);
    }

    static boolean isFor(TableRoute route, Change.Alter alter) {
        return route.article().table().equalsIgnoreCase(alter.table().name());
    }
}
