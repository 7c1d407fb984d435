package dev.millrace.app.cli.setup;

import dev.millrace.api.Direction;
import dev.millrace.api.DirtRule;
import dev.millrace.api.MirrorPlan;
import dev.millrace.app.cli.command.EncodingName;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import dev.millrace.change.ProblemException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that {@code mirror} and {@code check} share. */
final class PlanOptions {
    @Option(
            names = "--dictionary",
            paramLabel = "FILE",
            description = "Where the dictionary lives. By default in your data folder.")
    @Nullable
    Path dictionary;

    @Option(
            names = "--key",
            paramLabel = "TABLE=COL,COL",
            description =
                    "The columns that identify a table's rows, or _recno for the record number. TABLE may have *.")
    List<String> keys = new ArrayList<>();

    @Option(
            names = "--table",
            paramLabel = "PATTERN",
            description = "Copy only the tables that match, now or later. * stands for any text.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--exclude",
            paramLabel = "PATTERN",
            description = "Leave out the tables that match, on purpose: a cutover does not miss them.")
    List<String> excluded = new ArrayList<>();

    @Option(
            names = "--schema",
            paramLabel = "NAME",
            description = "Put all tables in this schema of a PostgreSQL target.")
    String schema = "";

    @Option(
            names = "--encoding",
            paramLabel = "[TABLE=]NAME",
            converter = EncodingName.OfTables.class,
            description =
                    "The code page of the tables that state none, such as cp850 or windows-1252. With TABLE=, that table's, whatever it states.")
    List<EncodingName.Choice> encodings = new ArrayList<>();

    @Option(
            names = "--rule",
            paramLabel = "KIND=stop|null|text",
            description =
                    "What a database gets for a dirty cell. KIND is bad-number, bad-date, bad-logical, inner-nul, bad-text or all.")
    List<String> rules = new ArrayList<>();

    @Option(
            names = "--target-encoding",
            paramLabel = "NAME",
            converter = EncodingName.class,
            description =
                    "The code page of a folder target: of the tables that are made, and of those that state none.")
    String targetEncoding = "";

    @Option(
            names = "--keep-extra",
            description = "The target's tables have rows of their own, which are never compared or deleted.")
    boolean keepExtra;

    @Option(
            names = "--history-only",
            description = "Copy to no target: only record the changes, for rewind, history and undo.")
    boolean historyOnly;

    @Option(
            names = "--filter",
            paramLabel = "TABLE=CONDITION",
            description = "Give this target only the rows that meet it. It may name a --value as :NAME.")
    Map<String, String> filters = new LinkedHashMap<>();

    @Option(
            names = "--value",
            paramLabel = "NAME=VALUE",
            description = "What :NAME in the filters means for this target.")
    Map<String, String> values = new LinkedHashMap<>();

    @Option(
            names = "--direction",
            paramLabel = "TABLE=outward|inward|both",
            description = "With --two-way, which way a table's changes travel. TABLE may have *.")
    List<String> directions = new ArrayList<>();

    /** Runs work on the plan, and again with a typed password if a login fails and someone can be asked. */
    <T> T withPlan(Terminal terminal, String source, String target, boolean changesOnly, Function<MirrorPlan, T> work) {
        Map<Code, String> typed = new EnumMap<>(Code.class);
        while (true) {
            String sourcePassword = typed.getOrDefault(Code.SOURCE_LOGIN_FAILED, terminal.sourcePassword());
            try {
                return work.apply(plan(
                        MirrorPlan.withPassword(source, sourcePassword),
                        target,
                        typed.getOrDefault(Code.LOGIN_FAILED, terminal.password()),
                        changesOnly));
            } catch (ProblemException failed) {
                boolean asks = (failed.code() == Code.LOGIN_FAILED || failed.code() == Code.SOURCE_LOGIN_FAILED)
                        && !typed.containsKey(failed.code());
                String password =
                        asks ? terminal.askPassword(failed.code() == Code.LOGIN_FAILED ? "target" : "source") : "";
                if (password.isEmpty()) {
                    throw failed;
                }
                typed.put(failed.code(), password);
            }
        }
    }

    private MirrorPlan plan(String source, String target, String password, boolean changesOnly) {
        Map<String, List<String>> identities = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String key : keys) {
            Map.Entry<String, String> pair = pair(key, "--key TABLE=COL,COL");
            if (identities.put(pair.getKey(), List.of(pair.getValue().strip().split("\\s*[,;]\\s*"))) != null) {
                throw new UsageException(
                        "--key names table %s twice. Join its columns with commas.".formatted(pair.getKey()));
            }
        }
        Map<Dirt, DirtRule> chosen = new EnumMap<>(Dirt.class);
        for (String rule : rules) {
            Map.Entry<String, String> pair = pair(rule, "--rule KIND=stop|null|text");
            List<Dirt> kinds = pair.getKey().equalsIgnoreCase("all")
                    ? List.of(Dirt.values())
                    : List.of(constant(Dirt.values(), pair.getKey()));
            kinds.forEach(kind -> chosen.put(kind, constant(DirtRule.values(), pair.getValue())));
        }
        Map<String, String> codePages = codePagesByTable();
        String encoding = Objects.requireNonNullElse(codePages.remove(""), "");
        Map<String, Direction> ways = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (String direction : directions) {
            Map.Entry<String, String> pair = pair(direction, "--direction TABLE=outward|inward|both");
            ways.put(pair.getKey(), Direction.parse(pair.getValue()));
        }
        Map<String, String> named = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.forEach((name, value) -> named.put(name.strip().replaceFirst("^:", ""), value));
        return MirrorPlan.builder(source, target)
                .targetEncoding(targetEncoding)
                .keepExtra(keepExtra)
                .historyOnly(historyOnly)
                .filters(filters)
                .filterValues(named)
                .directions(ways)
                .password(password)
                .dictionary(dictionary)
                .tables(tables)
                .excluded(excluded)
                .targetSchema(schema)
                .keys(identities)
                .encoding(encoding)
                .tableEncodings(codePages)
                .rules(chosen)
                .changesOnly(changesOnly)
                .build();
    }

    private Map<String, String> codePagesByTable() {
        Map<String, String> codePages = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (EncodingName.Choice choice : encodings) {
            if (codePages.put(choice.table(), choice.name()) != null) {
                throw new UsageException("--encoding is given twice for the same tables. Name one as TABLE=NAME.");
            }
        }
        return codePages;
    }

    private static Map.Entry<String, String> pair(String text, String form) {
        String[] sides = text.split("=", 2);
        if (sides.length < 2 || sides[0].isBlank() || sides[1].isBlank()) {
            throw new UsageException("Write the option as %s.".formatted(form));
        }
        return Map.entry(sides[0].strip(), sides[1]);
    }

    private static <E extends Enum<E>> E constant(E[] constants, String typed) {
        return Stream.of(constants)
                .filter(constant -> Wording.hyphenated(constant)
                        .equalsIgnoreCase(typed.strip().replace('_', '-')))
                .findFirst()
                .orElseThrow(() -> new UsageException("In --rule, '%s' is none of: %s."
                        .formatted(
                                typed,
                                Stream.of(constants).map(Wording::hyphenated).collect(Collectors.joining(", ")))));
    }
}
