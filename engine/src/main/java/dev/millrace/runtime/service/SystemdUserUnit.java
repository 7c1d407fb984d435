package dev.millrace.runtime.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A unit of the user's own systemd. The list is a file for each dictionary, in the data folder. */
final class SystemdUserUnit implements ServiceManager {
    private static final String UNIT = "millrace.service";
    private static final String LISTED = ".txt";

    /** Runs one of the system's programs to its end. */
    interface Programs {
        Outcome run(String... command);
    }

    record Outcome(boolean succeeded, String output) {}

    private final Disk disk;
    private final Path dataFolder;
    private final Path unitFile;
    private final List<String> command;
    private final Programs programs;

    SystemdUserUnit(Disk disk, Path dataFolder, Path settingsFolder, List<String> command, Programs programs) {
        this.disk = disk;
        this.dataFolder = dataFolder;
        this.unitFile = settingsFolder.resolve("systemd/user").resolve(UNIT);
        this.command = command;
        this.programs = programs;
    }

    static Outcome runProgram(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            process.getOutputStream().close();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
            return new Outcome(process.onExit().join().exitValue() == 0, output);
        } catch (IOException absent) {
            return new Outcome(false, command[0] + " is not installed");
        }
    }

    @Override
    public String account() {
        return System.getProperty("user.name");
    }

    @Override
    public Path folder() {
        return dataFolder.resolve("service");
    }

    @Override
    public List<Path> dictionaries() {
        try {
            List<Path> listed = new ArrayList<>();
            for (Path entry : disk.exists(folder()) ? disk.list(folder()) : List.<Path>of()) {
                if (entry.toString().endsWith(LISTED)) {
                    listed.add(Path.of(new String(disk.readAll(entry), UTF_8)));
                }
            }
            return listed;
        } catch (IOException e) {
            throw ProblemException.io("read " + folder(), e);
        }
    }

    @Override
    public boolean isRunning() {
        return programs.run("systemctl", "--user", "is-active", UNIT).succeeded();
    }

    @Override
    public List<Problem> add(Path dictionary) {
        // Where there is no systemd, nothing is written.
        systemctl("show", "--property=Version");
        try {
            disk.createPrivateFolder(folder());
            disk.replace(entryOf(dictionary), dictionary.toString().getBytes(UTF_8));
            disk.createFolder(Objects.requireNonNull(unitFile.getParent()));
            disk.replace(unitFile, unit().getBytes(UTF_8));
        } catch (IOException e) {
            throw ProblemException.io("install the service", e);
        }
        systemctl("daemon-reload");
        systemctl("enable", "--now", UNIT);
        Outcome lingering = programs.run("loginctl", "--no-ask-password", "enable-linger");
        return lingering.succeeded()
                ? List.of()
                : List.of(Code.SERVICE_FAILED.problem(
                        "The service will stop when %s logs out, and not start at boot: %s."
                                .formatted(account(), lingering.output()),
                        "Run: sudo loginctl enable-linger " + account()));
    }

    @Override
    public void remove(Path dictionary) {
        try {
            disk.delete(entryOf(dictionary));
            if (dictionaries().isEmpty() && disk.exists(unitFile)) {
                systemctl("disable", "--now", UNIT);
                disk.delete(unitFile);
                systemctl("daemon-reload");
            }
            ServiceAnswer.fileOf(disk, this, dictionary).delete();
        } catch (IOException e) {
            throw ProblemException.io("uninstall the service", e);
        }
    }

    @Override
    public boolean mayChange() {
        return true;
    }

    @Override
    public void runAsAdministrator(List<String> arguments) {
        throw new IllegalStateException("a user's own unit needs no administrator");
    }

    @Override
    public void share(Path dictionary, boolean shared) {
        // The service's account is the user's own.
    }

    @Override
    public String remedyFor(Path folder, boolean write) {
        return ("Let %s %s %s. A group that was joined since systemd started counts only after a reboot, and a mount of"
                        + " the desktop session is not there for a service.")
                .formatted(account(), write ? "read and write" : "read", folder);
    }

    @Override
    public String remedyForSilence() {
        return "Run millrace service start. If that fails, see: journalctl --user -u millrace";
    }

    @Override
    public void host(Runnable work, Runnable stop, Consumer<Runnable> onSignal) {
        onSignal.accept(stop);
        work.run();
    }

    private String unit() {
        String start = Stream.concat(command.stream(), Stream.of("service", "run"))
                .map(word -> quoted(word.replace("$", "$$")))
                .collect(Collectors.joining(" "));
        return """
                [Unit]
                Description=Millrace replication

                [Service]
                Environment=LANG=C.UTF-8 %s
                ExecStart=%s
                Restart=on-failure
                RestartSec=10

                [Install]
                WantedBy=default.target
                """.formatted(quoted("XDG_DATA_HOME=" + dataFolder.getParent()), start);
    }

    private static String quoted(String word) {
        return '"'
                + word.replace("\\", "\\\\")
                        .replace("\"", "\\\"")
                        .replace("\n", "\\n")
                        .replace("%", "%%")
                + '"';
    }

    private Path entryOf(Path dictionary) {
        return folder().resolve(ServiceManager.idOf(dictionary) + LISTED);
    }

    private void systemctl(String... arguments) {
        Outcome outcome = programs.run(Stream.concat(Stream.of("systemctl", "--user"), Stream.of(arguments))
                .toArray(String[]::new));
        if (!outcome.succeeded()) {
            throw Code.SERVICE_FAILED.exception(
                    "The systemd of %s did not take the service: %s.".formatted(account(), outcome.output()),
                    "Log in as that user, and not through su or sudo. Where there is no systemd, have the system start"
                            + " millrace serve DICTIONARY.");
        }
    }
}
