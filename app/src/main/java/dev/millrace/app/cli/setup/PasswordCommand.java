package dev.millrace.app.cli.setup;

import dev.millrace.api.Engine;
import dev.millrace.app.cli.command.EngineCommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Terminal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "password",
        description = "Store a subscription's or the source's password, from the environment or as you type it.",
        footer = {"", "It comes from MILLRACE_PASSWORD, or with --source from MILLRACE_SOURCE_PASSWORD."})
public final class PasswordCommand extends EngineCommand {
    @Parameters(index = "1", arity = "0..1", paramLabel = "SUBSCRIPTION", description = "The subscription.")
    String subscription = "";

    @Option(names = "--source", description = "The source's password, which a running engine takes up at once.")
    boolean source;

    @Override
    protected boolean run(Engine engine) {
        if (source != subscription.isEmpty()) {
            throw new UsageException("Give either a SUBSCRIPTION or --source.");
        }
        String password = source ? terminal().sourcePassword() : terminal().password();
        if (password.isEmpty()) {
            password = source ? terminal().askPassword("source") : terminal().askPassword();
        }
        if (password.isEmpty()) {
            throw new UsageException("No password was given. Set %s, or type it at a terminal."
                    .formatted(source ? Terminal.SOURCE_PASSWORD_VARIABLE : Terminal.PASSWORD_VARIABLE));
        }
        if (source) {
            engine.source().changeLogin(engine.source().address(), password);
        } else {
            engine.setup().setPassword(subscription, password);
        }
        output().text((source ? "The source" : subscription) + ": password stored");
        output().record("name", subscription, "done", "password stored");
        return true;
    }
}
