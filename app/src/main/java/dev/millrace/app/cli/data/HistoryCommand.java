package dev.millrace.app.cli.data;

import dev.millrace.api.CellView;
import dev.millrace.api.ChangeView;
import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.app.cli.command.EngineCommand;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "history", description = "Print a row's versions with their values.")
@SuppressWarnings("NullAway.Init")
public final class HistoryCommand extends EngineCommand {
    private static final int MAX_NAME_WIDTH = 32;

    @Parameters(index = "1", paramLabel = "TABLE", description = "A published table.")
    String table;

    @Parameters(
            index = "2..*",
            arity = "1..*",
            paramLabel = "KEY",
            description = "A value for each of its key columns, such as 1042 or ID=1042.")
    List<String> key;

    @Override
    protected boolean run(Engine engine) {
        List<Flashback.Version> versions = engine.flashback().history(table, key);
        if (versions.isEmpty()) {
            throw Code.NOT_FOUND.exception(
                    "Table %s has no row with that key, and had none as far back as its history goes.".formatted(table),
                    "Check the key. A row that was written a moment ago shows after the next capture.");
        }
        versions.forEach(this::print);
        return true;
    }

    private void print(Flashback.Version version) {
        ChangeView change = version.change();
        output().record(
                        "lsn", change.lsn(),
                        "time", version.time(),
                        "type", change.type(),
                        "table", change.table(),
                        "key", change.key(),
                        "before",
                                hasType(change, "UPDATE", "DELETE", "ALTER")
                                        ? valuesOf(change, CellView::before)
                                        : null,
                        "after",
                                hasType(change, "FIRST", "INSERT", "UPDATE", "ALTER")
                                        ? valuesOf(change, CellView::after)
                                        : null);
        output().text("%s  LSN %d  %s  %s"
                .formatted(Wording.of(version.time()), change.lsn(), change.type(), remark(change))
                .strip());
        int width = change.cells().stream()
                .mapToInt(cell -> cell.column().length())
                .max()
                .orElse(0);
        for (CellView cell : change.cells()) {
            if (cell.changed() || !hasType(change, "ALTER")) {
                String name = cell.column()
                        + " "
                                .repeat(Math.max(
                                        0,
                                        Math.min(width, MAX_NAME_WIDTH)
                                                - cell.column().length()));
                output().text("  %s  %s".formatted(name, valueOf(change, cell)).stripTrailing());
            }
        }
    }

    private static String remark(ChangeView change) {
        return switch (change.type()) {
            case "FIRST" -> change.key() + ", as far back as it is known";
            case "PACK" -> "From here on, this record number may be another row's.";
            case "GAP" -> "Changes just before this were not captured.";
            case "TRUNCATE" -> "The table was emptied.";
            case "ALTER" -> "The table's columns changed.";
            default -> change.key();
        };
    }

    private static String valueOf(ChangeView change, CellView cell) {
        if (hasType(change, "UPDATE", "ALTER")) {
            return cell.changed()
                    ? visible(cell.before()) + " -> " + visible(cell.after())
                    : Objects.requireNonNullElse(cell.before(), "");
        }
        return Objects.requireNonNullElse(hasType(change, "DELETE") ? cell.before() : cell.after(), "");
    }

    private static Map<String, @Nullable String> valuesOf(
            ChangeView change, Function<CellView, @Nullable String> side) {
        Map<String, @Nullable String> values = new LinkedHashMap<>();
        change.cells().forEach(cell -> values.put(cell.column(), side.apply(cell)));
        return values;
    }

    private static String visible(@Nullable String value) {
        return value == null || value.isEmpty() ? "(empty)" : value;
    }

    private static boolean hasType(ChangeView change, String... types) {
        return List.of(types).contains(change.type());
    }
}
