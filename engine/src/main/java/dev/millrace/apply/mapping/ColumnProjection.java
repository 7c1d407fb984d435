package dev.millrace.apply.mapping;

import dev.millrace.api.Article;
import dev.millrace.api.ColumnRule;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.TableSchema;
import dev.millrace.types.FileFieldNotes;
import dev.millrace.types.PostgresTypes;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.TagsTrait;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which of a table's columns an article sends, and under which names. */
final class ColumnProjection {
    private static final String FILE_TRAIT = "file";
    private static final Pattern FILE_PARTS = Pattern.compile("(.*[/\\\\])?(.*?)(\\.[^.]*)?");
    private static final Pattern FILE_NAME = Pattern.compile("[^/\\\\:*?\"<>|\\p{Cntrl}]+");

    private final TableSchema source;
    private final Article article;
    private final List<String> missingColumns;
    private final Map<Integer, String> newNames = new HashMap<>();
    private final List<Integer> positions;
    private final List<Integer> key;
    private final boolean needsFields;
    private final boolean keyless;
    private final boolean readable;
    private final List<Integer> cutTimestamps;

    /** One that changes no value. */
    ColumnProjection(TableSchema source, Article article, List<String> missingColumns, boolean makesFiles) {
        this(source, article, missingColumns, makesFiles, true);
    }

    /** {@code rowsReturn} if the target's rows come back, and so must keep every digit. */
    ColumnProjection(
            TableSchema source, Article article, List<String> missingColumns, boolean makesFiles, boolean rowsReturn) {
        needsFields = makesFiles && PostgresTypes.describes(source);
        readable = needsFields && article.readableFields();
        this.source = source;
        this.article = article;
        this.missingColumns = missingColumns;
        article.columns().renamed().forEach((old, name) -> newNames.put(source.require(old), name.strip()));
        if (readable) {
            newNames.putAll(ReadableFieldNames.of(source, newNames));
        } else if (needsFields) {
            IntStream.range(0, source.columns().size())
                    .forEach(i -> newNames.putIfAbsent(
                            i, PostgresFileFields.shortName(source.column(i).name())));
        }
        keyless = isKeyless(source, article);
        List<Integer> identity =
                keyless ? List.of() : article.identity().isEmpty() ? source.key() : positionsOf(article.identity());
        // A name that matches nothing is refused even among the excluded: a slip there would publish the column.
        List<Integer> included = positionsOf(article.columns().included());
        List<Integer> excluded = positionsOf(article.columns().excluded());
        this.positions = IntStream.range(0, source.columns().size())
                .boxed()
                .filter(i -> identity.contains(i)
                        || ((included.isEmpty() || included.contains(i) || isSupplied(i))
                                && !excluded.contains(i)
                                && !isMissing(i)))
                .toList();
        this.key = (keyless ? positions : identity)
                .stream().map(positions::indexOf).toList();
        identity.stream().filter(this::isMissing).findFirst().ifPresent(i -> {
            throw Code.TARGET_UNFIT.exception(
                    "The target's table %s lacks the identity column %s."
                            .formatted(name(), column(i).name()),
                    "Add the column there, or give its name in the target among the article's renames.");
        });
        requireDistinctNames();
        cutTimestamps = positions.stream()
                .filter(i -> readable && !rowsReturn && !identity.contains(i))
                .filter(i -> PostgresFileFields.isFinerThanDatetime(source.column(i)))
                .toList();
    }

    static boolean isKeyless(TableSchema source, Article article) {
        return article.identity().isEmpty()
                ? PostgresTypes.isKeyless(source)
                : PostgresTypes.isWholeRow(article.identity());
    }

    String name() {
        return article.targetTable().isEmpty() ? source.name() : article.targetTable();
    }

    /** The source's positions of the columns sent. */
    List<Integer> positions() {
        return positions;
    }

    /** The source's positions of the timestamps that the target gets to the millisecond. */
    List<Integer> cutTimestamps() {
        return cutTimestamps;
    }

    /** The target's positions of the identity columns. */
    List<Integer> key() {
        return key;
    }

    /** The source's column at a position, under its name in the target. */
    Column column(int position) {
        Column column = source.column(position);
        return column.named(newNames.getOrDefault(position, column.name()));
    }

    /** The column that the target gets at one of its own positions. */
    Column sent(int place) {
        Column column = column(positions.get(place));
        return needsFields
                ? PostgresFileFields.of(column, key.contains(place), cutTimestamps.contains(positions.get(place)))
                : column;
    }

    /** The settings in a form that letter case and order do not change. A new source column does not either. */
    List<Object> settings() {
        Map<String, String> renames = new TreeMap<>();
        article.columns().renamed().forEach((old, name) -> renames.put(old.toUpperCase(Locale.ROOT), name));
        // A name that has its number from a clash goes to another column when the clash ends.
        positions.stream()
                .filter(i -> readable
                        && !nameOf(source.column(i).name())
                                .equals(ReadableFieldNames.shortened(
                                        source.column(i).name())))
                .forEach(i -> renames.put(
                        source.column(i).name().toUpperCase(Locale.ROOT),
                        column(i).name()));
        return List.of(
                article.targetTable(),
                upperCase(article.identity()).toList(),
                upperCase(article.columns().included()).sorted().toList(),
                upperCase(article.columns().excluded()).sorted().toList(),
                renames,
                article.columns().rules(),
                upperCase(missingColumns).sorted().toList());
    }

    /** The source's traits, made to fit the target's name and columns. */
    Map<String, String> traits(boolean makesFiles) {
        Map<String, String> traits = new HashMap<>(source.traits());
        traits.compute(PostgresTypes.KEYLESS_TRAIT, (_, _) -> keyless ? "true" : null);
        if (makesFiles) {
            // A file's field cannot be renamed.
            traits.remove(PostgresTypes.NUMBERS_TRAIT);
        }
        if (readable) {
            traits.put(FileFieldNotes.TRAIT, notes().json());
        }
        TagsTrait indexes = TagsTrait.of(source);
        Stream<TagDefinition> tags = indexes.tags().stream()
                .filter(tag -> Stream.concat(tag.columns().stream(), tag.conditionColumns().stream())
                        .allMatch(this::travelsUnmasked))
                .map(tag -> tag.renamed(this::nameOf));
        Matcher file = FILE_PARTS.matcher(traits.getOrDefault(FILE_TRAIT, ""));
        if (!name().equalsIgnoreCase(source.name()) && traits.containsKey(FILE_TRAIT) && file.matches()) {
            if (makesFiles && !FILE_NAME.matcher(name()).matches()) {
                throw Code.INVALID_ARGUMENT.exception(
                        "The target name %s of article %s cannot be the name of a file."
                                .formatted(name(), article.name()),
                        "Give a name without a folder, and without any of : * ? \" < > |.");
            }
            String extension = Objects.requireNonNullElse(file.group(3), "");
            String stem = name().replaceFirst("(?i)" + Pattern.quote(extension) + "$", "");
            traits.put(FILE_TRAIT, Objects.requireNonNullElse(file.group(1), "") + stem + extension);
            tags = tags.map(tag -> tag.following(file.group(2), stem));
        }
        List<TagDefinition> fitting = tags.toList();
        if (!fitting.equals(indexes.tags())) {
            traits.put(TagsTrait.NAME, indexes.withTags(fitting).json());
        }
        return traits;
    }

    private FileFieldNotes notes() {
        Map<String, FileFieldNotes.Text> texts = new HashMap<>();
        positions.stream()
                .map(this::column)
                .filter(column -> column.type() == ColumnType.TEXT && column.length() > 0)
                .forEach(column -> texts.put(
                        column.name(),
                        new FileFieldNotes.Text(column.length(), column.encoding() == Encoding.PADDED_TEXT)));
        return new FileFieldNotes(
                texts,
                namesAt(key.stream()
                        .map(positions::get)
                        .filter(i ->
                                !PostgresTypes.isKeyless(source) && source.key().contains(i))),
                namesAt(cutTimestamps.stream()));
    }

    private List<String> namesAt(Stream<Integer> places) {
        return places.map(i -> column(i).name()).toList();
    }

    private String nameOf(String column) {
        int position = source.positionOf(column);
        return position < 0 ? column : newNames.getOrDefault(position, column);
    }

    private boolean travelsUnmasked(String name) {
        int position = source.positionOf(name);
        // A unique index could not hold a masked column.
        return positions.contains(position)
                && article.columns().rules().stream()
                        .noneMatch(rule -> rule.column().equalsIgnoreCase(name));
    }

    /** Whether a rule gives the column its values, which says that it is to be sent. */
    private boolean isSupplied(int position) {
        return article.columns().rules().stream()
                .anyMatch(rule -> rule.kind() != ColumnRule.Kind.MASK
                        && rule.column()
                                .equalsIgnoreCase(source.column(position).name()));
    }

    private boolean isMissing(int position) {
        return missingColumns.stream().anyMatch(column(position).name()::equalsIgnoreCase);
    }

    private void requireDistinctNames() {
        newNames.forEach((position, name) -> {
            if (name.isEmpty()
                    || (positions.contains(position)
                            && positions.stream()
                                            .filter(i -> column(i).name().equalsIgnoreCase(name))
                                            .count()
                                    > 1)) {
                throw (name.isEmpty() ? Code.INVALID_ARGUMENT : Code.DUPLICATE_NAME)
                        .exception(
                                "Article %s renames column %s to \"%s\", which is empty or names another column too."
                                        .formatted(
                                                article.name(),
                                                source.column(position).name(),
                                                name),
                                "Give each column that is sent a name of its own.");
            }
        });
    }

    private List<Integer> positionsOf(List<String> names) {
        return names.stream().map(source::require).toList();
    }

    private static Stream<String> upperCase(List<String> names) {
        return names.stream().map(name -> name.toUpperCase(Locale.ROOT));
    }
}
