package dev.millrace.apply.mapping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadableFieldNamesTest {
    @ParameterizedTest
    @CsvSource({
        "order_id, ORDER_ID",
        "customer_id, CUSTOMERID",
        "last_update, LASTUPDATE",
        "replacement_cost, REPLA_COST",
        "original_language_id, ORI_LAN_ID",
        "BillingPostalCode, BILPOSCODE",
        "description, DESCRIPTIO",
        "description2, DESCRIPT_2",
        "größe, GROSSE",
        "unit price, UNIT_PRICE",
        "2nd_phone, F2NDPHONE"
    })
    void aNameKeepsItsWords(String column, String field) {
        assertThat(ReadableFieldNames.shortened(column)).isEqualTo(field);
    }

    @Test
    void namesAreValidAndDistinctAndAnAddedColumnChangesNoOther() {
        Random random = new Random(3);
        List<String> words = List.of("ship", "shipping", "shipment", "_", "_", "Date", "1", "20", "имя", "é", " ");
        List<Column> columns = new ArrayList<>();
        Map<Integer, String> before = Map.of();
        while (columns.size() < 250) {
            String name = random.ints(1 + random.nextInt(5), 0, words.size())
                    .mapToObj(words::get)
                    .collect(Collectors.joining());
            if (columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(name))) {
                columns.add(Column.plain(name, ColumnType.DATE, 0, 0));
                Map<Integer, String> names =
                        ReadableFieldNames.of(new TableSchema("t", columns, List.of(), "", Map.of()), Map.of());
                assertThat(names.entrySet().containsAll(before.entrySet())).isTrue();
                before = names;
            }
        }
        assertThat(before.values()).doesNotHaveDuplicates().allMatch(name -> name.matches("[A-Z][A-Z0-9_]{0,9}"));
    }
}
