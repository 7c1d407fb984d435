package dev.millrace.api;

import dev.millrace.change.Dirt;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A whole replication in one value: a source, and where its copy goes. Table names match in any letter case, and in
 * {@code tables}, {@code excluded} and {@code keys} a {@code *} stands for any text.
 *
 * @param source a folder, or a {@code postgresql://} address, which may hold its password
 * @param dictionary null for {@link Millrace#defaultDictionary}
 * @param tables the tables to copy, or empty for all. A table that appears later and matches a pattern is taken in
 * @param excluded the tables to leave out on purpose, now and in later runs, unless {@code tables} names one in full
 * @param targetSchema the schema that gets all tables, or empty for the target's own choice
 * @param keys identity columns by table, for those where the proposed key is not wanted
 * @param encoding the code page of the tables that state none, in their header or a {@code .cpg} file; or empty
 * @param tableEncodings code pages by table, which override what those tables state
 * @param changesOnly whether a new mirror accepts the target's rows as they are, and copies none of the source's
 * @param twoWay whether the target's own changes are to flow back. A mirror that is two-way already stays so
 * @param conflicts the rule for every table, or null to leave each as it is
 * @param filters conditions by table, which hold for this target alone
 * @param filterValues what the filters mean by {@code :name}, added to those of an earlier run
 * @param directions by table or pattern, which way changes travel in a two-way mirror
 * @param keepExtra see {@link Subscription#keepExtra}. A mirror that keeps them already goes on doing so
 * @param targetEncoding the code page of a target that is a folder, or empty
 * @param compareAt the time of the daily compare, or null to leave it as it is
 * @param historyOnly whether to record the source's changes and copy them nowhere. The target is then empty
 */
public record MirrorPlan(
        String source,
        String target,
        String user,
        String password,
        @Nullable Path dictionary,
        List<String> tables,
        List<String> excluded,
        String targetSchema,
        Map<String, List<String>> keys,
        String encoding,
        Map<String, String> tableEncodings,
        Map<Dirt, DirtRule> rules,
        boolean changesOnly,
        boolean twoWay,
        @Nullable ConflictRule conflicts,
        Map<String, String> filters,
        Map<String, String> filterValues,
        Map<String, Direction> directions,
        boolean keepExtra,
        String targetEncoding,
        @Nullable LocalTime compareAt,
        boolean historyOnly) {
    // Two letters at least, so that a Windows drive is a path.
    private static final Pattern URL = Pattern.compile("(?is)\\s*[a-z][a-z0-9+.:-]+://.*");

    public static MirrorPlan of(Path source, String target) {
        return of(source.toString(), target);
    }

    /** A plan that is one-way, and copies every row of every table. */
    public static MirrorPlan of(String source, String target) {
        return builder(source, target).build();
    }

    public static Builder builder(String source, String target) {
        return new Builder(source, target);
    }

    public Builder toBuilder() {
        return builder(source, target)
                .user(user)
                .password(password)
                .dictionary(dictionary)
                .tables(tables)
                .excluded(excluded)
                .targetSchema(targetSchema)
                .keys(keys)
                .encoding(encoding)
                .tableEncodings(tableEncodings)
                .rules(rules)
                .changesOnly(changesOnly)
                .twoWay(twoWay)
                .conflicts(conflicts)
                .filters(filters)
                .filterValues(filterValues)
                .directions(directions)
                .keepExtra(keepExtra)
                .targetEncoding(targetEncoding)
                .compareAt(compareAt)
                .historyOnly(historyOnly);
    }

    public MirrorPlan withDictionary(Path value) {
        return toBuilder().dictionary(value).build();
    }

    public MirrorPlan withKeys(Map<String, List<String>> value) {
        return toBuilder().keys(value).build();
    }

    public MirrorPlan withEncoding(String value) {
        return toBuilder().encoding(value).build();
    }

    public MirrorPlan withTableEncodings(Map<String, String> value) {
        return toBuilder().tableEncodings(value).build();
    }

    public MirrorPlan withRules(Map<Dirt, DirtRule> value) {
        return toBuilder().rules(value).build();
    }

    public MirrorPlan withChangesOnly(boolean value) {
        return toBuilder().changesOnly(value).build();
    }

    public MirrorPlan withTwoWay(boolean value) {
        return toBuilder().twoWay(value).build();
    }

    public MirrorPlan withConflicts(@Nullable ConflictRule value) {
        return toBuilder().conflicts(value).build();
    }

    public MirrorPlan withFilters(Map<String, String> value) {
        return toBuilder().filters(value).build();
    }

    /** An address with a password inside. A path takes none, and stays as it is. */
    public static String withPassword(String address, String password) {
        return password.isEmpty() || !URL.matcher(address).matches()
                ? address
                : address.strip() + (address.contains("?") ? "&" : "?") + "password="
                        + URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Leaves out the password and the addresses, which may hold one. */
    @Override
    public String toString() {
        return "mirror of " + (URL.matcher(source).matches() ? "a server" : source);
    }

    /** Starts from what {@link #of} gives. */
    public static final class Builder {
        private final String source;
        private final String target;
        private String user = "";
        private String password = "";
        private @Nullable Path dictionary;
        private List<String> tables = List.of();
        private List<String> excluded = List.of();
        private String targetSchema = "";
        private Map<String, List<String>> keys = Map.of();
        private String encoding = "";
        private Map<String, String> tableEncodings = Map.of();
        private Map<Dirt, DirtRule> rules = Map.of();
        private boolean changesOnly;
        private boolean twoWay;
        private @Nullable ConflictRule conflicts;
        private Map<String, String> filters = Map.of();
        private Map<String, String> filterValues = Map.of();
        private Map<String, Direction> directions = Map.of();
        private boolean keepExtra;
        private String targetEncoding = "";
        private @Nullable LocalTime compareAt;
        private boolean historyOnly;

        private Builder(String source, String target) {
            this.source = source;
            this.target = target;
        }

        public Builder user(String value) {
            user = value;
            return this;
        }

        public Builder password(String value) {
            password = value;
            return this;
        }

        public Builder dictionary(@Nullable Path value) {
            dictionary = value;
            return this;
        }

        public Builder tables(List<String> value) {
            tables = value;
            return this;
        }

        public Builder excluded(List<String> value) {
            excluded = value;
            return this;
        }

        public Builder targetSchema(String value) {
            targetSchema = value;
            return this;
        }

        public Builder keys(Map<String, List<String>> value) {
            keys = value;
            return this;
        }

        public Builder encoding(String value) {
            encoding = value;
            return this;
        }

        public Builder tableEncodings(Map<String, String> value) {
            tableEncodings = value;
            return this;
        }

        public Builder rules(Map<Dirt, DirtRule> value) {
            rules = value;
            return this;
        }

        public Builder changesOnly(boolean value) {
            changesOnly = value;
            return this;
        }

        public Builder twoWay(boolean value) {
            twoWay = value;
            return this;
        }

        public Builder conflicts(@Nullable ConflictRule value) {
            conflicts = value;
            return this;
        }

        public Builder filters(Map<String, String> value) {
            filters = value;
            return this;
        }

        public Builder filterValues(Map<String, String> value) {
            filterValues = value;
            return this;
        }

        public Builder directions(Map<String, Direction> value) {
            directions = value;
            return this;
        }

        public Builder keepExtra(boolean value) {
            keepExtra = value;
            return this;
        }

        public Builder targetEncoding(String value) {
            targetEncoding = value;
            return this;
        }

        public Builder compareAt(@Nullable LocalTime value) {
            compareAt = value;
            return this;
        }

        public Builder historyOnly(boolean value) {
            historyOnly = value;
            return this;
        }

        public MirrorPlan build() {
            return new MirrorPlan(
                    source,
                    target,
                    user,
                    password,
                    dictionary,
                    tables,
                    excluded,
                    targetSchema,
                    keys,
                    encoding,
                    tableEncodings,
                    rules,
                    changesOnly,
                    twoWay,
                    conflicts,
                    filters,
                    filterValues,
                    directions,
                    keepExtra,
                    targetEncoding,
                    compareAt,
                    historyOnly);
        }
    }
}
