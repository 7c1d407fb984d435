package dev.millrace.runtime.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** The system's part: it starts the service's process at boot, and keeps the list of what that may run. */
interface ServiceManager {
    static String idOf(Path dictionary) {
        return UUID.nameUUIDFromBytes(dictionary.toString().getBytes(UTF_8)).toString();
    }

    String account();

    /** Where the service writes its answers. */
    Path folder();

    List<Path> dictionaries();

    boolean isRunning();

    /** Lists a dictionary, and registers and starts the process if need be. Returns warnings. */
    List<Problem> add(Path dictionary);

    /** With the last dictionary, what {@link #add} registered goes too. */
    void remove(Path dictionary);

    /** Whether {@link #add} and {@link #remove} work in this process. */
    boolean mayChange();

    /** Runs {@code millrace} with these arguments in a process that may, if an administrator agrees. */
    void runAsAdministrator(List<String> arguments);

    /** Opens our own files of a dictionary to the service's account, or closes them again. */
    void share(Path dictionary, boolean shared);

    /** How to let the account read, or also write, a folder. */
    String remedyFor(Path folder, boolean write);

    /** Where to learn why the process does not run. */
    String remedyForSilence();

    /** Runs the service's work in the way that the system expects of its process. */
    void host(Runnable work, Runnable stop, Consumer<Runnable> onSignal);
}
