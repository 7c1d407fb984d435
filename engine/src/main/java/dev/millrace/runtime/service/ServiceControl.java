package dev.millrace.runtime.service;

import static com.sun.jna.platform.win32.WinReg.HKEY_LOCAL_MACHINE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.sun.jna.Native;
import com.sun.jna.platform.win32.Advapi32;
import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.W32Service;
import com.sun.jna.platform.win32.W32ServiceManager;
import com.sun.jna.platform.win32.Win32Exception;
import com.sun.jna.platform.win32.WinError;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.platform.win32.Winsvc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;

/** Our service as Windows' service control manager knows it. A refusal is a {@link Win32Exception}. */
final class ServiceControl {
    static final String NAME = "Millrace";

    private static final String OWN_ACCOUNT = "NT SERVICE\\" + NAME;
    private static final String KEY = "SYSTEM\\CurrentControlSet\\Services\\" + NAME;
    private static final int RESTART = 1;
    private static final int RESTART_AFTER_MILLIS = 10_000;
    private static final int FORGET_FAILURES_AFTER_SECONDS = 86_400;

    private ServiceControl() {}

    static boolean exists() {
        return Advapi32Util.registryKeyExists(HKEY_LOCAL_MACHINE, KEY);
    }

    /** An administrator may have set another than its own. */
    static String account() {
        return Advapi32Util.registryValueExists(HKEY_LOCAL_MACHINE, KEY, "ObjectName")
                ? Advapi32Util.registryGetStringValue(HKEY_LOCAL_MACHINE, KEY, "ObjectName")
                : OWN_ACCOUNT;
    }

    static boolean hasOwnAccount() {
        return account().equalsIgnoreCase(OWN_ACCOUNT);
    }

    static String sidOf(String account) {
        if (account.equalsIgnoreCase(OWN_ACCOUNT)) {
            return sidOfService(NAME);
        }
        return account.equalsIgnoreCase("LocalSystem")
                ? "S-1-5-18"
                : Advapi32Util.getAccountByName(account.replaceFirst("^\\.\\\\", "")).sidString;
    }

    /** It follows from the name, so it is known before the service exists and after it is gone. */
    static String sidOfService(String name) {
        try {
            ByteBuffer hash = ByteBuffer.wrap(MessageDigest.getInstance("SHA-1")
                            .digest(name.toUpperCase(Locale.ROOT).getBytes(UTF_16LE)))
                    .order(ByteOrder.LITTLE_ENDIAN);
            StringBuilder sid = new StringBuilder("S-1-5-80");
            while (hash.hasRemaining()) {
                sid.append('-').append(Integer.toUnsignedString(hash.getInt()));
            }
            return sid.toString();
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    static boolean mayCreate() {
        try (W32ServiceManager _ = new W32ServiceManager(Winsvc.SC_MANAGER_CREATE_SERVICE)) {
            return true;
        } catch (Win32Exception denied) {
            return false;
        }
    }

    /** One that is still starting counts. */
    static boolean isRunning() {
        if (!exists()) {
            return false;
        }
        try (W32ServiceManager manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_QUERY_STATUS)) {
            int state = service.queryStatus().dwCurrentState;
            return state == Winsvc.SERVICE_RUNNING || state == Winsvc.SERVICE_START_PENDING;
        }
    }

    static void create(String commandLine) {
        try (W32ServiceManager manager = new W32ServiceManager(Winsvc.SC_MANAGER_CREATE_SERVICE)) {
            Winsvc.SC_HANDLE made = Advapi32.INSTANCE.CreateService(
                    manager.getHandle(),
                    NAME,
                    NAME,
                    Winsvc.SERVICE_QUERY_STATUS,
                    WinNT.SERVICE_WIN32_OWN_PROCESS,
                    WinNT.SERVICE_AUTO_START,
                    WinNT.SERVICE_ERROR_NORMAL,
                    commandLine,
                    null,
                    null,
                    null,
                    OWN_ACCOUNT,
                    null);
            if (made == null) {
                throw new Win32Exception(Native.getLastError());
            }
            Advapi32.INSTANCE.CloseServiceHandle(made);
        }
    }

    /** From then on Windows also starts it again after a crash. */
    static void start() {
        try (W32ServiceManager manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_ALL_ACCESS)) {
            Winsvc.SC_ACTION restart = new Winsvc.SC_ACTION();
            restart.type = RESTART;
            restart.delay = RESTART_AFTER_MILLIS;
            service.setFailureActions(List.of(restart), FORGET_FAILURES_AFTER_SECONDS, null, null);
            service.waitForNonPendingState();
            if (!Advapi32.INSTANCE.StartService(service.getHandle(), 0, null)
                    && Native.getLastError() != WinError.ERROR_SERVICE_ALREADY_RUNNING) {
                throw new Win32Exception(Native.getLastError());
            }
        }
    }

    static void delete() {
        if (!exists()) {
            return;
        }
        try (W32ServiceManager manager = new W32ServiceManager(Winsvc.SC_MANAGER_CONNECT);
                W32Service service = manager.openService(NAME, Winsvc.SERVICE_ALL_ACCESS)) {
            service.stopService();
            if (!Advapi32.INSTANCE.DeleteService(service.getHandle())) {
                throw new Win32Exception(Native.getLastError());
            }
        }
    }
}
