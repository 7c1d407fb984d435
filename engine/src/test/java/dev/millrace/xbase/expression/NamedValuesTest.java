package dev.millrace.xbase.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Article;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestTables;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedValuesTest {
    private static final TableSchema SALES = TestTables.schema("sales", "STORE N3, CITY C20, SOLD D, PAID L");
    private static final Row ROW = Row.of(SALES, List.of(new BigDecimal(7), "L'Isle", LocalDate.of(2024, 1, 31), true));

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            STORE = :v                 | 7              | true
            :V = STORE                 | 007.0          | true
            STORE = :v                 | -7             | false
            STORE IN (1, :v)           | 7              | true
            STORE BETWEEN :v AND :v    | 7              | true
            STORE = VAL(:v) + 1        | 6              | true
            CITY = :v                  | L'Isle         | true
            CITY = :v                  | x' OR 'a' = 'a | false
            CITY = :v                  | CITY           | false
            CITY LIKE :v               | L%             | true
            CITY = ':v'                | L'Isle         | false
            SOLD >= :v                 | 2024-01-31     | true
            SOLD > :v                  | 2024-01-31     | false
            PAID = :v                  | .T.            | true
            PAID = :v                  | no             | false
            """)
    void aValueHasTheTypeOfWhatItIsComparedWithAndIsNeverReadAsAnExpression(
            String filter, String value, boolean passes) {
        assertThat(RowFilter.compile(filter, Map.of("v", value), SALES, Set.of())
                        .test(ROW))
                .isEqualTo(passes);
        assertThat(RowFilter.columnsOf(filter, SALES)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            STORE = :v     | 7 OR .T.   | must be a number
            SOLD = :v      | 31/01/2024 | must be a date
            PAID = :v      | maybe      | must be true or false
            STORE = :other | 7          | no value for :other
            """)
    void aValueThatIsMissingOrMistypedIsRefusedAndNotRepeated(String filter, String value, String cause) {
        assertThatThrownBy(() -> RowFilter.compile(filter, Map.of("v", value), SALES, Set.of()))
                .hasMessageContaining(cause)
                .hasMessageNotContaining(value);
    }

    @Test
    void anArticleKnowsTheNamesInItsFilter() {
        Article article = Article.of("p", "sales", List.of())
                .withFilter(
                        "STORE = :Store AND CITY <> 'it''s :no' AND SOLD > {^2024-01-31 10:30} AND [a:b] IN (:store, :zone_2)");

        assertThat(article.valueNames()).containsExactly("store", "zone_2");
    }
}
