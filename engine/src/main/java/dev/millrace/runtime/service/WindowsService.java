package dev.millrace.runtime.service;

import static com.sun.jna.platform.win32.WinReg.HKEY_LOCAL_MACHINE;

import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Win32Exception;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.win32.AccessLists;
import dev.millrace.disk.win32.Win32Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The machine's one service, by default under a virtual account that may do nothing else. A dictionary can name code to
 * run, so the list is in the part of the registry that only administrators can write.
 */
final class WindowsService implements ServiceManager {
    private static final String KEY = "SOFTWARE\\Millrace";
    private static final String LIST = KEY + "\\Dictionaries";
    /** Set if we registered the service ourselves, and not the installer. */
    private static final String OUR_OWN = "RegisteredByCommand";

    private final Disk disk;
    private final Path dataFolder;
    private final List<String> command;

    WindowsService(Disk disk, Path dataFolder, List<String> command) {
        this.disk = disk;
        this.dataFolder = dataFolder;
        this.command = command;
    }

    @Override
    public String account() {
        return ServiceControl.account();
    }

    @Override
    public Path folder() {
        return Path.of(System.getenv().getOrDefault("ProgramData", "C:\\ProgramData"), "Millrace");
    }

    @Override
    public List<Path> dictionaries() {
        return Advapi32Util.registryKeyExists(HKEY_LOCAL_MACHINE, LIST)
                ? Advapi32Util.registryGetValues(HKEY_LOCAL_MACHINE, LIST).values().stream()
                        .map(path -> Path.of(path.toString()))
                        .toList()
                : List.of();
    }

    @Override
    public boolean isRunning() {
        return ServiceControl.isRunning();
    }

    @Override
    public List<Problem> add(Path dictionary) {
        try {
            Advapi32Util.registryCreateKey(HKEY_LOCAL_MACHINE, LIST);
            if (!ServiceControl.exists()) {
                ServiceControl.create(CommandLines.of(withArguments(List.of("service", "run"))));
                Advapi32Util.registrySetIntValue(HKEY_LOCAL_MACHINE, KEY, OUR_OWN, 1);
            }
            makeFolder();
            Advapi32Util.registrySetStringValue(
                    HKEY_LOCAL_MACHINE, LIST, ServiceManager.idOf(dictionary), dictionary.toString());
            ServiceControl.start();
            return List.of();
        } catch (Win32Exception e) {
            throw Code.SERVICE_FAILED.exception(
                    "Windows did not start the service: %s".formatted(e.getMessage()), remedyForSilence());
        }
    }

    @Override
    public void remove(Path dictionary) {
        try {
            if (dictionaries().contains(dictionary)) {
                Advapi32Util.registryDeleteValue(HKEY_LOCAL_MACHINE, LIST, ServiceManager.idOf(dictionary));
            }
            if (dictionaries().isEmpty() && Advapi32Util.registryValueExists(HKEY_LOCAL_MACHINE, KEY, OUR_OWN)) {
                ServiceControl.delete();
                Advapi32Util.registryDeleteValue(HKEY_LOCAL_MACHINE, KEY, OUR_OWN);
            }
            ServiceAnswer.fileOf(disk, this, dictionary).delete();
        } catch (Win32Exception e) {
            throw Code.SERVICE_FAILED.exception(
                    "Windows did not remove the service: %s".formatted(e.getMessage()),
                    "Try again from a command prompt that runs as administrator.");
        }
    }

    @Override
    public boolean mayChange() {
        return ServiceControl.mayCreate();
    }

    @Override
    public void runAsAdministrator(List<String> arguments) {
        if (!CommandLines.runElevated(withArguments(arguments))) {
            throw Code.SERVICE_FAILED.exception(
                    "This needs an administrator, and Windows gave no consent or the step failed.",
                    "Run millrace service from a command prompt that runs as administrator, which also shows why.");
        }
    }

    @Override
    public void share(Path dictionary, boolean shared) {
        Path home = Objects.requireNonNull(dictionary.getParent());
        try {
            String account = ServiceControl.sidOf(account());
            // A folder that mirror made is ours. The rights on any other are the user's affair.
            boolean ours = home.startsWith(disk.followLinks(dataFolder));
            for (Path folder : ours ? List.of(home, StateFolder.of(dictionary)) : List.of(StateFolder.of(dictionary))) {
                if (shared) {
                    AccessLists.grant(folder, account);
                } else {
                    AccessLists.revoke(folder, account);
                }
            }
        } catch (Win32Failure refused) {
            // The proof tells whether the account gets in all the same, and if not what to do.
        } catch (IOException e) {
            throw ProblemException.io("find " + dataFolder, e);
        }
    }

    @Override
    public String remedyFor(Path folder, boolean write) {
        if (folder.toString().startsWith("\\\\")) {
            return ("On that server, let %s %s the share and the folder. Outside a domain, give the folder as"
                            + " smb://user@server/share/folder, or set a user's account for the service in services.msc.")
                    .formatted(
                            ServiceControl.hasOwnAccount()
                                    ? "this computer's account, %s$,".formatted(System.getenv("COMPUTERNAME"))
                                    : account(),
                            write ? "change" : "read");
        }
        return "Run: icacls \"%s\" /grant \"%s:(OI)(CI)%s\". A service sees no mapped drive: name one as \\\\server\\share."
                .formatted(folder.getParent() == null ? folder + "." : folder, account(), write ? "M" : "RX");
    }

    @Override
    public String remedyForSilence() {
        return ("Run millrace service start. If that fails, see the System log in Event Viewer, and check that %s may read"
                        + " Millrace's own folder, as it may under Program Files.")
                .formatted(account());
    }

    @Override
    public void host(Runnable work, Runnable stop, Consumer<Runnable> onSignal) {
        if (!new ServiceDispatcher(work, stop).dispatch()) {
            throw Code.SERVICE_FAILED.exception(
                    "Only Windows itself can start the service's process.",
                    "Use millrace service start, or millrace serve to run a dictionary in this console.");
        }
    }

    /** Any user may have made it before us, and may have made it a link. */
    private void makeFolder() {
        try {
            disk.createFolder(folder());
            if (!disk.followLinks(folder())
                    .equals(disk.followLinks(folder().resolveSibling("")).resolve("Millrace"))) {
                throw Code.SERVICE_FAILED.exception(
                        "%s is a link to another folder.".formatted(folder()), "Delete it, and try again.");
            }
            AccessLists.takeOver(
                    folder(),
                    AccessLists.entry(AccessLists.FULL_CONTROL, ServiceControl.sidOf(account()))
                            + AccessLists.entry(AccessLists.READ, AccessLists.USERS));
        } catch (IOException e) {
            throw ProblemException.io("make " + folder(), e);
        }
    }

    private List<String> withArguments(List<String> arguments) {
        return Stream.concat(command.stream(), arguments.stream()).toList();
    }
}
