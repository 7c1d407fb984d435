package dev.millrace.change;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.testing.TestTables;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    private static Row raw(String spec, String charset, String bytes) {
        TableSchema schema =
                TestTables.schema("t", "A " + spec).withCharset(charset).keyedBy(List.of("A"));
        return new RowBuilder(schema)
                .cell(bytes.getBytes(StandardCharsets.ISO_8859_1), 0, bytes.length())
                .build();
    }

    private static Row converted(Row row, TableSchema into) {
        return new RowBuilder(into).convert(row, 0).build();
    }

    private static String bytesOf(Row row) {
        return new String(row.bytes(), row.start(0), row.length(0), StandardCharsets.ISO_8859_1);
    }

    private static void assertRefused(Code code, Runnable action) {
        assertThatThrownBy(action::run)
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(code));
    }

    @ParameterizedTest
    @CsvSource({
        "8401000000,8401000000",
        "1.E+3,1000",
        "9007199254740993,9007199254740993",
        "-.5,-0.5",
        "'12  ',12",
        "+7,7",
        "-0.10,-0.10",
        "1234567890123456789.1,1234567890123456789.1"
    })
    void numbersAreExact(String stored, String value) {
        assertThat(raw("N21", "", stored).value(0)).isEqualTo(new BigDecimal(value));
    }

    @ParameterizedTest
    @CsvSource({
        "N9,*****,BAD_NUMBER",
        "N9,'1,5',BAD_NUMBER",
        "N9,1 2,BAD_NUMBER",
        "N9,-,BAD_NUMBER",
        "N20,1E999999999,BAD_NUMBER",
        "D,24/01/20,BAD_DATE",
        "D,20230230,BAD_DATE",
        "D,00000101,BAD_DATE",
        "T,zzzzzzzz,BAD_DATE",
        "L,#,BAD_LOGICAL"
    })
    void dirtIsNamedByKindAndShownAsItIsButNeverQuoted(String spec, String stored, Dirt dirt) {
        Row row = raw(spec, "", stored);

        assertThatThrownBy(() -> row.value(0))
                .isInstanceOfSatisfying(
                        DirtyValueException.class, e -> assertThat(e.dirt()).isEqualTo(dirt))
                .hasMessageContaining("Column A of table t")
                .hasMessageNotContaining(stored);
        assertThat(Values.display(row, 0)).isEqualTo(stored);
        assertThat(Values.same(row, 0, raw(spec, "", stored), 0)).isTrue();
        assertThat(bytesOf(converted(row, row.schema()))).isEqualTo(stored);
    }

    @ParameterizedTest
    @CsvSource({"D,'        '", "D,00000000", "N5,''", "N5.2,'.  '", "L,?", "T,'        '"})
    void blankHasNoValueButIsNotNull(String spec, String stored) {
        Row blank = raw(spec + "?", "", stored);
        Row sqlNull = converted(blank, blank.schema().asPlain());

        assertThat(blank.value(0)).isNull();
        assertThat(blank.isNull(0)).isFalse();
        assertThat(RowKey.isBlank(blank)).isTrue();
        assertThat(sqlNull.isNull(0)).isTrue();
        assertThat(Values.same(blank, 0, sqlNull, 0)).isTrue();
        assertThat(Values.same(
                        blank, 0, new RowBuilder(blank.schema()).nullCell().build(), 0))
                .isFalse();
    }

    @Test
    void blankStaysBlankInAnotherNullableColumnAndNullBecomesBlankWhereThereIsNone() {
        assertThat(converted(raw("N5", "", ""), TestTables.schema("t", "A N9.2?"))
                        .isNull(0))
                .isFalse();
        assertThat(bytesOf(new RowBuilder(TestTables.schema("t", "A D"))
                        .value(null)
                        .build()))
                .isEqualTo("        ");
    }

    @ParameterizedTest
    @CsvSource({
        "C10,elevenchars",
        "C10,Łódź",
        "N5,123456",
        "N5.2,1.234",
        "N5.2,100",
        "I,2147483648",
        "I,1.5",
        "Y,0.00001",
        "D,+10000-01-01",
        "T,2024-01-01T00:00:00.0001",
        "L,maybe"
    })
    void nothingIsCutOrRounded(String spec, String value) {
        assertRefused(Code.VALUE_DOES_NOT_FIT, () -> Row.of(TestTables.schema("t", "A " + spec), List.of(value)));
    }

    @Test
    void aWholeNumberThatNoDoubleHoldsIsRefused() {
        assertRefused(Code.VALUE_DOES_NOT_FIT, () -> Row.of(TestTables.schema("t", "A B"), List.of(9007199254740993L)));
    }

    @Test
    void nulPaddingGoesAndAnInnerNulStays() {
        assertThat(raw("C9", "", "a\0b\0 \0").value(0)).isEqualTo("a\0b");
        assertThat(Values.same(raw("C9", "", "ab\0\0"), 0, raw("C9", "", "ab"), 0))
                .isTrue();
        assertThat(RowKey.of(raw("V9", "", "b "))).isNotEqualTo(RowKey.of(raw("V9", "", "b")));
    }

    @Test
    void textInAnUnstatedCodePageIsNeverGuessed() {
        Row row = raw("C9", "", "M\u0081ller");

        assertRefused(Code.UNKNOWN_CODE_PAGE, () -> row.value(0));
        assertRefused(Code.UNKNOWN_CODE_PAGE, () -> converted(row, row.schema().asPlain()));
        assertRefused(Code.UNKNOWN_CODE_PAGE, () -> Row.of(row.schema(), List.of("Müller")));
        assertThat(Values.displayKey(row)).isEqualTo("A=M\\x81ller");
        assertThat(row.as(row.schema().withCharset("cp850")).value(0)).isEqualTo("Müller");
    }

    @ParameterizedTest
    @ValueSource(strings = {"C9", "C6", "V9", "M"})
    void betweenTablesBytesNeedNoCodePageEvenIfTheTargetStatesOne(String target) {
        Row source = raw("C9", "", "M\u0081ller\0");

        Row copy = converted(source, TestTables.schema("t", "A " + target));

        assertThat(bytesOf(copy)).isEqualTo(target.equals("C9") ? "M\u0081ller\0" : "M\u0081ller");
        assertThat(Values.same(source, 0, copy, 0)).isTrue();
        assertRefused(Code.VALUE_DOES_NOT_FIT, () -> converted(source, TestTables.schema("t", "A C5")));
    }

    @Test
    void twoStatedCodePagesAreConverted() {
        Row dos = raw("C9", "IBM850", "M\u0081ller");
        Row windows = converted(dos, dos.schema().withCharset("windows-1252"));

        assertThat(bytesOf(windows)).isEqualTo("Müller");
        assertThat(Values.same(dos, 0, windows, 0)).isTrue();
        assertThat(RowKey.of(dos)).isEqualTo(RowKey.of(windows));
    }

    @Test
    void keysAreEqualExactlyWhenTheirNumbersAre() {
        List<Row> rows = Stream.of(
                        "2", "2.0", "02", "2.", "+2", "20", "20.00", "2E1", "0", "-0", "0.00", ".0", "-2", "-2.50",
                        "-2.5", "0.2", "200")
                .map(digits -> raw("N9.2", "", digits))
                .flatMap(row -> Stream.of(
                        row,
                        converted(row, row.schema().asPlain()),
                        converted(row, raw("Y", "", "").schema()),
                        converted(row, raw("B", "", "").schema())))
                .toList();
        for (Row one : rows) {
            for (Row other : rows) {
                boolean equal =
                        new BigDecimal(Values.display(one, 0)).compareTo(new BigDecimal(Values.display(other, 0))) == 0;
                assertThat(RowKey.of(one).equals(RowKey.of(other))).isEqualTo(equal);
                assertThat(Values.same(one, 0, other, 0)).isEqualTo(equal);
            }
        }
    }

    @Test
    void theColumnsOfAKeyDoNotRunTogether() {
        TableSchema schema = TestTables.schema("t", "A C5, B C5").keyedBy(List.of("A", "B"));

        assertThat(RowKey.of(Row.of(schema, List.of("ab", "c"))))
                .isNotEqualTo(RowKey.of(Row.of(schema, List.of("a", "bc"))));
    }

    @ParameterizedTest
    @CsvSource({
        "SORTABLE_INTEGER,INTEGER,1,80000001",
        "SORTABLE_INTEGER,INTEGER,-2,7ffffffe",
        "UNSIGNED,INTEGER,4294967295,ffffffff",
        "SIGNED,INTEGER,-8388608,000080",
        "SORTABLE_DOUBLE,DOUBLE,1,bff0000000000000",
        "SORTABLE_DOUBLE,DOUBLE,-1,400fffffffffffff",
        "JULIAN_DAY,DATE,1970-01-01,8c3d25",
        "DAY_MILLIS,TIME,00:00:01,e8030000",
        "DOUBLE_TIMESTAMP,TIMESTAMP,0001-01-01T00:00:00,4194997000000000",
        "JULIAN_TIMESTAMP,TIMESTAMP,1970-01-01T00:00:00.001,8c3d250001000000",
        "PADDED_UTF16,TEXT,Łó,4101f300",
        "GUID,UUID,00112233-4455-6677-8899-aabbccddeeff,33221100554477668899aabbccddeeff"
    })
    void binaryEncodingsGoBothWays(Encoding encoding, ColumnType type, String text, String hex) {
        Column column = new Column("A", type, encoding, hex.length() / 2, 0, false, false, "");
        Row row = Row.of(
                new TableSchema("t", List.of(column), List.of(), "", Map.of()), List.of(Values.parse(column, text)));

        assertThat(HexFormat.of().formatHex(row.bytes(), row.start(0), row.bytes().length))
                .isEqualTo(hex);
        assertThat(Values.display(row, 0)).isEqualTo(text);
    }

    @ParameterizedTest
    @CsvSource({
        "BOOLEAN,.T.,true",
        "DATE,20240229,2024-02-29",
        "TIMESTAMP,2024-02-29 10:00,2024-02-29T10:00:00",
        "TIMESTAMP,2024-02-29,2024-02-29T00:00:00",
        "INTEGER,' 12.0 ',12",
        "DOUBLE,1e10,10000000000",
        "BLOB,0xFF00,ff00",
        "TEXT,' a ',' a '"
    })
    void valuesAreReadAsUsersTypeThem(ColumnType type, String typed, String formatted) {
        assertThat(Values.format(Values.parse(Column.plain("A", type, 0, 0), typed)))
                .isEqualTo(formatted);
    }

    @ParameterizedTest
    @CsvSource({"DATE,2023-02-30", "INTEGER,1.5", "DOUBLE,1e999", "DOUBLE,1d", "UUID,1-2-3-4-5"})
    void aTypingErrorNamesTheColumnAndNotTheText(ColumnType type, String typed) {
        assertThatThrownBy(() -> Values.parse(Column.plain("PAY", type, 0, 0), typed))
                .hasMessageContaining("PAY")
                .hasMessageNotContaining(typed);
    }
}
