package dev.millrace.apply.table;

import dev.millrace.api.Article;
import dev.millrace.api.Subscription;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.spi.Target;
import dev.millrace.types.PostgresTypes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One article's way into one target: how its rows are mapped, given the columns that the target's table has. */
public final class TableRoute {
    private static final String EPOCH_TRAIT = "epoch";
    private static final int MAX_SCHEMAS = 8;

    private final Article article;
    private final Subscription subscription;
    private final Target target;
    private final String name;
    private final IdentityHashMap<TableSchema, RowMapping> mappings = new IdentityHashMap<>();
    private @Nullable Whole whole;
    private @Nullable TableSchema outgrown;
    private Target.@Nullable Fit fit;
    private Map.@Nullable Entry<TableSchema, Target.Fit> inspected;
    private List<Row> sample = List.of();
    private @Nullable LoadedKeys loadedKeys;
    private boolean written;

    /** The mapping of one source schema into a table that lacks no column. */
    private record Whole(TableSchema source, RowMapping mapping, String epoch) {}

    TableRoute(Article article, Subscription subscription, Target target) {
        this.article = article;
        this.subscription = subscription;
        this.target = target;
        name = nameOf(article);
    }

    public Article article() {
        return article;
    }

    /** Whether its rows go by all their values, and so can be neither looked up nor merged. */
    public boolean isKeyless() {
        return PostgresTypes.isWholeRow(article.identity());
    }

    /** The name under which the checkpoint notes the table. */
    public String name() {
        return name;
    }

    public static String nameOf(Article article) {
        return article.nameInTarget().toLowerCase(Locale.ROOT);
    }

    /** A digest of all in the article that decides which cells reach the target. */
    public String definition(TableSchema source) {
        return whole(source).mapping().fingerprint();
    }

    /** A digest that changes whenever the queue lacks some of the table's changes. See {@link TableSyncState#REVISION}. */
    public String epoch(TableSchema source) {
        return whole(source).epoch();
    }

    /** The table as the article asks for it, whatever the target has. */
    public TableSchema wanted(TableSchema source) {
        return whole(source).mapping().target();
    }

    /** How rows are mapped to that table. */
    public RowMapping wantedMapping(TableSchema source) {
        return whole(source).mapping();
    }

    /** Whether a target whose table lacks no column would get anything of an update. */
    public boolean matters(Change.Update update) {
        return whole(update.table()).mapping().map(update) != null;
    }

    /** A source's row as the article asks for it, whatever its filter says and whatever columns the target has. */
    public Row unnarrowed(Row source) {
        return whole(source.schema()).mapping().key(source);
    }

    /** Whether the article was made for another schema of the table: it names a column, or a kind of key, that this lacks. */
    public boolean hasOutgrown(TableSchema source) {
        if (!source.equals(outgrown)) {
            try {
                TableSchema wanted = wanted(source);
                if (wanted.keyNames().contains(Column.RECORD_NUMBER.name())
                        == source.keyNames().contains(Column.RECORD_NUMBER.name())) {
                    return false;
                }
            } catch (ProblemException unfit) {
                if (unfit.code() != Code.NO_SUCH_COLUMN && unfit.code() != Code.BAD_EXPRESSION) {
                    throw unfit;
                }
            }
            outgrown = source;
        }
        return true;
    }

    private Whole whole(TableSchema source) {
        if (whole == null || !whole.source().equals(source)) {
            String epoch = source.name().toLowerCase(Locale.ROOT) + "|"
                    + source.traits().getOrDefault(EPOCH_TRAIT, "");
            int revision = epoch.indexOf(TableSyncState.REVISION, source.name().length());
            whole = new Whole(
                    source,
                    mappingOf(source, List.of()),
                    revision < 0
                            ? TableSyncState.digest(epoch)
                            : TableSyncState.digest(epoch.substring(0, revision))
                                    + TableSyncState.REVISION
                                    + TableSyncState.digest(epoch));
        }
        return whole;
    }

    private RowMapping mappingOf(TableSchema source, List<String> missingColumns) {
        return RowMapping.of(
                source,
                article,
                subscription.rules(),
                target.keepsBytes(),
                subscription.twoWay() && article.direction().comesIn(),
                missingColumns);
    }

    /** Looks at the target's table, once until {@link #forgetFit}. */
    public Target.Fit fit(TableSchema source) {
        if (fit == null) {
            fit = inspected != null && inspected.getKey().equals(source)
                    ? inspected.getValue()
                    : target.inspect(wanted(source));
        }
        return fit;
    }

    /** Looks at the target's table afresh. It spares {@link #fit} a second look, unless that is for a schema of an earlier change. */
    public Target.Fit inspect(TableSchema source) {
        Target.Fit found = target.inspect(wanted(source));
        inspected = Map.entry(source, found);
        return found;
    }

    /** Notes a few rows that a load has written. */
    public void setSample(List<Row> rows) {
        sample = rows;
    }

    /** Those rows, once. */
    public List<Row> takeSample() {
        List<Row> rows = sample;
        sample = List.of();
        return rows;
    }

    public void forgetFit() {
        fit = null;
        inspected = null;
        mappings.clear();
    }

    public RowMapping mapping(TableSchema source) {
        RowMapping mapping = mappings.get(source);
        if (mapping == null) {
            // Each segment of the queue may bring a schema object of its own.
            if (mappings.size() == MAX_SCHEMAS) {
                mappings.clear();
            }
            mapping = mappingOf(source, fit(source).missingColumns());
            mappings.put(source, mapping);
        }
        return mapping;
    }

    /** The table in the target, if rows have been mapped to it and it was there. */
    public Optional<TableSchema> knownSchema() {
        return fit == null || fit.presence() == Target.Presence.ABSENT
                ? Optional.empty()
                : mappings.values().stream().findAny().map(RowMapping::target);
    }

    /** The source's name for a column of the target, unless the article does not fill it. */
    Optional<String> sourceColumn(TableSchema source, String targetColumn) {
        RowMapping mapping = whole(source).mapping();
        int position = mapping.target().positionOf(targetColumn);
        return position < 0
                ? Optional.empty()
                : Optional.of(mapping.sourceOf(position).name());
    }

    /** Whether changes have been sent since this was last cleared. */
    public boolean isWritten() {
        return written;
    }

    public void setWritten(boolean now) {
        written = now;
    }

    /** What is known of a first load that this connection has run from its start. */
    public @Nullable LoadedKeys loadedKeys() {
        return loadedKeys;
    }

    public void setLoadedKeys(@Nullable LoadedKeys keys) {
        loadedKeys = keys;
    }
}
