package dev.millrace.api;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One table in a publication.
 *
 * @param targetTable the table's name in targets, or empty for the same
 * @param identity the columns that identify a row; {@code _recno} alone stands for the record number
 * @param filter a condition in xBase or SQL syntax that published rows meet, or empty for all
 * @param filterValues what the filter means by {@code :name}. A stored article has none: see {@link
 *     Definitions#articlesFor}
 * @param readableFields see {@link Definitions#readableFields}. It is not stored with the article either
 */
public record Article(
        String publication,
        String name,
        String table,
        String targetTable,
        List<String> identity,
        String filter,
        boolean enabled,
        Columns columns,
        Merging merging,
        ConflictRule conflicts,
        Direction direction,
        Map<String, String> filterValues,
        Boolean readableFields) {
    // What stands in quotes, brackets or braces is passed over.
    private static final Pattern VALUE_NAME =
            Pattern.compile("'[^']*'|\"[^\"]*\"|`[^`]*`|\\[[^]]*]|\\{[^}]*}|:([\\p{L}_][\\p{L}\\p{M}\\p{N}_]*)");

    /** The files of release 0.1.0 lack the last three parts. */
    public Article(
            String publication,
            String name,
            String table,
            String targetTable,
            List<String> identity,
            String filter,
            boolean enabled,
            Columns columns,
            Merging merging,
            ConflictRule conflicts,
            @Nullable Direction direction,
            @Nullable Map<String, String> filterValues,
            @Nullable Boolean readableFields) {
        this.readableFields = readableFields != null && readableFields;
        this.publication = publication;
        this.name = name;
        this.table = table;
        this.targetTable = targetTable;
        this.identity = identity;
        this.filter = filter;
        this.enabled = enabled;
        this.columns = columns;
        this.merging = merging;
        this.conflicts = conflicts;
        this.direction = direction == null ? Direction.BOTH : direction;
        this.filterValues = filterValues == null ? Map.of() : Map.copyOf(filterValues);
    }

    /**
     * Which columns travel, and under what names. The identity always travels.
     *
     * @param included the only columns to send, or empty for all but the excluded
     * @param renamed target names by source name
     * @param rules the masked, constant and computed columns
     */
    public record Columns(
            List<String> included, List<String> excluded, Map<String, String> renamed, List<ColumnRule> rules) {
        public static final Columns ALL = new Columns(List.of(), List.of(), Map.of(), List.of());

        public Columns withRules(List<ColumnRule> others) {
            return new Columns(included, excluded, renamed, List.copyOf(others));
        }
    }

    /**
     * Clashes that the article settles by itself.
     *
     * @param insert an insert whose key exists overwrites that row
     * @param update an update that finds no row inserts it
     */
    public record Merging(boolean insert, boolean update) {
        public static final Merging NONE = new Merging(false, false);
    }

    /** An article that sends the whole table under its own name. */
    public static Article of(String publication, String table, List<String> identity) {
        return new Article(
                publication,
                table,
                table,
                "",
                identity,
                "",
                true,
                Columns.ALL,
                Merging.NONE,
                ConflictRule.DEFAULT,
                Direction.BOTH,
                Map.of(),
                false);
    }

    public Article withConflicts(ConflictRule rule) {
        return toBuilder().conflicts(rule).build();
    }

    public Article withFilter(String condition) {
        return toBuilder().filter(condition).build();
    }

    public Article withDirection(Direction value) {
        return toBuilder().direction(value).build();
    }

    /** With those of a subscription's values that its filter names. */
    public Article withValuesOf(Subscription subscription) {
        List<String> names = valueNames();
        Map<String, String> values = new HashMap<>();
        subscription.filterValues().forEach((key, value) -> values.put(key.toLowerCase(Locale.ROOT), value));
        values.keySet().retainAll(names);
        return toBuilder().filterValues(values).build();
    }

    /** The names in its filter for which a subscription has no value. */
    public List<String> valuesLackedBy(Subscription subscription) {
        Map<String, String> given = withValuesOf(subscription).filterValues;
        return valueNames().stream().filter(each -> !given.containsKey(each)).toList();
    }

    /** The names of the values that its filter asks each subscription for, in lower case. */
    public List<String> valueNames() {
        return VALUE_NAME
                .matcher(filter)
                .results()
                .map(found -> found.group(1))
                .filter(Objects::nonNull)
                .map(found -> found.toLowerCase(Locale.ROOT))
                .distinct()
                .toList();
    }

    /** Whether these are its identity columns, in its order and in any letter case. */
    public boolean hasIdentity(List<String> names) {
        return identity.toString().equalsIgnoreCase(names.toString());
    }

    public String nameInTarget() {
        return targetTable.isEmpty() ? table : targetTable;
    }

    /** Starts from a copy of all parts. */
    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Makes a copy of an article with some parts changed. */
    public static final class Builder {
        private String publication;
        private String name;
        private String table;
        private String targetTable;
        private List<String> identity;
        private String filter;
        private boolean enabled;
        private Columns columns;
        private Merging merging;
        private ConflictRule conflicts;
        private Direction direction;
        private boolean readableFields;
        private Map<String, String> filterValues;

        private Builder(Article from) {
            publication = from.publication;
            name = from.name;
            table = from.table;
            targetTable = from.targetTable;
            identity = from.identity;
            filter = from.filter;
            enabled = from.enabled;
            columns = from.columns;
            merging = from.merging;
            conflicts = from.conflicts;
            direction = from.direction;
            readableFields = from.readableFields;
            filterValues = from.filterValues;
        }

        public Builder publication(String value) {
            publication = value;
            return this;
        }

        public Builder name(String value) {
            name = value;
            return this;
        }

        public Builder table(String value) {
            table = value;
            return this;
        }

        public Builder targetTable(String value) {
            targetTable = value;
            return this;
        }

        public Builder identity(List<String> value) {
            identity = List.copyOf(value);
            return this;
        }

        public Builder filter(String value) {
            filter = value;
            return this;
        }

        public Builder enabled(boolean value) {
            enabled = value;
            return this;
        }

        public Builder columns(Columns value) {
            columns = value;
            return this;
        }

        public Builder merging(Merging value) {
            merging = value;
            return this;
        }

        public Builder conflicts(ConflictRule value) {
            conflicts = value;
            return this;
        }

        public Builder readableFields(boolean value) {
            readableFields = value;
            return this;
        }

        public Builder direction(Direction value) {
            direction = value;
            return this;
        }

        public Builder filterValues(Map<String, String> value) {
            filterValues = value;
            return this;
        }

        public Article build() {
            return new Article(
                    publication,
                    name,
                    table,
                    targetTable,
                    identity,
                    filter,
                    enabled,
                    columns,
                    merging,
                    conflicts,
                    direction,
                    filterValues,
                    readableFields);
        }
    }
}
