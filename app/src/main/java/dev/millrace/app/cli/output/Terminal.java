package dev.millrace.app.cli.output;

import dev.millrace.app.system.ThisProgram;
import dev.millrace.app.system.WindowsConsole;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jline.utils.Signals;
import org.jspecify.annotations.Nullable;

/**
 * The surroundings of a command.
 *
 * @param console null unless a person is at a terminal
 * @param onStop arranges for something to run when the user or the system asks the command to end
 */
public record Terminal(
        InputStream in,
        OutputStream out,
        OutputStream err,
        Map<String, String> environment,
        @Nullable Console console,
        Consumer<Runnable> onStop) {
    public static final String PASSWORD_VARIABLE = "MILLRACE_PASSWORD";
    public static final String SOURCE_PASSWORD_VARIABLE = "MILLRACE_SOURCE_PASSWORD";

    public static Terminal system() {
        Console console = Optional.ofNullable(System.console())
                .filter(Console::isTerminal)
                .orElse(null);
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        OutputStream err = new FileOutputStream(FileDescriptor.err);
        return new Terminal(
                ThisProgram.ON_WINDOWS ? WindowsConsole.in(System.in) : System.in,
                ThisProgram.ON_WINDOWS ? WindowsConsole.out(out) : out,
                ThisProgram.ON_WINDOWS ? WindowsConsole.err(err) : err,
                System.getenv(),
                console,
                Terminal::catchSignals);
    }

    /** Empty if none is set. */
    public String password() {
        return environment.getOrDefault(PASSWORD_VARIABLE, "");
    }

    /** Empty if there is nobody to ask, or they give none. */
    public String askPassword() {
        return askPassword("target");
    }

    public String sourcePassword() {
        return environment.getOrDefault(SOURCE_PASSWORD_VARIABLE, "");
    }

    public String askPassword(String side) {
        char[] typed = console == null ? null : console.readPassword("Password for the %s: ", side);
        return typed == null ? "" : new String(typed);
    }

    private static void catchSignals(Runnable stop) {
        AtomicBoolean asked = new AtomicBoolean();
        for (String signal : List.of("INT", "TERM")) {
            Signals.register(signal, () -> {
                // A second signal does not wait. That is safe, as any crash is.
                if (asked.getAndSet(true)) {
                    System.exit(ExitCodes.FAILED);
                }
                stop.run();
            });
        }
    }
}
