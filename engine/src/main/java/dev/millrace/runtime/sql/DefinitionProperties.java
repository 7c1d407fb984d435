package dev.millrace.runtime.sql;

import dev.millrace.api.Article;
import dev.millrace.api.ColumnRule;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.DirtRule;
import dev.millrace.api.ExtensionSetup;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Dirt;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Values;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A definition as named properties in text: what the Modify procedures set, and what an exported script contains. */
final class DefinitionProperties {
    static final String NAME = "NAME";
    private static final String ENABLED = "ENABLED";
    private static final String COMMENT = "COMMENT";
    private static final String INCLUDE = "INCLUDE_COLUMNS";
    private static final String EXCLUDE = "EXCLUDE_COLUMNS";
    private static final Map<String, String> SYNONYMS =
            Map.of("IDENT_COLUMNS", "IDENTITY", "TARGET_USERNAME", "USER", "TARGET_PASSWORD", "PASSWORD");
    private static final Set<String> ONLY_IN_ADVANTAGE =
            Set.of("USER_DEFINED_PROP", "REPLICATION_QUEUE", "CONNECTION_STRING", "TCP/IP", "UDP/IP", "IPX", "TLS");

    // In the order in which a script can safely set them: what switches on comes late, and the name last.
    private final Map<String, String> values = new LinkedHashMap<>();

    // These have procedures of their own, and are only carried along.
    private List<ColumnRule> columnRules = List.of();
    private List<ExtensionSetup> extensions = List.of();
    private Map<String, String> filterValues = Map.of();

    private DefinitionProperties() {}

    static DefinitionProperties of(ExtensionSetup extension) {
        return new DefinitionProperties()
                .with("JAR", extension.jar())
                .with("CLASS", extension.className())
                .with("TIME_LIMIT", formatDuration(extension.timeLimit()))
                .with(ENABLED, extension.enabled())
                .with(NAME, extension.name());
    }

    static DefinitionProperties of(HistoryLimit history) {
        return new DefinitionProperties()
                .with("HISTORY_AGE", history.ageText())
                .with("HISTORY_SIZE", history.sizeText());
    }

    static DefinitionProperties of(TableEntry table) {
        return new DefinitionProperties()
                .with("PATH", table.path())
                .with("ENCODING", table.encoding())
                .with(NAME, table.name());
    }

    static DefinitionProperties of(Publication publication) {
        return new DefinitionProperties()
                .with(COMMENT, publication.comment())
                .with("KEEP_HISTORY", publication.keepsHistory())
                .with(ENABLED, publication.enabled())
                .with(NAME, publication.name());
    }

    static DefinitionProperties of(Article article) {
        return new DefinitionProperties()
                .withColumnRules(article.columns().rules())
                .with("TABLE", article.table())
                .with("TARGET", article.targetTable())
                .with("IDENTITY", joined(article.identity()))
                .with("FILTER", article.filter())
                .with(EXCLUDE, joined(article.columns().excluded()))
                .with(INCLUDE, joined(article.columns().included()))
                .with("RENAME_COLUMNS", joined(article.columns().renamed()))
                .with("INSERT_MERGE", article.merging().insert())
                .with("UPDATE_MERGE", article.merging().update())
                .with("CONFLICTS", article.conflicts().text())
                .with("DIRECTION", article.direction().text())
                .with(ENABLED, article.enabled())
                .with(NAME, article.name());
    }

    static DefinitionProperties of(Subscription subscription) {
        DefinitionProperties properties = new DefinitionProperties();
        properties.extensions = subscription.extensions();
        properties.filterValues = subscription.filterValues();
        return properties
                .with("PUBLICATION", subscription.publication())
                .with("TARGET", TargetAddress.parse(subscription.target()).address())
                .with("USER", subscription.user())
                .with(COMMENT, subscription.comment())
                .with("RULES", joined(subscription.rules()))
                .with("COMPARE_EVERY", formatDuration(subscription.compareEvery()))
                .with("COMPARE_AT", Objects.toString(subscription.compareAt(), ""))
                .with("CONFLICT_MODE", subscription.conflictMode())
                .with("KEEP_EXTRA", subscription.keepExtra())
                .with("TWO_WAY", subscription.twoWay())
                .with(ENABLED, subscription.enabled())
                .with(NAME, subscription.name());
    }

    static String property(String typed) {
        String name = typed.strip().toUpperCase(Locale.ROOT);
        return SYNONYMS.getOrDefault(name, name);
    }

    static String joined(List<String> names) {
        return String.join(";", names);
    }

    static List<String> names(String list) {
        return Stream.of(list.split("[;,]"))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    static boolean flag(String property, String text) {
        return (Boolean) Values.parse(Column.plain(property, ColumnType.BOOLEAN, 0, 0), text);
    }

    DefinitionProperties set(String typed, String value) {
        String property = property(typed);
        if (!values.containsKey(property)) {
            String remedy = "Use one of: %s.".formatted(String.join(", ", values.keySet()));
            throw ONLY_IN_ADVANTAGE.contains(property)
                    ? Code.NOT_SUPPORTED.exception(
                            "Millrace has no counterpart of Advantage's property %s.".formatted(property), remedy)
                    : Code.INVALID_ARGUMENT.exception("There is no such property.", remedy);
        }
        if (!value.isBlank() && (property.equals(INCLUDE) || property.equals(EXCLUDE))) {
            with(INCLUDE, "").with(EXCLUDE, "");
        }
        return with(property, value);
    }

    DefinitionProperties withColumnRules(List<ColumnRule> rules) {
        columnRules = rules;
        return this;
    }

    List<ColumnRule> columnRules() {
        return columnRules;
    }

    List<ExtensionSetup> extensions() {
        return extensions;
    }

    Map<String, String> filterValues() {
        return filterValues;
    }

    HistoryLimit history() {
        return HistoryLimit.parse(name("HISTORY_AGE"), name("HISTORY_SIZE"));
    }

    Map<String, String> all() {
        return values;
    }

    /** The properties to set on the other sheet to get this one. */
    Map<String, String> changesFrom(DefinitionProperties other) {
        Map<String, String> changes = new LinkedHashMap<>(values);
        changes.entrySet().removeAll(other.values.entrySet());
        return changes;
    }

    TableEntry table() {
        return new TableEntry(name(NAME), name("PATH"), name("ENCODING"));
    }

    Publication publication() {
        return new Publication(name(NAME), text(COMMENT), flag(ENABLED), flag("KEEP_HISTORY"));
    }

    Article article(String publication) {
        return new Article(
                publication,
                name(NAME),
                name("TABLE"),
                name("TARGET"),
                names(text("IDENTITY")),
                text("FILTER"),
                flag(ENABLED),
                new Article.Columns(
                        names(text(INCLUDE)),
                        names(text(EXCLUDE)),
                        pairs("RENAME_COLUMNS", "CUST_NO=customer;AMT=amount"),
                        columnRules),
                new Article.Merging(flag("INSERT_MERGE"), flag("UPDATE_MERGE")),
                ConflictRule.parse(text("CONFLICTS")),
                Direction.parse(text("DIRECTION")),
                Map.of(),
                false);
    }

    Subscription subscription() {
        return new Subscription(
                name(NAME),
                name("PUBLICATION"),
                text("TARGET"),
                text("USER"),
                text(COMMENT),
                flag(ENABLED),
                0,
                rules(),
                duration("COMPARE_EVERY", "30m, 12h or 7d, or 0 for never"),
                extensions,
                flag("TWO_WAY"),
                conflictMode(),
                flag("KEEP_EXTRA"),
                filterValues,
                Subscription.timeOfDay(text("COMPARE_AT")));
    }

    ExtensionSetup extension(Map<String, String> settings) {
        return new ExtensionSetup(
                name(NAME), name("JAR"), name("CLASS"), settings, duration("TIME_LIMIT", "30s or 5m"), flag(ENABLED));
    }

    private static String formatDuration(Duration duration) {
        return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }

    private int conflictMode() {
        if (!name("CONFLICT_MODE").matches("[012]")) {
            throw malformed("CONFLICT_MODE", "0 to stop, 1 to keep the target's row or 2 to ask an extension");
        }
        return Integer.parseInt(name("CONFLICT_MODE"));
    }

    private Map<Dirt, DirtRule> rules() {
        Map<Dirt, DirtRule> rules = new EnumMap<>(Dirt.class);
        try {
            pairs("RULES", "BAD_DATE=NULL;BAD_NUMBER=TEXT")
                    .forEach((dirt, rule) -> rules.put(Dirt.valueOf(property(dirt)), DirtRule.valueOf(property(rule))));
        } catch (IllegalArgumentException unknown) {
            throw malformed(
                    "RULES",
                    "KIND=RULE, with a kind of %s and a rule of %s"
                            .formatted(List.of(Dirt.values()), List.of(DirtRule.values())));
        }
        return rules;
    }

    private Duration duration(String property, String example) {
        String text = name(property).replace(" ", "");
        try {
            return text.equals("0") ? Duration.ZERO : Duration.parse((text.matches("\\d+[dD]") ? "P" : "PT") + text);
        } catch (java.time.format.DateTimeParseException notATime) {
            throw malformed(property, example);
        }
    }

    private Map<String, String> pairs(String property, String example) {
        Map<String, String> pairs = new TreeMap<>();
        for (String pair : names(text(property))) {
            String[] sides = pair.split("\\s*=\\s*", 2);
            if (sides.length < 2 || pairs.put(sides[0], sides[1]) != null) {
                throw malformed(property, example + ", with each name once");
            }
        }
        return pairs;
    }

    private static ProblemException malformed(String property, String form) {
        return Code.INVALID_ARGUMENT.exception(
                "That is not a valid value for %s.".formatted(property), "Write it like %s.".formatted(form));
    }

    private static String joined(Map<?, ?> pairs) {
        return joined(pairs.entrySet().stream()
                .map(pair -> pair.getKey() + "=" + pair.getValue())
                .sorted()
                .toList());
    }

    private DefinitionProperties with(String property, Object value) {
        values.put(property, value.toString());
        return this;
    }

    private String text(String property) {
        return values.getOrDefault(property, "");
    }

    private String name(String property) {
        return text(property).strip();
    }

    private boolean flag(String property) {
        return flag(property, text(property));
    }
}
