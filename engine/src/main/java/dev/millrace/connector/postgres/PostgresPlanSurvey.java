package dev.millrace.connector.postgres;

import dev.millrace.api.Article;
import dev.millrace.api.CheckReport;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.change.DirtyValueException;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.connector.TargetConnector;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Target;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.SchemaStatement;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.sync.check.TargetRequirements;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A database's tables for a plan, on one connection. */
final class PostgresPlanSurvey implements SourceSurvey {
    private record Trouble(
            String column, Problem problem, @Nullable Dirt dirt, boolean blocking) {}

    private final TargetConnector writer;
    private final Disk disk;
    private final TargetAddress source;
    private final MirrorPlan plan;
    private final PostgresSurvey database;
    private final List<Problem> problems;
    private final Map<Listed, PostgresSurvey.Found> tables = new LinkedHashMap<>();

    private PostgresPlanSurvey(
            TargetConnector writer,
            Disk disk,
            TargetAddress source,
            MirrorPlan plan,
            PostgresSurvey database,
            List<TableEntry> listed) {
        this.writer = writer;
        this.disk = disk;
        this.source = source;
        this.plan = plan;
        this.database = database;
        problems = database.problems();
        Map<String, TableEntry> byPath = new HashMap<>();
        listed.forEach(entry -> byPath.put(entry.path(), entry));
        for (PostgresSurvey.Found found : database.tables(_ -> List.of())) {
            TableEntry entry = byPath.getOrDefault(found.entry().path(), found.entry());
            tables.put(new Listed(entry, Path.of(""), List.of(entry.name(), entry.path())), found);
        }
    }

    static SourceSurvey open(
            TargetConnector writer, Disk disk, TargetAddress source, MirrorPlan plan, List<TableEntry> listed) {
        if (!plan.encoding().isEmpty() || !plan.tableEncodings().isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A code page applies only to table files, and this source is a database.",
                    "Leave the encoding out.");
        }
        PostgresSurvey database = PostgresSurvey.open(source.address(), source.password());
        try {
            return new PostgresPlanSurvey(writer, disk, source, plan, database, listed);
        } catch (RuntimeException e) {
            database.close();
            throw e;
        }
    }

    @Override
    public List<Problem> problems() {
        return problems;
    }

    @Override
    public void requireSuitable(TargetConnector connector, String target) {
        if (PostgresSurvey.passesMessages(source.address()) && !PostgresSource.accepts(target)) {
            throw Message.refusal();
        }
    }

    @Override
    public List<Listed> tables() {
        return List.copyOf(tables.keySet());
    }

    @Override
    public Problem noTables() {
        return Code.NO_SUCH_TABLE.problem(
                "%s has no table to copy.".formatted(PostgresSurvey.databaseOf(source.address())),
                "Give the database, or the publication, that holds the tables.");
    }

    @Override
    public boolean listsEveryTable() {
        return true;
    }

    @Override
    public Optional<TableSchema> schemaOf(Listed table) {
        return Optional.ofNullable(
                Objects.requireNonNull(tables.get(table)).survey().schema());
    }

    @Override
    public List<TableSurvey> survey(Map<Listed, List<String>> keys) {
        Map<String, List<String>> chosen = new HashMap<>();
        keys.forEach((table, key) -> chosen.put(table.entry().path(), key));
        Map<String, TableSurvey> byPath = new HashMap<>();
        tables.values().forEach(found -> byPath.put(found.entry().path(), found.survey()));
        if (!keys.values().stream().allMatch(List::isEmpty)) {
            database.tables(entry -> chosen.getOrDefault(entry.path(), List.of()))
                    .forEach(found -> byPath.put(found.entry().path(), found.survey()));
        }
        // Only a first look, which has no target yet, shows the counts to someone.
        if (plan.target().isBlank()) {
            database.countSmall(keys.keySet().stream().map(Listed::entry).toList())
                    .forEach(
                            (path, rows) -> byPath.computeIfPresent(path, (_, survey) -> survey.withRows(rows, false)));
        }
        return keys.keySet().stream()
                .map(table ->
                        Objects.requireNonNull(byPath.get(table.entry().path())).withName(table.name()))
                .toList();
    }

    @Override
    public Optional<Problem> keyWarning(Listed table, List<String> inUse) {
        TableSurvey best = Objects.requireNonNull(tables.get(table)).survey();
        return best.keyReason().equals("primary key") && !Set.copyOf(best.key()).equals(Set.copyOf(inUse))
                ? Optional.of(Code.KEY_DIFFERS.problem(
                        "Table %s is replicated by the key %s, while its primary key is %s."
                                .formatted(table.name(), String.join(", ", inUse), String.join(", ", best.key())),
                        "To change over, run mirror with --key %s=%s."
                                .formatted(table.name(), String.join(",", best.key()))))
                : Optional.empty();
    }

    @Override
    public SourceSchema declaredSchema() {
        return database.declaredSchema();
    }

    @Override
    public List<SchemaStatement> dumpSchema(String dialect) {
        return database.dumpSchema(dialect);
    }

    @Override
    public boolean canCheck(TableSurvey table) {
        return table.problem() == null;
    }

    @Override
    public TableSchema captured(TableSurvey table) {
        return Objects.requireNonNull(table.schema());
    }

    @Override
    public Optional<TableSchema> outline(Listed table) {
        return schemaOf(table);
    }

    @Override
    public List<TwoWayTarget.Counter> counters(TableSchema table) {
        TargetSpec spec = TargetSpec.visitor(source.address(), Path.of(""), "", source.password());
        try (Target hub = writer.open(disk, InstantSource.system(), spec, null)) {
            return TwoWayTarget.of(hub).counters(table);
        }
    }

    /** Values that only PostgreSQL can hold are no trouble on their way to PostgreSQL. */
    @Override
    public CheckReport check(Listed table, TableSurvey survey, TargetRequirements requirements) {
        String name = table.name();
        if (survey.problem() != null) {
            return new CheckReport(1, 0, List.of(CheckReport.Finding.of(name, "", survey.problem(), true)));
        }
        TableSchema schema = captured(survey);
        RowMapping mapping = RowMapping.of(
                schema, Article.of("", name, schema.keyNames()), plan.rules(), requirements.keepsBytes(), List.of());
        boolean toPostgres = PostgresSource.accepts(plan.target());
        Map<Trouble, Long> counts = new LinkedHashMap<>();
        Consumer<Trouble> count = trouble -> counts.merge(trouble, 1L, Long::sum);
        AtomicLong rows = new AtomicLong();
        database.scan(table.entry(), schema, row -> {
            rows.incrementAndGet();
            Row mapped = mapping.key(row);
            for (int i = 0; !toPostgres && i < schema.columns().size(); i++) {
                if (Values.isDirty(mapped, i)) {
                    DirtyValueException dirty = Values.dirt(schema, schema.column(i));
                    count.accept(new Trouble(
                            schema.column(i).name(),
                            dirty.problem(),
                            dirty.dirt(),
                            !plan.target().isBlank()));
                }
            }
            requirements.fit().test(row, (column, misfit) -> {
                if (toPostgres || misfit.code() != Code.DIRTY_VALUE) {
                    count.accept(new Trouble(column, misfit, null, true));
                }
            });
        });
        requirements.finish().run();
        List<CheckReport.Finding> findings = new ArrayList<>();
        counts.forEach((trouble, times) -> findings.add(new CheckReport.Finding(
                name, trouble.column(), trouble.problem(), trouble.dirt(), trouble.blocking(), times, List.of())));
        return new CheckReport(1, rows.get(), findings);
    }

    @Override
    public void close() {
        database.close();
    }
}
