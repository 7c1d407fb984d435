package dev.millrace.app.system;

import com.sun.jna.Function;
import com.sun.jna.platform.win32.Shell32Util;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How this program was started. */
public final class ThisProgram {
    public static final boolean ON_WINDOWS = File.separatorChar == '\\';

    private static final String MAIN_CLASS = "dev.millrace.app.Main";
    /** Set in a packaged Millrace. */
    private static final @Nullable String LAUNCHER = System.getProperty("jpackage.app-path");

    private ThisProgram() {}

    /** A command that starts it again, from any folder, and still does after an upgrade. */
    public static List<String> command() {
        if (LAUNCHER != null && !ON_WINDOWS) {
            return List.of(LAUNCHER);
        }
        // Windows' launcher runs Java in a second process, and a service must be the one that Windows started.
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", ON_WINDOWS ? "java.exe" : "java")
                .toString());
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !option.startsWith("-Djpackage."))
                .forEach(command::add);
        command.addAll(List.of("-cp", classPath(), MAIN_CLASS));
        return command;
    }

    /**
     * The arguments as they were typed. On Windows, Java's launcher narrows them to the ANSI code page, and replaces a
     * pattern for tables by the files that match it.
     */
    public static String[] arguments(String[] given) {
        if (!ON_WINDOWS || given.length == 0) {
            return given;
        }
        String line = Function.getFunction("kernel32", "GetCommandLineW").invokeString(new Object[0], true);
        String[] typed = Shell32Util.CommandLineToArgv(line);
        int last = LAUNCHER != null ? 0 : List.of(typed).indexOf(MAIN_CLASS);
        return last < 0 ? given : Arrays.copyOfRange(typed, last + 1, typed.length);
    }

    /** The names of the libraries change with their versions. */
    private static String classPath() {
        if (LAUNCHER != null) {
            return Path.of(LAUNCHER).resolveSibling("app") + "\\*";
        }
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .map(entry -> entry.resolveSibling("").endsWith("lib")
                        ? entry.getParent() + File.separator + "*"
                        : entry.toString())
                .distinct()
                .collect(Collectors.joining(File.pathSeparator));
    }
}
