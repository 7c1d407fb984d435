package dev.millrace.app.cli;

import dev.millrace.api.Millrace;
import dev.millrace.app.cli.command.CommandContext;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.data.HistoryCommand;
import dev.millrace.app.cli.data.QueueCommand;
import dev.millrace.app.cli.data.RewindCommand;
import dev.millrace.app.cli.data.RowsCommand;
import dev.millrace.app.cli.data.SqlCommand;
import dev.millrace.app.cli.data.UndoCommand;
import dev.millrace.app.cli.operate.AlertsCommand;
import dev.millrace.app.cli.operate.ApproveCommand;
import dev.millrace.app.cli.operate.CompareCommand;
import dev.millrace.app.cli.operate.ConflictsCommand;
import dev.millrace.app.cli.operate.CutoverCommand;
import dev.millrace.app.cli.operate.EventsCommand;
import dev.millrace.app.cli.operate.ProcessCommand;
import dev.millrace.app.cli.operate.ReceiveCommand;
import dev.millrace.app.cli.operate.ResolveCommand;
import dev.millrace.app.cli.operate.ServeCommand;
import dev.millrace.app.cli.operate.ServiceCommand;
import dev.millrace.app.cli.operate.StatusCommand;
import dev.millrace.app.cli.operate.SwitchCommand;
import dev.millrace.app.cli.output.ExitCodes;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.app.cli.setup.CheckCommand;
import dev.millrace.app.cli.setup.CreateCommand;
import dev.millrace.app.cli.setup.DemoCommand;
import dev.millrace.app.cli.setup.DropCommand;
import dev.millrace.app.cli.setup.DropSlotCommand;
import dev.millrace.app.cli.setup.ExportCommand;
import dev.millrace.app.cli.setup.ListCommand;
import dev.millrace.app.cli.setup.MirrorCommand;
import dev.millrace.app.cli.setup.PasswordCommand;
import dev.millrace.app.cli.setup.RestoreCommand;
import dev.millrace.app.window.Launcher;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The {@code millrace} command. With no subcommand it opens the window. */
@Command(
        name = "millrace",
        description = "Replicates xBase, Advantage and PostgreSQL tables. With no command, opens the window.",
        customSynopsis = {"millrace [DICTIONARY]", "       millrace COMMAND [--json] [--quiet] ..."},
        footer = {"", "Exit code: 0 if all is well, 1 if something is stopped, differs or failed, 2 for wrong usage."},
        usageHelpAutoWidth = false,
        usageHelpWidth = 110)
public final class Cli implements Callable<Integer>, CommandContext {

    private static final List<Class<?>> SUBCOMMANDS = List.of(
            DemoCommand.class,
            MirrorCommand.class,
            CheckCommand.class,
            ListCommand.class,
            StatusCommand.class,
            EventsCommand.class,
            AlertsCommand.class,
            ProcessCommand.class,
            ServeCommand.class,
            ServiceCommand.class,
            ReceiveCommand.class,
            SwitchCommand.Pause.class,
            SwitchCommand.Resume.class,
            ApproveCommand.class,
            ResolveCommand.class,
            ConflictsCommand.class,
            CompareCommand.class,
            CutoverCommand.class,
            RewindCommand.class,
            UndoCommand.class,
            HistoryCommand.class,
            QueueCommand.class,
            RowsCommand.class,
            CreateCommand.class,
            SqlCommand.class,
            ExportCommand.class,
            PasswordCommand.class,
            RestoreCommand.class,
            DropCommand.class,
            DropSlotCommand.class,
            CompletionCommand.class);

    private final Millrace millrace;
    private final Terminal terminal;
    private @Nullable Output output;

    @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print JSON Lines.")
    boolean json;

    @Option(
            names = {"-q", "--quiet"},
            scope = ScopeType.INHERIT,
            description = "Print only warnings, unless the command fails.")
    boolean quiet;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            description = "Show the version.")
    boolean version;

    @Parameters(
            arity = "0..1",
            paramLabel = "DICTIONARY",
            description = "A dictionary, folder of tables or queue file to open.")
    @Nullable
    Path opened;

    private Cli(Millrace millrace, Terminal terminal) {
        this.millrace = millrace;
        this.terminal = terminal;
    }

    /** Runs one command line to its end, and returns the exit code. */
    public static int run(Millrace millrace, Terminal terminal, String... arguments) {
        Cli cli = new Cli(millrace, terminal);
        CommandLine line = new CommandLine(cli);
        subcommandsFor(arguments).forEach(line::addSubcommand);
        line.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setColorScheme(CommandLine.Help.defaultColorScheme(
                        terminal.console() == null ? CommandLine.Help.Ansi.OFF : CommandLine.Help.Ansi.AUTO))
                .setOut(new PrintWriter(terminal.out(), true, StandardCharsets.UTF_8))
                .setErr(new PrintWriter(terminal.err(), true, StandardCharsets.UTF_8))
                .setParameterExceptionHandler(cli::misused);
        line.setExecutionExceptionHandler((failure, command, _) -> cli.failed(failure, command, arguments));
        if (Stream.of(arguments).anyMatch(argument -> argument.indexOf('\uFFFD') >= 0)) {
            return cli.failed(
                    new UsageException(
                            "An argument has letters that the shell's locale cannot pass on. Set LANG=C.UTF-8."),
                    line,
                    arguments);
        }
        int code = line.execute(arguments);
        if (code != ExitCodes.OK) {
            cli.output().printWithheld();
        }
        return cli.output().finish() ? code : ExitCodes.FAILED;
    }

    /** Describing all commands to the parser takes longer than running most, so it learns only the one that is named. */
    private static List<Class<?>> subcommandsFor(String[] arguments) {
        String named = Stream.of(arguments)
                .filter(argument -> !List.of("--json", "--quiet", "-q").contains(argument))
                .findFirst()
                .orElse("");
        List<Class<?>> one = SUBCOMMANDS.stream()
                .filter(command -> command != CompletionCommand.class)
                .filter(command -> command.getAnnotation(Command.class).name().equals(named))
                .toList();
        return !one.isEmpty() || arguments.length == 0 ? one : SUBCOMMANDS;
    }

    @Override
    public Integer call() {
        if (version) {
            String number = Objects.requireNonNullElse(
                    Cli.class.getPackage().getImplementationVersion(), "(development build)");
            output().text("Millrace " + number);
            output().record("version", number);
            return ExitCodes.OK;
        }
        if (opened != null && !Files.exists(opened)) {
            throw noSuchCommand();
        }
        if (!Launcher.hasDisplay()) {
            throw Code.NOT_SUPPORTED.exception(
                    "There is no display for the window.",
                    "Run it on a desktop, or use the commands that millrace --help lists.");
        }
        Launcher.open(opened);
        return ExitCodes.OK;
    }

    @Override
    public Millrace millrace() {
        return millrace;
    }

    @Override
    public Terminal terminal() {
        return terminal;
    }

    @Override
    public Output output() {
        if (output == null) {
            output = new Output(terminal, json, quiet);
        }
        return output;
    }

    private int misused(ParameterException wrong, String[] arguments) {
        // The window takes one argument, so a mistyped command is first taken for its file.
        boolean mistyped =
                wrong instanceof CommandLine.UnmatchedArgumentException && opened != null && !Files.exists(opened);
        return failed(
                mistyped ? noSuchCommand() : new UsageException(String.valueOf(wrong.getMessage())),
                wrong.getCommandLine(),
                arguments);
    }

    private UsageException noSuchCommand() {
        return new UsageException("The first argument is neither a command nor a file that exists.");
    }

    private int failed(Exception failure, CommandLine command, String[] arguments) {
        if (failure instanceof UsageException) {
            output().note(withoutSecrets(String.valueOf(failure.getMessage()), arguments));
            output().note("  See: %s --help".formatted(command.getCommandSpec().qualifiedName()));
            return ExitCodes.WRONG_USAGE;
        }
        output().problem("", failure instanceof ProblemException known ? known.problem() : unexpected(failure));
        return ExitCodes.FAILED;
    }

    // The parser repeats what it did not understand, which may be an address or a statement with a password in it.
    private static String withoutSecrets(String message, String[] arguments) {
        String safe = message;
        for (String argument : arguments) {
            if (argument.matches("(?s).*(://|:.*@|['=]).*")) {
                safe = safe.replace(
                        argument, argument.startsWith("--") ? argument.replaceFirst("(?s)=.*", "=...") : "...");
            }
        }
        return safe;
    }

    // Its message may quote a row, so only its kind and place are kept.
    private Problem unexpected(Exception failure) {
        LoggerFactory.getLogger(Cli.class)
                .error("{} at {}", failure.getClass().getName(), Arrays.toString(failure.getStackTrace()));
        return Code.INTERNAL_ERROR.problem(
                "Millrace met a fault of its own: %s."
                        .formatted(failure.getClass().getSimpleName()),
                "Please report it, with the log in %s."
                        .formatted(millrace.dataFolder().resolve("logs")));
    }
}
