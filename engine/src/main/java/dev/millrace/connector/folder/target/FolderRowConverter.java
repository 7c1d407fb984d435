package dev.millrace.connector.folder.target;

import dev.millrace.api.TableReader.Entry;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.RowBuilder;
import dev.millrace.change.TableSchema;
import dev.millrace.types.FileFieldNotes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Carries rows between one of the schemas in which they come and the table's own. Nothing is cut or rounded. */
final class FolderRowConverter {
    private final TableSchema source;
    private final TableSchema table;
    // Per column of the table, its position in the source, or -1.
    private final int[] positions;
    private final boolean alike;
    // Text goes into a table with no code page byte for byte, but no legacy program would expect PostgreSQL's UTF-8.
    private final boolean onlyAscii;
    private final Row blank;

    FolderRowConverter(TableSchema source, TableSchema table) {
        this.source = source;
        this.table = table;
        this.positions =
                table.columnNames().stream().mapToInt(source::positionOf).toArray();
        this.alike =
                source.columns().equals(table.columns()) && source.charset().equals(table.charset());
        this.onlyAscii = table.charset().isEmpty() && source.traits().containsKey(FileFieldNotes.TRAIT);
        this.blank = Row.of(table, Collections.nCopies(positions.length, null));
    }

    /** The columns of a schema for which the table has no field. */
    static List<String> missingColumns(TableSchema source, TableSchema table) {
        return source.columns().stream()
                .filter(column -> !column.equals(Column.RECORD_NUMBER) && table.positionOf(column.name()) < 0)
                .map(Column::name)
                .toList();
    }

    boolean serves(TableSchema schema) {
        return source.equals(schema);
    }

    Row blank() {
        return blank;
    }

    /** A row in the table's schema. What it lacks or leaves unchanged is taken from {@code rest}. */
    Row over(Row row, Row rest) {
        if (alike && isWhole(row)) {
            return row.as(table);
        }
        RowBuilder result = new RowBuilder(table);
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] < 0 || row.isUnchanged(positions[i])) {
                result.copy(rest, i);
            } else {
                convert(row, i, result);
            }
        }
        return result.build();
    }

    /** A row of the table's schema with the same key, or null if the table could not hold that key. */
    @Nullable
    Row key(Row row) {
        if (alike) {
            return row.as(table);
        }
        try {
            RowBuilder result = new RowBuilder(table);
            for (int i = 0; i < positions.length; i++) {
                if (table.key().contains(i)) {
                    convert(row, i, result);
                } else {
                    result.unchanged();
                }
            }
            return result.build();
        } catch (ProblemException e) {
            if (e.code() == Code.VALUE_DOES_NOT_FIT) {
                return null;
            }
            throw e;
        }
    }

    /** Reports each cell of a row that the table's column cannot hold. */
    void check(Row row, BiConsumer<String, Problem> misfit) {
        RowBuilder converted = new RowBuilder(table);
        for (int i = 0; i < positions.length; i++) {
            try {
                if (positions[i] < 0) {
                    converted.unchanged();
                } else {
                    convert(row, i, converted);
                }
            } catch (ProblemException unfit) {
                misfit.accept(source.column(positions[i]).name(), unfit.problem());
                converted.unchanged();
            }
        }
    }

    /** Turns records into rows with the name, columns and key of the source, and the table's encodings. */
    Function<Entry, Row> outward() {
        int[] fields = source.columnNames().stream().mapToInt(table::positionOf).toArray();
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < fields.length; i++) {
            columns.add(
                    fields[i] < 0
                            ? source.column(i)
                            : table.column(fields[i]).named(source.column(i).name()));
        }
        // The rows may come back to be purged, and the source's traits say which file is theirs.
        Map<String, String> traits = new HashMap<>(source.traits());
        traits.putAll(table.traits());
        TableSchema shown = new TableSchema(source.name(), columns, source.key(), table.charset(), traits);
        if (IntStream.range(0, fields.length).allMatch(i -> fields[i] == i) && fields.length == positions.length) {
            return entry -> entry.row().as(shown);
        }
        RowBuilder row = new RowBuilder(shown);
        return entry -> {
            for (int field : fields) {
                if (field < 0) {
                    row.value(entry.number());
                } else {
                    row.copy(entry.row(), field);
                }
            }
            return row.build();
        };
    }

    private void convert(Row row, int column, RowBuilder into) {
        try {
            if (onlyAscii
                    && !row.isUnchanged(positions[column])
                    && table.column(column).encoding().usesCodePage()) {
                into.value(row.value(positions[column]));
            } else {
                into.convert(row, positions[column]);
            }
        } catch (ProblemException unfit) {
            throw source.charset().isEmpty() ? unfit : LossyColumns.atTarget(unfit, table);
        }
    }

    private boolean isWhole(Row row) {
        for (int i = 0; i < positions.length; i++) {
            if (row.isUnchanged(i)) {
                return false;
            }
        }
        return true;
    }
}
