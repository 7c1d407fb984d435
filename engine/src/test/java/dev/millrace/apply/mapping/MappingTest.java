package dev.millrace.apply.mapping;

import static dev.millrace.testing.Cells.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.DirtRule;
import dev.millrace.change.Change;
import dev.millrace.change.Dirt;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.Cells;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.TagsTrait;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class MappingTest {
    private static final TableSchema SOURCE =
            Cells.schema("UTF-8", "ID N 4 0", "NAME C 12", "BRANCH N 4 1", "SINCE D 8");
    private static final Row ADA = row(SOURCE, "1", "Ada", "5", "20240131");

    @Test
    void withNothingToDoRowsAndChangesPassAsTheyAre() {
        RowMapping mapping = mapping(article("", "", Article.Columns.ALL));
        Change change = new Change.Update(ADA, ADA);

        assertThat(mapping.map(ADA)).isSameAs(ADA);
        assertThat(mapping.map(change)).isSameAs(change);
        assertThat(mapping.target()).isSameAs(SOURCE);
    }

    @Test
    void aRowThatCrossesTheFiltersEdgeIsInsertedOrDeleted() {
        RowMapping mapping = mapping(article("", "branch = 5", Article.Columns.ALL));
        Row moved = row(SOURCE, "1", "Ada", "6", "20240131");

        assertThat(mapping.map(new Change.Update(ADA, moved))).isEqualTo(new Change.Delete(ADA));
        assertThat(mapping.map(new Change.Update(moved, ADA))).isEqualTo(new Change.Insert(ADA));
        assertThat(mapping.map(new Change.Delete(ADA))).isEqualTo(new Change.Delete(ADA));
        assertThat(mapping.map(new Change.Update(moved, moved))).isNull();
        assertThat(mapping.map(new Change.Delete(moved))).isNull();
        assertThat(mapping.key(moved)).isEqualTo(moved);
    }

    @Test
    void onlyListedColumnsAndTheIdentityTravelUnderTheirNewNames() {
        Article article = article(
                "people",
                "BRANCH = 5",
                new Article.Columns(List.of("name", "since"), List.of("id"), Map.of("Name", "full_name"), List.of()));
        RowMapping mapping = RowMapping.of(SOURCE, article, Map.of(), false, List.of("since"));

        assertThat(mapping.target().name()).isEqualTo("people");
        assertThat(mapping.target().columnNames()).containsExactly("ID", "full_name");
        assertThat(mapping.map(ADA)).isEqualTo(row(mapping.target(), "1", "Ada"));
        assertThat(mapping.map(new Change.Update(ADA, row(SOURCE, "1", "Ada", "5", "20250101"))))
                .isNull();
    }

    @Test
    void anArticleThatDoesNotFitItsTableIsRefused() {
        assertThatThrownBy(() -> mapping(
                        article("", "", new Article.Columns(List.of(), List.of("SALARY"), Map.of(), List.of()))))
                .hasMessageContaining("no column SALARY");
        assertThatThrownBy(() -> mapping(
                        article("", "", new Article.Columns(List.of(), List.of(), Map.of("NAME", "since"), List.of()))))
                .hasMessageContaining("names another column");
        assertThatThrownBy(() ->
                        RowMapping.of(SOURCE, article("", "", Article.Columns.ALL), Map.of(), false, List.of("id")))
                .hasMessageContaining("lacks the identity column ID");
    }

    @Test
    void theNullRuleSparesKeysAndTargetsThatKeepBytes() {
        Map<Dirt, DirtRule> rules = Map.of(Dirt.BAD_NUMBER, DirtRule.NULL, Dirt.INNER_NUL, DirtRule.NULL);
        Row dirty = row(SOURCE, "****", "a\0b", "****", "20230230");
        RowMapping mapping = ruled(SOURCE, rules);

        assertThat(mapping.map(dirty)).isEqualTo(row(mapping.target(), "****", null, null, "20230230"));
        assertThat(RowMapping.of(SOURCE, article("", "", Article.Columns.ALL), rules, true, List.of())
                        .map(dirty))
                .isSameAs(dirty);
    }

    @Test
    void theTextRuleKeepsEveryByte() {
        RowMapping mapping =
                ruled(SOURCE, Stream.of(Dirt.values()).collect(Collectors.toMap(dirt -> dirt, _ -> DirtRule.TEXT)));

        assertThat(values(mapping, row(SOURCE, "1", "C:\\xy\\x41", "5", "20240131")))
                .containsExactly("1", "C:\\xy\\x5Cx41", "5.0", "2024-01-31");
        assertThat(values(mapping, row(SOURCE, "2", "a\0b\0", "****", "20230230")))
                .containsExactly("2", "a\\x00b", "****", "20230230");
        assertThat(values(mapping, row(SOURCE, "3", "\u00C3\u00A9t\u00C3", "", "        ")))
                .containsExactly("3", "ét\\xC3", null, null);
    }

    @Test
    void noRuleHidesThatTheCodePageIsUnknown() {
        TableSchema unstated = SOURCE.withCharset("");
        for (DirtRule rule : DirtRule.values()) {
            RowMapping mapping = ruled(unstated, Map.of(Dirt.BAD_TEXT, rule));

            assertThatThrownBy(() -> values(mapping, row(unstated, "1", "Zoë", "", "")))
                    .hasMessageContaining("code page");
        }
    }

    @Test
    void theFileAndTheTagsFollowTheTargetsNameAndColumns() {
        List<TagDefinition> tags = List.of(
                tag("customers_id.ntx", "ID"),
                tag("CUSTOMERS.CDX", "NAME"),
                tag("branch.ntx", "BRANCH"),
                tag("customers.cdx", "SINCE"));
        TableSchema source = new TableSchema(
                "customers",
                SOURCE.columns(),
                SOURCE.key(),
                "",
                Map.of("file", "data\\customers.dbf", TagsTrait.NAME, new TagsTrait("", tags).json()));
        Article.Columns columns = new Article.Columns(List.of(), List.of("NAME"), Map.of("SINCE", "JOINED"), List.of());
        TableSchema target = RowMapping.of(source, article("people", "", columns), Map.of(), true, List.of())
                .target();

        assertThat(target.traits()).containsEntry("file", "data\\people.dbf");
        assertThat(TagsTrait.of(target).tags())
                .extracting(TagDefinition::file)
                .containsExactly("people_id.ntx", "people_branch.ntx", "people.cdx");
        assertThat(TagsTrait.of(target).tags().getLast().key()).isEqualTo("JOINED");
        assertThatThrownBy(() -> RowMapping.of(source, article("../people", "", columns), Map.of(), true, List.of()))
                .hasMessageContaining("cannot be the name of a file");
    }

    @Test
    void theFingerprintChangesWithWhatReachesTheTargetAndNothingElse() {
        Article.Columns withoutName = new Article.Columns(List.of(), List.of("NAME"), Map.of(), List.of());

        assertThat(Stream.of(
                                mapping(article("", "", Article.Columns.ALL)),
                                mapping(article("people", "", Article.Columns.ALL)),
                                mapping(article("", "ID > 1", Article.Columns.ALL)),
                                mapping(article("", "", withoutName)),
                                ruled(SOURCE, Map.of(Dirt.BAD_DATE, DirtRule.NULL)))
                        .map(RowMapping::fingerprint))
                .doesNotHaveDuplicates();
        assertThat(ruled(SOURCE, Map.of(Dirt.BAD_DATE, DirtRule.STOP)).fingerprint())
                .isEqualTo(mapping(article("", " ", Article.Columns.ALL)).fingerprint());
    }

    private static List<@Nullable Object> values(RowMapping mapping, Row row) {
        Row mapped = Objects.requireNonNull(mapping.map(row));
        return Arrays.asList(mapped.value(0), mapped.value(1), mapped.value(2), mapped.value(3));
    }

    private static TagDefinition tag(String file, String column) {
        return new TagDefinition(
                file, column, column, "", TagDefinition.Kind.PLAIN, false, 8, 0, List.of(column), List.of());
    }

    private static Article article(String targetTable, String filter, Article.Columns columns) {
        return new Article(
                "p",
                "a",
                "customers",
                targetTable,
                List.of("ID"),
                filter,
                true,
                columns,
                Article.Merging.NONE,
                ConflictRule.DEFAULT,
                Direction.BOTH,
                Map.of(),
                false);
    }

    private static RowMapping mapping(Article article) {
        return RowMapping.of(SOURCE, article, Map.of(), false, List.of());
    }

    private static RowMapping ruled(TableSchema source, Map<Dirt, DirtRule> rules) {
        return RowMapping.of(source, article("", "", Article.Columns.ALL), rules, false, List.of());
    }
}
