package dev.millrace.api;

import dev.millrace.change.Dirt;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A whole replication in one value: a source, and where its copy goes.
 *
 * @param source a folder, or a {@code postgresql://} address, which may hold its password
 * @param dictionary null for {@link Millrace#defaultDictionary}
 * @param tables the tables to copy, or empty for all
 * @param keys identity columns by table, for those where the proposed key is not wanted
 * @param encoding the code page of the tables, or empty to go by their headers
 * @param changesOnly whether a new mirror accepts the target's rows as they are, and copies none of the source's
 * @param twoWay whether the target's own changes are to flow back. A mirror that is two-way already stays so
 * @param conflicts the rule for every table, or null to leave each as it is
 * @param filters conditions by table, which hold for this target alone
 */
public record MirrorPlan(
        String source,
        String target,
        String user,
        String password,
        @Nullable Path dictionary,
        List<String> tables,
        Map<String, List<String>> keys,
        String encoding,
        Map<Dirt, DirtRule> rules,
        boolean changesOnly,
        boolean twoWay,
        @Nullable ConflictRule conflicts,
        Map<String, String> filters) {
    /** A plan that is one-way, and copies every row. */
    public MirrorPlan(
            String source,
            String target,
            String user,
            String password,
            @Nullable Path dictionary,
            List<String> tables,
            Map<String, List<String>> keys,
            String encoding,
            Map<Dirt, DirtRule> rules,
            boolean changesOnly) {
        this(
                source,
                target,
                user,
                password,
                dictionary,
                tables,
                keys,
                encoding,
                rules,
                changesOnly,
                false,
                null,
                Map.of());
    }
    /** A plan that copies a folder. */
    public MirrorPlan(
            Path source,
            String target,
            String user,
            String password,
            @Nullable Path dictionary,
            List<String> tables,
            Map<String, List<String>> keys,
            String encoding,
            Map<Dirt, DirtRule> rules) {
        this(source.toString(), target, user, password, dictionary, tables, keys, encoding, rules, false);
    }

    public static MirrorPlan of(Path source, String target) {
        return of(source.toString(), target);
    }

    public static MirrorPlan of(String source, String target) {
        return new MirrorPlan(source, target, "", "", null, List.of(), Map.of(), "", Map.of(), false);
    }

    public MirrorPlan withTwoWay(boolean both) {
        return with(both, conflicts, filters);
    }

    public MirrorPlan withConflicts(@Nullable ConflictRule rule) {
        return with(twoWay, rule, filters);
    }

    public MirrorPlan withFilters(Map<String, String> conditions) {
        return with(twoWay, conflicts, conditions);
    }

    private MirrorPlan with(boolean both, @Nullable ConflictRule rule, Map<String, String> conditions) {
        return new MirrorPlan(
                source,
                target,
                user,
                password,
                dictionary,
                tables,
                keys,
                encoding,
                rules,
                changesOnly,
                both,
                rule,
                conditions);
    }

    /** Whether a source as a user typed it is the address of a server, and not a folder. */
    public static boolean isServer(String source) {
        // Two letters at least, so that a Windows drive is a path.
        return source.strip().matches("(?is)[a-z][a-z0-9+.:-]+://.*");
    }

    /** A server's address with a password inside, unless that is empty. */
    public static String withPassword(String address, String password) {
        return password.isEmpty()
                ? address
                : address.strip() + (address.contains("?") ? "&" : "?") + "password="
                        + URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** Leaves out the password and the addresses, which may hold one. */
    @Override
    public String toString() {
        return "mirror of " + (isServer(source) ? "a server" : source);
    }
}
