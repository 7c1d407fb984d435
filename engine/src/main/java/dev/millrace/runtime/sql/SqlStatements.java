package dev.millrace.runtime.sql;

import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.StatementResult;
import dev.millrace.api.Statements;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.StateFolder;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs scripts against an engine or, with none, as far as a connection test. One script runs at a time. */
public final class SqlStatements implements Statements {
    private static final Pattern PATH = Pattern.compile("(?i)(?:file://)?(?![a-z][a-z0-9+.-]+:)(.*?)(?:\\?\\w+=.*)?");

    private final Millrace millrace;
    private final @Nullable Engine engine;
    private @Nullable TableStatements tables;

    public SqlStatements(Millrace millrace, @Nullable Engine engine) {
        this.millrace = millrace;
        this.engine = engine;
    }

    @Override
    public synchronized List<StatementResult> execute(String text) {
        ScriptRun run = new ScriptRun(() -> engine().setup(), text);
        ScriptSplitter script = new ScriptSplitter(text);
        try {
            try {
                for (SqlTokens words = script.next(); words != null; words = script.next()) {
                    run.reach(script.line());
                    execute(words, run);
                }
                run.save();
            } catch (ProblemException failed) {
                run.reach(script.line());
                run.fail(failed.problem());
            }
        } catch (ScriptRun.Ended atFailure) {
            // The failure is the last of the results.
        }
        return run.results();
    }

    @Override
    public String show(List<Edit> edits) {
        return ScriptWriter.show(engine().setup().definitions(), edits);
    }

    @Override
    public String showLogin(String address, boolean newPassword) {
        return ScriptWriter.showLogin(engine().source().address(), address, newPassword);
    }

    @Override
    public String export() {
        Optional<String> server = SourceAddressFile.read(new LocalDisk(), StateFolder.of(engine().dictionary()))
                .map(TargetAddress::address);
        return ScriptWriter.export(engine().setup().definitions(), server)
                + exclusions().script();
    }

    @Override
    public List<String> vocabulary() {
        return Stream.concat(Procedure.sqlNames().stream(), SystemViews.NAMES.stream())
                .toList();
    }

    private void execute(SqlTokens words, ScriptRun run) {
        if (words.skip("EXECUTE", "PROCEDURE") || words.skip("EXECUTE") || words.skip("EXEC") || words.skip("CALL")) {
            call(ProcedureCall.parse(words), run);
        } else if (TableStatements.starts(words)) {
            run.now(() -> tables().execute(words));
        } else {
            throw words.expected("EXECUTE PROCEDURE, SELECT, INSERT, UPDATE, DELETE, BEGIN, COMMIT or ROLLBACK");
        }
    }

    private void call(ProcedureCall call, ScriptRun run) {
        switch (call.procedure()) {
            case ADD_TABLE -> editor(run).addTable(call);
            case EXCLUDE_TABLE -> {
                requireNoTransaction();
                run.now(() -> exclusions().set(call));
            }
            case DUPLICATE_SUBSCRIPTION -> editor(run).duplicateSubscription(call);
            case SET_FILTER_VALUE -> editor(run).setFilterValue(call);
            case MODIFY_DATABASE -> editor(run).modifyDatabase(call);
            case MODIFY_TABLE -> editor(run).modifyTable(call);
            case CREATE_PUBLICATION -> editor(run).createPublication(call);
            case MODIFY_PUBLICATION -> editor(run).modifyPublication(call);
            case DROP_PUBLICATION -> editor(run).dropPublication(call.name(0));
            case CREATE_ARTICLE -> editor(run).createArticle(call);
            case MODIFY_ARTICLE -> editor(run).modifyArticle(call);
            case DROP_ARTICLE -> editor(run).dropArticle(call.name(0), call.name(1));
            case CREATE_SUBSCRIPTION -> editor(run).createSubscription(call);
            case MODIFY_SUBSCRIPTION -> editor(run).modifySubscription(call);
            case DROP_SUBSCRIPTION -> editor(run).dropSubscription(call.name(0));
            case SET_COLUMN_RULE -> editor(run).setColumnRule(call);
            case ADD_EXTENSION -> editor(run).addExtension(call);
            case MODIFY_EXTENSION -> editor(run).editExtensions(call, "modified", ExtensionEdits::modify);
            case SET_EXTENSION_SETTING -> editor(run).editExtensions(call, "modified", ExtensionEdits::setSetting);
            case DROP_EXTENSION -> editor(run).editExtensions(call, "dropped", ExtensionEdits::drop);
            case DELETE_ENTRY -> {
                if (call.isNumber(1)) {
                    run.now(() -> entries().skipTransaction(call));
                } else {
                    editor(run).dropByKind(call);
                }
            }
            case ENTRY_DETAILS ->
                run.now(() -> call.count() == 4
                        ? entries().queuedChange(call)
                        : entries().definitions(call));
            case GET_CONFLICTS -> run.now(() -> new ConflictProcedures(engine().conflicts()).get(call));
            case RESOLVE_CONFLICT -> run.now(() -> new ConflictProcedures(engine().conflicts()).resolve(call));
            case PROCESS_QUEUES -> run.now(() -> entries().process(call));
            case TEST_CONNECTION -> run.now(() -> testConnection(call));
        }
    }

    private StatementOutput testConnection(ProcedureCall call) {
        String target = call.name(0);
        if (engine != null
                && call.count() == 1
                && engine.setup().definitions().subscription(target).isPresent()) {
            return entries().testConnection(target);
        }
        Path base = engine == null
                ? Path.of("").toAbsolutePath()
                : engine.dictionary().toAbsolutePath().resolveSibling("");
        TargetAddress address = TargetAddress.parse(target);
        millrace.testConnection(
                base, address.address(), call.text(1), call.text(2).isEmpty() ? address.password() : call.text(2));
        requireIfPath(base, address.address());
        return StatementOutput.done("Connected");
    }

    // The engine is content with a folder that it could make, while this procedure promises that it is there.
    private static void requireIfPath(Path base, String address) {
        Matcher path = PATH.matcher(address);
        Disk disk = new LocalDisk();
        try {
            if (path.matches() && !disk.exists(disk.locate(base, path.group(1)))) {
                throw Code.NOT_FOUND.exception(
                        "The target folder does not exist.",
                        "Check its path, which starts at %s. A subscription would make the folder.".formatted(base));
            }
        } catch (IOException e) {
            throw ProblemException.io("find the target", e);
        }
    }

    private TableExclusions exclusions() {
        return new TableExclusions(engine(), new LocalDisk());
    }

    private DefinitionProcedures editor(ScriptRun run) {
        requireNoTransaction();
        return new DefinitionProcedures(engine(), run);
    }

    private void requireNoTransaction() {
        if (tables().inTransaction()) {
            throw Code.NOT_SUPPORTED.exception(
                    "Definitions cannot be changed inside a transaction, since ROLLBACK would not undo that.",
                    "COMMIT or ROLLBACK first.");
        }
    }

    private ReplicationProcedures entries() {
        return new ReplicationProcedures(engine());
    }

    private TableStatements tables() {
        if (tables == null) {
            tables = new TableStatements(engine());
        }
        return tables;
    }

    private Engine engine() {
        if (engine == null) {
            throw Code.NO_DICTIONARY.exception("no DD: this statement needs a dictionary.", "Open one first.");
        }
        return engine;
    }
}
