package dev.millrace.testing;

import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Schemas and rows as a DBF gives them, for tests that need no file. */
public final class Cells {
    private Cells() {}

    /** Fields such as {@code "ID N 6 0"}; the first is the key. */
    public static TableSchema schema(String charset, String... fields) {
        return new TableSchema(
                "customers", Stream.of(fields).map(Cells::column).toList(), List.of(0), charset, Map.of());
    }

    /** A row of cells as they stand in the file, one char for each byte. */
    public static Row row(TableSchema schema, @Nullable String... cells) {
        RowBuilder row = new RowBuilder(schema);
        for (String cell : cells) {
            if (cell == null) {
                row.nullCell();
            } else {
                row.cell(cell.getBytes(StandardCharsets.ISO_8859_1), 0, cell.length());
            }
        }
        return row.build();
    }

    private static Column column(String field) {
        String[] parts = field.split(" ", -1);
        String name = parts[0].replace('~', ' ');
        int length = Integer.parseInt(parts[2]);
        return switch (parts[1]) {
            case "C" -> new Column(name, ColumnType.TEXT, Encoding.PADDED_TEXT, length, 0, false, false, "C");
            case "N" ->
                new Column(
                        name,
                        ColumnType.DECIMAL,
                        Encoding.DIGITS,
                        length,
                        Integer.parseInt(parts[3]),
                        false,
                        false,
                        "N");
            case "D" -> new Column(name, ColumnType.DATE, Encoding.DATE_DIGITS, length, 0, false, false, "D");
            default -> new Column(name, ColumnType.BOOLEAN, Encoding.LOGICAL_LETTER, length, 0, false, false, "L");
        };
    }
}
