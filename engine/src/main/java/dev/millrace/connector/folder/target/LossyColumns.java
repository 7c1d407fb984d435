package dev.millrace.connector.folder.target;

import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Encoding;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.types.FileFieldNotes;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the columns of an existing table that may refuse some of the source's values. */
final class LossyColumns {
    private static final Set<ColumnType> TEXTS = Set.of(ColumnType.TEXT, ColumnType.MEMO);
    private static final Set<ColumnType> BYTES = Set.of(ColumnType.BINARY, ColumnType.BLOB);
    private static final Set<ColumnType> NUMBERS = Set.of(ColumnType.INTEGER, ColumnType.DECIMAL, ColumnType.DOUBLE);
    private static final Set<ColumnType> DAYS = Set.of(ColumnType.DATE, ColumnType.TIMESTAMP);

    private static final String CHOOSE_CODE_PAGE =
            "Set the target's Code page in the subscription's form, or give mirror --target-encoding. A DOS program mostly has cp850 or cp437, and a Windows one windows-1252.";

    private LossyColumns() {}

    /** Refuses a column that could hold none of them. {@code chosen} is the address's code page, or empty. */
    static List<Problem> of(TableSchema source, TableSchema table, String chosen) {
        List<Problem> losses = new ArrayList<>(cutTimestamps(source));
        Optional<FileFieldNotes> notes = FileFieldNotes.of(source);
        if (table.charset().isEmpty()
                && PostgresTypes.describes(source)
                && table.columns().stream().anyMatch(column -> column.encoding().usesCodePage())) {
            losses.add(
                    notes.isPresent()
                            ? noCodePage(source.name())
                            : Code.UNKNOWN_CODE_PAGE.problem(
                                    "The target's table %s states no code page, so it gets its text in UTF-8."
                                            .formatted(source.name()),
                                    CHOOSE_CODE_PAGE));
        } else if (!chosen.isEmpty()
                && !table.charset().isEmpty()
                && !CodePages.canonical(table.charset()).equals(chosen)) {
            losses.add(Code.CODE_PAGE_MISMATCH.problem(
                    "The target's table %s states the code page %s, so it is written in that and not in %s."
                            .formatted(source.name(), table.charset(), chosen),
                    "If its header is wrong, correct it with the table's own program."));
        }
        // A column's width is then counted in the table's code page, and one that states none takes single bytes.
        List<Column> columns = notes.isEmpty()
                ? source.columns()
                : NewTables.of(source, table.charset().isEmpty() ? "ISO-8859-1" : table.charset(), "")
                        .columns();
        for (Column from : columns) {
            int position = table.positionOf(from.name());
            String loss = position < 0 ? null : lossOf(source, from, table, table.column(position));
            if (loss != null) {
                losses.add(Code.LOSSY_CONVERSION.problem(
                        "Column %s of the target's table %s %s.".formatted(from.name(), source.name(), loss),
                        "A value that does not fit stops the subscription. Change the column to avoid that."));
            }
        }
        return losses;
    }

    static List<Problem> cutTimestamps(TableSchema source) {
        return FileFieldNotes.of(source).map(FileFieldNotes::cut).filter(cut -> !cut.isEmpty()).stream()
                .map(cut -> Code.LOSSY_CONVERSION.problem(
                        "Table %s gets %s to the millisecond, which is all that a datetime field holds."
                                .formatted(source.name(), String.join(", ", cut)),
                        "Nothing needs doing, unless the target's programs need microseconds."))
                .toList();
    }

    /** The remedy for a source's table that states no code page is of no use for a target's. */
    static ProblemException atTarget(ProblemException unfit, TableSchema table) {
        return unfit.code() == Code.UNKNOWN_CODE_PAGE && table.charset().isEmpty()
                ? new ProblemException(noCodePage(table.name()))
                : unfit;
    }

    private static Problem noCodePage(String table) {
        return Code.UNKNOWN_CODE_PAGE.problem(
                "The target's table %s states no code page, so it cannot take text beyond ASCII, such as ü."
                        .formatted(table),
                CHOOSE_CODE_PAGE);
    }

    private static @Nullable String lossOf(TableSchema source, Column from, TableSchema table, Column to) {
        if (from.type() != to.type()
                && Stream.of(TEXTS, BYTES, NUMBERS, DAYS)
                        .noneMatch(kind -> kind.contains(from.type()) && kind.contains(to.type()))
                && !(TEXTS.contains(to.type()) && (from.type() == ColumnType.TIME || from.type() == ColumnType.UUID))) {
            throw Code.TARGET_UNFIT.exception(
                    "Column %s of table %s is %s in the source, but %s in the target."
                            .formatted(from.name(), source.name(), nameOf(from), nameOf(to)),
                    "Change the target's column, or leave it out of the article.");
        }
        return switch (to.type()) {
            case TEXT, BINARY, MEMO, BLOB -> {
                boolean bounded = to.type() == ColumnType.TEXT || to.type() == ColumnType.BINARY;
                boolean unbounded =
                        from.length() == 0 || from.type() == ColumnType.MEMO || from.type() == ColumnType.BLOB;
                if (bounded && (unbounded || from.length() > to.length())) {
                    yield "holds only %d bytes".formatted(to.length());
                }
                yield to.encoding().usesCodePage() && !CodePages.sharesBytes(source, table)
                        ? "holds only the characters of " + table.charset()
                        : null;
            }
            case INTEGER, DECIMAL ->
                from.type() == ColumnType.DOUBLE || from.scale() > to.scale() || wholeDigits(from) > wholeDigits(to)
                        ? "holds fewer digits"
                        : null;
            case DOUBLE ->
                from.type() != ColumnType.DOUBLE && wholeDigits(from) + from.scale() > 15 ? "holds fewer digits" : null;
            case DATE -> from.type() == ColumnType.TIMESTAMP ? "holds no time of day" : null;
            case BOOLEAN, TIME, TIMESTAMP, UUID -> null;
        };
    }

    private static double wholeDigits(Column column) {
        if (column.encoding() == Encoding.DIGITS) {
            return column.length() - (column.scale() > 0 ? column.scale() + 1 : 0);
        }
        return column.encoding() == Encoding.PLAIN && column.type() == ColumnType.DECIMAL
                ? column.length() - column.scale() + 1
                : Math.log10(2) * (Byte.SIZE * column.length() - 1) - column.scale();
    }

    private static String nameOf(Column column) {
        return column.type().name().toLowerCase(Locale.ROOT);
    }
}
