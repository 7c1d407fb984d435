package dev.millrace.app;

import dev.millrace.api.Millrace;
import dev.millrace.app.cli.Cli;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.app.system.ThisProgram;

/** The entry point of the command line and the window. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        Millrace millrace = Millrace.load();
        System.setProperty(
                LogFile.FOLDER_PROPERTY, millrace.dataFolder().resolve("logs").toString());
        System.exit(Cli.run(millrace, Terminal.system(), ThisProgram.arguments(arguments)));
    }
}
