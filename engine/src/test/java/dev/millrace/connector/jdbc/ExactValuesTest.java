package dev.millrace.connector.jdbc;

import static dev.millrace.connector.jdbc.Copy.raw;
import static dev.millrace.connector.jdbc.Copy.refusal;
import static dev.millrace.connector.jdbc.Copy.row;
import static dev.millrace.connector.jdbc.Copy.table;
import static dev.millrace.connector.jdbc.Copy.update;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Dirt;
import dev.millrace.change.DirtyValueException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.testing.TestDatabase;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExactValuesTest extends OnEachDatabase {
    /** Writes the rows by load, by folded and by ordered statements, and reads them back each time. */
    private void assertTravel(TableSchema table, Row... rows) {
        copy.load(table, rows);
        copy.assertHolds(table, rows);
        assertThat(copy.target.inspect(table).missingColumns()).isEmpty();
        bothWays(copy -> {
            copy.apply(Stream.of(rows).map(Change.Delete::new).toArray(Change[]::new));
            copy.apply(Stream.of(rows).map(Change.Insert::new).toArray(Change[]::new));
            copy.assertHolds(table, rows);
            copy.apply(Stream.of(rows).map(row -> new Change.Update(row, row)).toArray(Change[]::new));
            copy.assertHolds(table, rows);
        });
    }

    @Test
    void everyTypeArrivesExactlyAndTheTableThatWeMakeLosesNothing() {
        TableSchema all = table("ALL", "ID I, C C5, V V8?, N N20.4, Y Y, B B, L L, D D, T T, M M");
        assertTravel(
                all,
                row(
                        all,
                        Integer.MIN_VALUE,
                        "é€ž",
                        "a  ",
                        "-12345678901234.5678",
                        "922337203685477.5807",
                        0.1 + 0.2,
                        true,
                        "0001-01-01",
                        "2024-03-31 02:30:59.999",
                        "a\r\n "),
                row(
                        all,
                        Integer.MAX_VALUE,
                        " a",
                        "",
                        "0.0001",
                        "-0.5",
                        1e300,
                        false,
                        "9999-12-31",
                        "1582-10-10 00:00:00",
                        ""),
                row(all, 0, null, null, null, null, null, null, null, null, null));

        assertThat(copy.target.inspect(all).losses()).isEmpty();
        assertThat(database.query("SELECT n, d, t, l, v FROM \"all\" WHERE id = 0"))
                .containsExactly("null|null|null|null|null");
    }

    @Test
    void everyTypeServesAsAKey() {
        List<Object> values = List.of(
                "😀 ",
                new byte[] {0, -1, 0},
                Long.MAX_VALUE - 1,
                new BigDecimal("1.10"),
                0.1,
                true,
                LocalDate.of(2024, 2, 29),
                LocalTime.of(23, 59, 59, 1_000_000),
                LocalDateTime.of(2024, 1, 1, 0, 0),
                new UUID(-1, 1));
        List<Column> columns = Stream.of(ColumnType.values())
                .filter(type -> type != ColumnType.MEMO && type != ColumnType.BLOB)
                .map(type -> Column.plain("k" + type, type, 8, type == ColumnType.DECIMAL ? 2 : 0))
                .toList();
        TableSchema keys = new TableSchema(
                "KEYS", columns, IntStream.range(0, columns.size()).boxed().toList(), "UTF-8", Map.of());

        assertTravel(keys, Row.of(keys, values));
    }

    @Test
    void numbersAreKeptHoweverAProgramSpelledThem() {
        TableSchema numbers = table("NUMBERS", "ID N10, PAY N5.2, F F12.2");
        assertTravel(
                numbers,
                raw(numbers, "8401000000", "99999", "1.5E-20"),
                raw(numbers, "1.E+3", "-0.05", "1E+25"),
                raw(numbers, "-7", "10.5", "-0"),
                raw(numbers, "0", "0.00", "."),
                raw(numbers, "0012", "9.99", "10000.0001"));

        assertThat(database.query("SELECT id FROM numbers WHERE pay > 9.5 ORDER BY pay"))
                .containsExactly("12", "-7", "8401000000");
    }

    @Test
    void randomDecimalsSurvive() {
        TableSchema numbers = table("NUMBERS", "ID N5, A N20.7");
        Random random = new Random(2);
        assertTravel(
                numbers,
                IntStream.range(0, 300)
                        .mapToObj(id -> raw(
                                numbers,
                                "" + id,
                                BigDecimal.valueOf(random.nextLong() >> random.nextInt(8, 64), random.nextInt(8))
                                        .toPlainString()))
                        .toArray(Row[]::new));
    }

    @Test
    void keysThatDifferInCaseAccentOrTrailingSpaceStayApart() {
        TableSchema codes = table("CODES", "CODE V5, N N2");
        assertTravel(
                codes,
                row(codes, "a", 1),
                row(codes, "A", 2),
                row(codes, "á", 3),
                row(codes, "b", 4),
                row(codes, "b ", 5),
                row(codes, "007", 6),
                row(codes, "7", 7));
    }

    @ParameterizedTest
    @CsvSource({"150, 254", "254, 10"})
    void aVeryWideRowFits(int columns, int width) {
        TableSchema wide = table(
                "WIDE",
                IntStream.range(0, columns)
                        .mapToObj(i -> "F" + i + " C" + width)
                        .collect(Collectors.joining(",")));
        assertTravel(wide, Row.of(wide, Collections.nCopies(columns, "é".repeat(width))));
    }

    @Test
    void paddingNulsGoAndAnInnerOneIsDirtOnlyForPostgres() {
        copy.load(PEOPLE, raw(PEOPLE, "1", "Ada\0\0"));
        assertThat(database.query("SELECT name FROM people")).containsExactly("Ada");

        Row inner = raw(PEOPLE, "2", "a\0b");
        if (kind == TestDatabase.Kind.POSTGRESQL) {
            bothWays(copy -> assertThatThrownBy(() -> copy.apply(new Change.Insert(inner)))
                    .isInstanceOfSatisfying(
                            DirtyValueException.class, e -> assertThat(e.dirt()).isEqualTo(Dirt.INNER_NUL))
                    .hasMessageContainingAll("PEOPLE", "NAME"));
        } else {
            copy.apply(new Change.Insert(inner));
            copy.assertHolds(PEOPLE, row(PEOPLE, 1, "Ada"), inner);
        }
    }

    @Test
    void aDirtyCellIsNeverGuessedAt() {
        TableSchema dirty = table("DIRTY", "ID N5, D D, L L");
        copy.load(dirty);

        for (Row row : List.of(
                raw(dirty, "*****", "", ""),
                raw(dirty, "1", "20230230", ""),
                raw(dirty, "1", "24/01/20", ""),
                raw(dirty, "1", "", "X"))) {
            assertThat(refusal(() -> copy.load(dirty, row)).code()).isEqualTo(Code.DIRTY_VALUE);
        }
        assertThat(copy.target.count(dirty)).isZero();
    }

    @Test
    void aValueThatTheDatabaseWouldRoundOrCutInSilenceIsRefused() {
        record Case(String source, String stored, Object fits, Object misfit) {}
        List<Case> cases = kind == TestDatabase.Kind.SQLITE
                ? List.of(
                        new Case("N20.2", "NUMERIC", "1234567890123.45", "12345678901234567.89"),
                        new Case("N18", "REAL", "123456789012345", "123456789012345678"))
                : List.of(
                        new Case("C11", "varchar(10)", "1234567890", "12345678901"),
                        new Case("V11", "varchar(3)", "ab ", "abc  "),
                        new Case("V11", "char(5)", "ab", "ab "),
                        new Case("N8.3", "decimal(6,2)", "1.230", "1.235"),
                        new Case("N8.1", "smallint", "-32768.0", "1.5"),
                        new Case("N12.2", pick("real", "float", ""), "1234.56", "1234567.89"),
                        new Case(
                                "T",
                                pick("timestamp(0)", "datetime", ""),
                                "2024-01-01 10:00:00",
                                "2024-01-01 10:00:00.5"),
                        new Case("T", "date", "2024-01-01 00:00:00", "2024-01-01 10:00:00"));
        for (Case each : cases) {
            TableSchema table = table("T" + cases.indexOf(each), "ID N5, X " + each.source());
            database.execute(
                    "CREATE TABLE t%d (id int PRIMARY KEY, x %s)".formatted(cases.indexOf(each), each.stored()));
            assertThat(copy.target.inspect(table).losses()).as(each.toString()).hasSize(1);
            assertTravel(table, row(table, 1, each.fits()));

            assertThat(refusal(() -> copy.load(table, row(table, 2, each.misfit())))
                            .code())
                    .isEqualTo(Code.VALUE_DOES_NOT_FIT);
            bothWays(copy -> assertThat(copy.refused(update(table, 1, each.misfit()), update(table, 1, each.fits()))
                            .code())
                    .as(each.toString())
                    .isEqualTo(Code.VALUE_DOES_NOT_FIT));
        }
    }

    @Test
    void aCellThatSomeoneSpoiledReadsAsDifferentAndItsRowCanBePurged() {
        TableSchema days = table("DAYS", "DAY D, N N5");
        copy.load(days);
        database.execute("INSERT INTO days VALUES ('%s', 1)".formatted(pick("infinity", "0000-00-00", "someday")));

        List<Row> spoiled = copy.scan(days);
        assertThatThrownBy(() -> spoiled.getFirst().value(0)).isInstanceOf(DirtyValueException.class);

        copy.write(() -> copy.target.purge(spoiled));
        assertThat(copy.target.count(days)).isZero();
    }
}
