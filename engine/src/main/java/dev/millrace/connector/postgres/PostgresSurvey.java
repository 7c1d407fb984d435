package dev.millrace.connector.postgres;

import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.postgres.catalog.Prerequisites;
import dev.millrace.connector.postgres.catalog.Publications;
import dev.millrace.connector.postgres.catalog.RowCounts;
import dev.millrace.connector.postgres.catalog.ServerTable;
import dev.millrace.connector.postgres.catalog.TypeCatalog;
import dev.millrace.connector.postgres.connection.SourceAddress;
import dev.millrace.connector.postgres.connection.SourceConnection;
import dev.millrace.connector.postgres.inventory.DeclaredSchema;
import dev.millrace.connector.postgres.inventory.DumpedSchema;
import dev.millrace.connector.postgres.inventory.TableNames;
import dev.millrace.connector.postgres.pgoutput.TextRows;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.types.PostgresTypes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** A read-only survey of a database's tables: what could be copied, by which key, and what stands in the way. */
public final class PostgresSurvey implements AutoCloseable {
    /** A table as a dictionary lists it, with its schema and name as its path, and what we make of it. */
    public record Found(TableEntry entry, TableSurvey survey) {}

    private final SourceConnection server;
    private final Prerequisites prerequisites;
    private final TypeCatalog types;
    // By path, what the last listing found, which spares a look at the catalog for each table.
    private final Map<String, ServerTable> listed = new HashMap<>();

    private PostgresSurvey(SourceConnection server) {
        this.server = server;
        prerequisites = new Prerequisites(server);
        types = new TypeCatalog(server);
    }

    public static PostgresSurvey open(String address, String password) {
        SourceConnection server = SourceConnection.connect(SourceAddress.parse(address, password));
        try {
            return new PostgresSurvey(server);
        } catch (RuntimeException e) {
            server.close();
            throw e;
        }
    }

    /** The database that an address names, whatever its user and options: its hosts, a slash and its name. */
    public static String databaseOf(String address) {
        return SourceAddress.parse(address, "").server().toString();
    }

    /** Whether an address asks for logical messages to be passed on. */
    public static boolean passesMessages(String address) {
        return !SourceAddress.parse(address, "").messages().isEmpty();
    }

    /** All that keeps the server as a whole from being a source. */
    public List<Problem> problems() {
        List<Problem> problems = new ArrayList<>(prerequisites.ofServer());
        if (problems.isEmpty() && server.isPooled()) {
            attempt(() -> server.openReplication().close(), problems);
        }
        prerequisites.ofSlots().ifPresent(problems::add);
        if (!server.address().publications().isEmpty()) {
            attempt(new Publications(server, "")::identify, problems);
        }
        return problems;
    }

    /**
     * The tables that the address's publications send or, if it names none, all but partitions.
     *
     * @param keys the identity that is wanted for a table, or none for the one that we propose
     */
    public List<Found> tables(Function<TableEntry, List<String>> keys) {
        if (!prerequisites.isRecent()) {
            return List.of();
        }
        List<String> publications = server.address().publications();
        List<ServerTable> all = ServerTable.all(server, publications);
        Map<String, Long> sizes = RowCounts.estimate(server, all);
        all.forEach(table -> listed.put(table.path(), table));
        Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        List<Found> surveys = new ArrayList<>();
        for (ServerTable table : all) {
            if (publications.isEmpty() ? !table.partition() : table.isPublished()) {
                String name = ServerTable.newName(table.namespace(), table.name(), taken);
                TableEntry entry = new TableEntry(name, table.path(), "");
                surveys.add(new Found(entry, survey(name, table, keys.apply(entry), sizes)));
            }
        }
        return surveys;
    }

    /** As {@link PostgresSource#declaredSchema}, under the names that {@link #tables} gives. */
    public SourceSchema declaredSchema() {
        return prerequisites.isRecent() ? DeclaredSchema.read(server, names()) : SourceSchema.EMPTY;
    }

    /** As {@link PostgresSource#dumpSchema}, under the names that {@link #tables} gives. */
    public List<SchemaStatement> dumpSchema(String dialect) {
        return dialect.equals(DumpedSchema.DIALECT) && prerequisites.isRecent()
                ? DumpedSchema.read(server, names(), System.getenv())
                : List.of();
    }

    public TableSurvey table(TableEntry entry) {
        ServerTable table = find(entry);
        return survey(entry.name(), table, List.of(), RowCounts.estimate(server, List.of(table)));
    }

    /** Some of a table's rows in the order of its key, for a person to look at. */
    public List<Row> rows(TableEntry entry, long skipped, int count) {
        TableSchema schema = Objects.requireNonNull(table(entry).schema());
        String order = schema.key().isEmpty() || PostgresTypes.isKeyless(schema)
                ? "ctid"
                : SourceConnection.quotedList(schema.keyNames());
        List<Row> rows = new ArrayList<>();
        select(entry, schema, " ORDER BY %s OFFSET %d LIMIT %d".formatted(order, skipped, count), rows::add);
        return rows;
    }

    /** Hands over all of a table's rows. */
    public void scan(TableEntry entry, TableSchema schema, Consumer<Row> rows) {
        select(entry, schema, "", rows);
    }

    /** By path, the exact counts of those tables that can be counted quickly. */
    public Map<String, Long> countSmall(List<TableEntry> entries) {
        return RowCounts.count(server, entries.stream().map(this::find).toList());
    }

    public long count(TableEntry entry) {
        return server.count(find(entry).from());
    }

    @Override
    public void close() {
        server.close();
    }

    private static void attempt(Runnable step, List<Problem> problems) {
        try {
            step.run();
        } catch (ProblemException unfit) {
            problems.add(unfit.problem());
        }
    }

    private void select(TableEntry entry, TableSchema schema, String rest, Consumer<Row> rows) {
        TextRows text = new TextRows(schema);
        server.copy(
                "read table " + entry.path(),
                "SELECT %s FROM %s%s"
                        .formatted(
                                SourceConnection.quotedList(schema.columnNames()),
                                find(entry).from(),
                                rest),
                line -> rows.accept(text.ofLine(line)));
    }

    private TableNames names() {
        return new TableNames(
                server,
                server.address().publications().isEmpty()
                        ? List.of()
                        : tables(_ -> List.of()).stream().map(Found::entry).toList());
    }

    private ServerTable find(TableEntry entry) {
        ServerTable table = (listed.containsKey(entry.path())
                        ? listed
                        : ServerTable.at(server, server.address().publications(), List.of(entry.path())))
                .get(entry.path());
        if (table == null) {
            throw new ProblemException(Prerequisites.missing(server.address(), entry.path()));
        }
        return table;
    }

    private TableSurvey survey(String name, ServerTable table, List<String> chosen, Map<String, Long> sizes) {
        Optional<ServerTable.Key> best = table.keys().stream().findFirst();

        List<String> key = chosen.isEmpty()
                ? table.proposedKey()
                : table.keyOn(chosen).map(ServerTable.Key::columns).orElse(chosen);
        return new TableSurvey(
                name,
                Path.of(""),
                types.schema(name, table.path(), table.relation(), key, table.counters(), ""),
                sizes.getOrDefault(table.path(), 0L),
                key,
                !chosen.isEmpty()
                        ? "as chosen"
                        : PostgresTypes.isWholeRow(key)
                                ? "no key; whole rows under REPLICA IDENTITY FULL"
                                : best.map(found -> found.primary() ? "primary key" : "index " + found.index())
                                        .orElse(""),
                false,
                prerequisites.of(table, key).orElse(null),
                true);
    }
}
