package dev.millrace.connector.jdbc.postgres.copy;

import dev.millrace.change.Row;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes whole rows in one of the two formats of COPY. */
final class CopyRowEncoder {
    private final BinaryCell[] cells;
    private final @Nullable CopyLine lines;

    /** A COPY has one format for all columns, so it is binary only if that is wanted and each column has it. */
    CopyRowEncoder(TableBinding binding, boolean binaryWanted) {
        cells = binding.inserted().stream()
                .flatMap(field -> Stream.ofNullable(BinaryType.of(field.column()))
                        .map(type -> BinaryCell.of(binding.schema(), field, type)))
                .toArray(BinaryCell[]::new);
        lines = binaryWanted && cells.length == binding.inserted().size() ? null : new CopyLine(binding);
    }

    boolean isBinary() {
        return lines == null;
    }

    String format() {
        return isBinary() ? "binary" : "text";
    }

    void write(Row row, CopyBuffer out) {
        if (lines != null) {
            lines.write(row, out);
            return;
        }
        out.room(Short.BYTES).putShort((short) cells.length);
        for (BinaryCell cell : cells) {
            cell.write(row, out);
        }
    }
}
