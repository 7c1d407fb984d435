package dev.millrace.runtime.service;

import com.sun.jna.platform.win32.Advapi32;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.Winsvc;
import org.jspecify.annotations.Nullable;

/** This process's side of the talk with Windows' service control manager. */
final class ServiceDispatcher {
    private static final int ACCEPT_PRESHUTDOWN = 0x100;
    private static final int PRESHUTDOWN = 0x0F;
    private static final int STOP_WITHIN_MILLIS = 90_000;

    private final Thread worker;
    private final Runnable stop;
    // Windows calls these for as long as we run, and JNA frees a callback that is no longer referred to.
    private final Winsvc.HandlerEx handler = (control, _, _, _) -> handle(control);
    private final Winsvc.SERVICE_MAIN_FUNCTION main = (_, _) -> begin();
    private volatile Winsvc.@Nullable SERVICE_STATUS_HANDLE status;

    ServiceDispatcher(Runnable work, Runnable stop) {
        this.stop = stop;
        this.worker = Thread.ofPlatform().name("millrace-service").unstarted(() -> {
            work.run();
            report(Winsvc.SERVICE_STOPPED);
        });
        // A process that ends without having reported it is started again.
        worker.setUncaughtExceptionHandler((_, _) -> Runtime.getRuntime().halt(1));
    }

    /** Returns once the work has ended, or false at once if Windows did not start this process as a service. */
    boolean dispatch() {
        Winsvc.SERVICE_TABLE_ENTRY[] table = (Winsvc.SERVICE_TABLE_ENTRY[]) new Winsvc.SERVICE_TABLE_ENTRY().toArray(2);
        table[0].lpServiceName = ServiceControl.NAME;
        table[0].lpServiceProc = main;
        return Advapi32.INSTANCE.StartServiceCtrlDispatcher(table);
    }

    private void begin() {
        status = Advapi32.INSTANCE.RegisterServiceCtrlHandlerEx(ServiceControl.NAME, handler, null);
        report(Winsvc.SERVICE_RUNNING);
        worker.start();
    }

    private int handle(int control) {
        if (control == Winsvc.SERVICE_CONTROL_STOP || control == PRESHUTDOWN) {
            report(Winsvc.SERVICE_STOP_PENDING);
            stop.run();
            return WinError.NO_ERROR;
        }
        return control == Winsvc.SERVICE_CONTROL_INTERROGATE ? WinError.NO_ERROR : WinError.ERROR_CALL_NOT_IMPLEMENTED;
    }

    private void report(int state) {
        Winsvc.SERVICE_STATUS now = new Winsvc.SERVICE_STATUS();
        now.dwServiceType = WinNT.SERVICE_WIN32_OWN_PROCESS;
        now.dwCurrentState = state;
        // Told ahead of a shutdown, we get minutes to finish a commit, and not seconds.
        now.dwControlsAccepted = state == Winsvc.SERVICE_RUNNING ? Winsvc.SERVICE_ACCEPT_STOP | ACCEPT_PRESHUTDOWN : 0;
        now.dwWaitHint = state == Winsvc.SERVICE_STOP_PENDING ? STOP_WITHIN_MILLIS : 0;
        Advapi32.INSTANCE.SetServiceStatus(status, now);
    }
}
