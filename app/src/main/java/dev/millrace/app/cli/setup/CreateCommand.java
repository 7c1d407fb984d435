package dev.millrace.app.cli.setup;

import dev.millrace.api.Engine;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableEntry;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "create", description = "Make a dictionary that lists the tables of a folder or a database.")
@SuppressWarnings("NullAway.Init")
public final class CreateCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "DICTIONARY", description = "The new dictionary, an .add file.")
    Path dictionary;

    @Parameters(
            index = "1",
            paramLabel = "SOURCE",
            description = "A folder of tables, smb://user@server/share/folder or postgresql://user@host/db.")
    String source;

    @Override
    protected boolean run() {
        try (Engine engine = create()) {
            millrace().dictionaries().remember(engine.dictionary());
            List<String> tables = engine.setup().definitions().tables().stream()
                    .map(TableEntry::name)
                    .toList();
            output().text("Created %s with %s.".formatted(dictionary, Wording.count(tables.size(), "table")));
            output().record("dictionary", engine.dictionary(), "tables", tables);
            return true;
        }
    }

    private Engine create() {
        try {
            return create(terminal().sourcePassword());
        } catch (ProblemException failed) {
            String typed =
                    failed.code() == Code.SOURCE_LOGIN_FAILED ? terminal().askPassword("source") : "";
            if (typed.isEmpty()) {
                throw failed;
            }
            return create(typed);
        }
    }

    private Engine create(String password) {
        return millrace().create(dictionary, MirrorPlan.withPassword(source, password));
    }
}
