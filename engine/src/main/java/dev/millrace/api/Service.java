package dev.millrace.api;

import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Keeps dictionaries running when no window is open: as the user's own systemd unit, or as the Windows service. One
 * process runs all that were installed, and each can be started and stopped alone.
 */
public interface Service {
    /**
     * Adds a dictionary, and has the service prove in its own process and account that it reaches the state, the
     * secrets, the tables and the targets. Throws with all that it cannot reach. The dictionary may be open meanwhile,
     * and is not started. Windows asks for an administrator's consent.
     */
    ServiceStatus install(Path dictionary);

    /**
     * Runs it now and after each boot. Returns once it can be attached to or, while another process has it open, once
     * the service is {@link ServiceStatus.State#WAITING} to take it over.
     */
    ServiceStatus start(Path dictionary);

    /** Returns once the service has closed it. It stays stopped after a boot. */
    ServiceStatus stop(Path dictionary);

    /** Stops it, and takes it from the service. Its state stays. */
    ServiceStatus uninstall(Path dictionary);

    ServiceStatus status(Path dictionary);

    /** The part of installing, or of uninstalling, that needs an administrator on Windows. */
    void setListed(Path dictionary, boolean listed);

    /**
     * Is the service, until the system stops it.
     *
     * @param onStop arranges for something to run when the process gets a signal to end
     */
    void run(Consumer<Runnable> onStop);
}
