package dev.millrace.app.cli.data;

import dev.millrace.api.TableReader;
import dev.millrace.app.cli.command.EncodingName;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "rows", description = "List the live rows of a table file.")
@SuppressWarnings("NullAway.Init")
public final class RowsCommand extends Subcommand {
    private static final int PREVIEW_LENGTH = 60;
    private static final List<String> LIKELY_CODE_PAGES =
            List.of("windows-1252", "cp850", "cp437", "windows-1250", "cp852", "windows-1251", "cp866", "UTF-8");

    @Parameters(paramLabel = "TABLE-FILE", description = "A .dbf or .adt file.")
    Path file;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            converter = EncodingName.class,
            description = "Its code page, where it states none or a wrong one.")
    String encoding = "";

    @Override
    protected boolean run() {
        TableReader table = millrace().openTable(file, encoding);
        try (Grid grid = new Grid(output(), table.schema().columnNames())) {
            TableReader.scan(table, entry -> {
                if (!entry.deleted()) {
                    grid.add(values(entry));
                }
                return !output().isClosed();
            });
        }
        return true;
    }

    private List<@Nullable Object> values(TableReader.Entry entry) {
        Row row = entry.row();
        int count = row.schema().columns().size();
        List<@Nullable Object> values = new ArrayList<>(count);
        for (int column = 0; column < count; column++) {
            try {
                values.add(row.value(column));
            } catch (ProblemException unreadable) {
                if (unreadable.code() == Code.UNKNOWN_CODE_PAGE) {
                    throw unknownCodePage(entry, column);
                }
                String text = Objects.requireNonNullElse(Values.display(row, column), "");
                values.add(output().isJson() ? Map.of("invalid", text) : text);
            }
        }
        return values;
    }

    private ProblemException unknownCodePage(TableReader.Entry entry, int column) {
        Row row = entry.row();
        if (terminal().console() != null) {
            int foreign = IntStream.range(0, row.length(column))
                    .filter(i -> row.bytes()[row.start(column) + i] < 0)
                    .findFirst()
                    .orElse(0);
            output().note("The text in likely code pages:");
            for (String name : LIKELY_CODE_PAGES) {
                String text = String.valueOf(
                        Values.display(row.as(row.schema().withCharset(CodePages.canonical(name))), column));
                int start = Math.max(0, foreign - PREVIEW_LENGTH / 2);
                output().note("  %-13s %s"
                        .formatted(name, text.substring(start, Math.min(text.length(), start + PREVIEW_LENGTH))));
            }
        }
        return Code.UNKNOWN_CODE_PAGE.exception(
                "%s states no code page, and column %s of record %d is not plain ASCII."
                        .formatted(file, row.schema().column(column).name(), entry.number()),
                "Name the code page with --encoding, such as --encoding windows-1252 or --encoding cp850.");
    }
}
