package dev.millrace.apply.mapping;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.api.Article;
import dev.millrace.api.DirtRule;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Dirt;
import dev.millrace.change.DirtyValueException;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.json.Json;
import dev.millrace.types.PostgresTypes;
import dev.millrace.xbase.expression.RowFilter;
import dev.millrace.xbase.expression.RuledColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the rows of one source schema into what an article sends. It is immutable, so threads may share it. */
public final class RowMapping {
    private final TableSchema source;
    private final TableSchema target;
    private final @Nullable RowFilter filter;
    private final RuledColumns ruled;
    private final SoftReturns softReturns;
    private final WholeMilliseconds milliseconds;
    private final int[] sent;
    private final @Nullable DirtyCellRules[] cleanings;
    private final boolean keyless;
    private final boolean keepsCells;
    private final boolean keepsRows;
    private final String fingerprint;
    private final @Nullable Problem lacksOldValues;

    private RowMapping(
            TableSchema source,
            Article article,
            Map<Dirt, DirtRule> rules,
            boolean keepsBytes,
            boolean rowsReturn,
            List<String> missingColumns) {
        this.softReturns = keepsBytes || rowsReturn ? SoftReturns.KEPT : SoftReturns.of(source);
        this.keyless = ColumnProjection.isKeyless(source, article);
        if (keyless && (keepsBytes || rowsReturn)) {
            throw Code.NO_IDENTITY.exception(
                    "Table %s has no key, which a %s needs."
                            .formatted(source.name(), rowsReturn ? "two-way subscription" : "target of DBF tables"),
                    "Give it a primary key, or leave it out.");
        }
        Map<Dirt, DirtRule> relaxed = new TreeMap<>(rules);
        relaxed.values().removeIf(rule -> rule == DirtRule.STOP);
        this.ruled = new RuledColumns(
                source,
                article.identity().isEmpty() ? source.keyNames() : article.identity(),
                article.columns().rules(),
                relaxed.keySet());
        ColumnProjection projection =
                new ColumnProjection(ruled.schema(), article, missingColumns, keepsBytes, rowsReturn);
        this.milliseconds = new WholeMilliseconds(projection.cutTimestamps());
        // A file can keep another file's dirty bytes, but has no field for a database's infinite date.
        boolean keepsDirt = keepsBytes && !PostgresTypes.describes(source);
        this.source = source;
        this.filter = article.filter().isBlank()
                ? null
                : RowFilter.compile(article.filter(), article.filterValues(), source, relaxed.keySet());
        this.sent = projection.positions().stream().mapToInt(Integer::intValue).toArray();
        this.cleanings = new @Nullable DirtyCellRules[sent.length];
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < sent.length; i++) {
            Column column = projection.sent(i);
            DirtyCellRules cleaning = keepsDirt
                    ? null
                    : DirtyCellRules.of(column, !keyless && projection.key().contains(i), relaxed);
            cleanings[i] = cleaning;
            columns.add(cleaning == null ? column : cleaning.column());
        }
        TableSchema mapped = new TableSchema(
                projection.name(), columns, projection.key(), source.charset(), projection.traits(keepsBytes));
        this.keepsRows = ruled.isEmpty()
                && mapped.equals(source)
                && Arrays.stream(cleanings).allMatch(Objects::isNull);
        this.keepsCells = ruled.isEmpty()
                && sent.length == source.columns().size()
                && Arrays.stream(cleanings).allMatch(Objects::isNull);
        this.target = keepsRows ? source : mapped;
        List<Integer> needingOldValues = Stream.concat(
                        keyless
                                ? IntStream.range(0, source.columns().size()).boxed()
                                : projection.key().stream()
                                        .map(place -> source.require(ruled.schema()
                                                .column(sent[place])
                                                .name())),
                        filter == null ? Stream.empty() : filter.columns().stream())
                .toList();
        this.lacksOldValues =
                PostgresTypes.lacksOldValues(source, needingOldValues).orElse(null);
        List<Object> deciding = new ArrayList<>(List.of(
                projection.settings(),
                article.filter().strip(),
                keepsDirt && filter == null && ruled.isEmpty() ? Map.of() : relaxed));
        if (!article.filterValues().isEmpty()) {
            deciding.add(article.filterValues());
        }
        if (!softReturns.changesNothing()) {
            // A target that got its memos with the soft returns is refreshed, and so is one that is to get them again.
            deciding.add("lineEnds");
        }
        this.fingerprint = HexFormat.of().toHexDigits(Hashing.xxh3_64().hashBytesToLong(Json.write(deciding)));
    }

    /**
     * Checks an article against its table.
     *
     * @param keepsBytes whether the target stores cells as they come; the rules then bear on the filter alone
     * @param rowsReturn whether the target's rows come back, and so must keep all that the source's hold
     * @param missingColumns the target's names of the columns that its table lacks
     */
    public static RowMapping of(
            TableSchema source,
            Article article,
            Map<Dirt, DirtRule> rules,
            boolean keepsBytes,
            boolean rowsReturn,
            List<String> missingColumns) {
        return new RowMapping(source, article, rules, keepsBytes, rowsReturn, missingColumns);
    }

    /** The mapping of a one-way subscription. */
    public static RowMapping of(
            TableSchema source,
            Article article,
            Map<Dirt, DirtRule> rules,
            boolean keepsBytes,
            List<String> missingColumns) {
        return of(source, article, rules, keepsBytes, false, missingColumns);
    }

    /** A target's table under another name, with its file and index tags renamed to match. */
    public static TableSchema renamed(TableSchema table, String name, boolean makesFiles) {
        Article renaming = Article.of("", table.name(), List.of()).toBuilder()
                .name(name)
                .targetTable(name)
                .build();
        Map<String, String> traits = new ColumnProjection(table, renaming, List.of(), false).traits(makesFiles);
        return new TableSchema(name, table.columns(), table.key(), table.charset(), traits);
    }

    public TableSchema target() {
        return target;
    }

    /** The source's column from which the target gets one of its own. */
    public Column sourceOf(int targetColumn) {
        return ruled.schema().column(sent[targetColumn]);
    }

    /** The target's name for a column of the source, or empty if it is not sent. */
    public String nameInTarget(String column) {
        return IntStream.range(0, sent.length)
                .filter(i -> sourceOf(i).name().equalsIgnoreCase(column))
                .mapToObj(i -> target.column(i).name())
                .findFirst()
                .orElse("");
    }

    /** Changes whenever a setting changes that decides which rows and cells reach the target. It may be stored. */
    public String fingerprint() {
        return fingerprint;
    }

    /** The row as the target gets it, or null if the filter leaves it out. */
    public @Nullable Row map(Row row) {
        return passes(row) ? project(row, false) : null;
    }

    /** A row that has the mapped key, whatever the filter says. Its other cells do not count. */
    public Row key(Row row) {
        return project(row, !keyless);
    }

    /** What a change means to the target, or null if nothing. An {@link Change.Alter} needs a new mapping instead. */
    public @Nullable Change map(Change change) {
        if (lacksOldValues != null && (change instanceof Change.Update || change instanceof Change.Delete)) {
            throw new ProblemException(lacksOldValues);
        }
        if (keepsRows && filter == null && softReturns.changesNothing()) {
            return change;
        }
        return switch (change) {
            case Change.Insert(Row after) -> passes(after) ? new Change.Insert(project(after, false)) : null;
            case Change.Delete(Row before) -> passes(before) ? new Change.Delete(key(before)) : null;
            case Change.Update(Row before, Row after) -> update(before, after);
            case Change.Truncate _ -> new Change.Truncate(target);
            case Change.Alter _ ->
                throw new IllegalArgumentException("A mapping serves one schema of " + source.name());
        };
    }

    /** Whether a computed column cannot be worked out from this change, so that its row must be read from the source. */
    public boolean needsWholeRow(Change change) {
        return change instanceof Change.Update(Row _, Row after) && ruled.lacksInputs(after);
    }

    private @Nullable Change update(Row before, Row after) {
        if (!passes(before)) {
            return map(new Change.Insert(after));
        }
        Row old = key(before);
        Row now = map(after);
        if (now == null) {
            return new Change.Delete(old);
        }
        return !keepsCells && Arrays.equals(old.bytes(), now.bytes()) ? null : new Change.Update(old, now);
    }

    private boolean passes(Row row) {
        return filter == null || filter.test(row);
    }

    private Row project(Row captured, boolean onlyKeyCounts) {
        Row original = softReturns.toLineEnds(captured);
        if (keepsCells) {
            return keepsRows ? original : milliseconds.cut(original).as(target);
        }
        Row row = milliseconds.cut(ruled.apply(original, onlyKeyCounts));
        RowBuilder mapped = new RowBuilder(target);
        for (int i = 0; i < sent.length; i++) {
            DirtyCellRules cleaning = cleanings[i];
            try {
                if (cleaning == null || row.isNull(sent[i]) || row.isUnchanged(sent[i])) {
                    mapped.copy(row, sent[i]);
                } else {
                    cleaning.add(row, sent[i], mapped);
                }
            } catch (DirtyValueException e) {
                // The update that fixes a dirty cell must get through.
                if (!onlyKeyCounts || target.key().contains(i)) {
                    throw e;
                }
                mapped.unchanged();
            }
        }
        return mapped.build();
    }
}
