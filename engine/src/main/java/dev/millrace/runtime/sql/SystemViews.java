package dev.millrace.runtime.sql;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Engine;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.Status;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableStatus;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SAP's three views of the definitions and those of our own, as tables in memory. */
final class SystemViews {
    static final List<String> NAMES = List.of(
            "system.publications",
            "system.publicationarticles",
            "system.articles",
            "system.subscriptions",
            "system.extensions",
            "system.columnrules",
            "system.events",
            "system.tablestatus",
            "system.filtervalues",
            "system.dictionary");

    private record View(TableSchema schema, List<List<@Nullable Object>> rows) implements TableReader {
        @Override
        public long recordCount() {
            return rows.size();
        }

        @Override
        public List<Entry> read(long firstNumber, int count) {
            return LongStream.range(firstNumber, Math.min(firstNumber + count, rows.size() + 1L))
                    .mapToObj(number -> new Entry(number, false, Row.of(schema, rows.get((int) number - 1))))
                    .toList();
        }
    }

    private SystemViews() {}

    static Optional<TableReader> find(Engine engine, String name) {
        Definitions all = engine.setup().definitions();
        return Optional.ofNullable(
                switch (name.toLowerCase(Locale.ROOT)) {
                    case "system.publications" ->
                        view(
                                name,
                                "Name Comment Options User_Defined_Prop",
                                all.publications().stream()
                                        .map(one -> StatementOutput.row(one.name(), one.comment(), 0L, null)));
                    case "system.publicationarticles", "system.articles" ->
                        view(
                                name,
                                "Name Parent Ident_Columns Filter Include_Columns Exclude_Columns Update_Merge Insert_Merge",
                                all.articles().stream().map(SystemViews::row));
                    case "system.subscriptions" -> {
                        Status status = engine.replication().status();
                        yield view(
                                name,
                                "Name Publication Target Target_UserName Replication_Queue Forward Enabled Comment Options User_Defined_Prop Paused TCP/IP UDP/IP IPX",
                                all.subscriptions().stream().map(one -> row(one, status)));
                    }
                    case "system.extensions" ->
                        view(
                                name,
                                "Subscription Position Name Jar Class Enabled Events Skipped Rewritten Redirected Failures",
                                all.subscriptions().stream().flatMap(one -> extensionRows(engine, one)));
                    case "system.columnrules" ->
                        view(
                                name,
                                "Publication Article Column_Name Rule Value Type",
                                all.articles().stream().flatMap(SystemViews::ruleRows));
                    case "system.filtervalues" ->
                        view(
                                name,
                                "Subscription Name Value",
                                all.subscriptions().stream().flatMap(SystemViews::valueRows));
                    case "system.dictionary" ->
                        view(
                                name,
                                "History_Age History_Size",
                                Stream.of(StatementOutput.row(
                                        all.history().ageText(), all.history().sizeText())));
                    case "system.events" ->
                        view(
                                name,
                                "Id Time Kind User_Name Subscription Table_Name Row_Key Message",
                                engine.monitor().eventsAfter(0, Integer.MAX_VALUE).stream()
                                        .map(SystemViews::row));
                    case "system.tablestatus" ->
                        view(
                                name,
                                "Subscription Table_Name State Row_Count Changes Skipped Compared Differences",
                                all.subscriptions().stream()
                                        .flatMap(one -> engine.replication().tables(one.name()).stream()
                                                .map(table -> row(one, table))));
                    default -> null;
                });
    }

    private static List<@Nullable Object> row(Article one) {
        return StatementOutput.row(
                one.name(),
                one.publication(),
                DefinitionProperties.joined(one.identity()),
                one.filter(),
                DefinitionProperties.joined(one.columns().included()),
                DefinitionProperties.joined(one.columns().excluded()),
                one.merging().update(),
                one.merging().insert());
    }

    private static List<@Nullable Object> row(Subscription one, Status status) {
        boolean paused = status.subscription(one.name())
                .filter(now -> now.state() == SubscriptionStatus.State.PAUSED)
                .isPresent();
        return StatementOutput.row(
                one.name(),
                one.publication(),
                one.target(),
                one.user(),
                "",
                true,
                one.enabled(),
                one.comment(),
                0L,
                null,
                paused,
                false,
                false,
                false);
    }

    private static List<@Nullable Object> row(LoggedEvent one) {
        return StatementOutput.row(
                one.id(),
                local(one.time()),
                one.kind().name(),
                one.user(),
                one.subscription(),
                one.table(),
                one.key(),
                one.message());
    }

    private static List<@Nullable Object> row(Subscription subscription, TableStatus one) {
        TableStatus.Compared compared = one.lastCompare();
        return StatementOutput.row(
                subscription.name(),
                one.table(),
                one.state().name(),
                one.rows(),
                one.changes(),
                one.skipped(),
                compared == null ? null : local(compared.time()),
                compared == null ? null : compared.differenceCount());
    }

    private static LocalDateTime local(Instant time) {
        return LocalDateTime.ofInstant(time.truncatedTo(ChronoUnit.MILLIS), ZoneId.systemDefault());
    }

    private static Stream<List<@Nullable Object>> extensionRows(Engine engine, Subscription one) {
        return engine.monitor().extensions(one.name()).stream()
                .flatMap(counts -> one.extensions().stream()
                        .filter(setup -> setup.name().equals(counts.name()))
                        .map(setup -> StatementOutput.row(
                                one.name(),
                                one.extensions().indexOf(setup) + 1L,
                                setup.name(),
                                setup.jar(),
                                setup.className(),
                                setup.enabled(),
                                counts.events(),
                                counts.skipped(),
                                counts.rewritten(),
                                counts.redirected(),
                                counts.failures())));
    }

    private static Stream<List<@Nullable Object>> ruleRows(Article one) {
        return one.columns().rules().stream()
                .map(rule -> StatementOutput.row(
                        one.publication(),
                        one.name(),
                        rule.column(),
                        rule.kind().name(),
                        rule.value(),
                        rule.type()));
    }

    private static Stream<List<@Nullable Object>> valueRows(Subscription one) {
        return new TreeMap<>(one.filterValues())
                .entrySet().stream().map(value -> StatementOutput.row(one.name(), value.getKey(), value.getValue()));
    }

    private static TableReader view(String name, String columns, Stream<List<@Nullable Object>> rows) {
        List<Column> typed = Stream.of(columns.split(" "))
                .map(column -> Column.plain(column, typeOf(column), 0, 0))
                .toList();
        return new View(new TableSchema(name, typed, List.of(), "UTF-8", Map.of()), rows.toList());
    }

    private static ColumnType typeOf(String column) {
        return switch (column) {
            case "Options",
                    "Position",
                    "Events",
                    "Skipped",
                    "Rewritten",
                    "Redirected",
                    "Failures",
                    "Id",
                    "Row_Count",
                    "Changes",
                    "Differences" -> ColumnType.INTEGER;
            case "Time", "Compared" -> ColumnType.TIMESTAMP;
            case "User_Defined_Prop" -> ColumnType.BLOB;
            case "Update_Merge", "Insert_Merge", "Forward", "Enabled", "Paused", "TCP/IP", "UDP/IP", "IPX" ->
                ColumnType.BOOLEAN;
            default -> ColumnType.MEMO;
        };
    }
}
