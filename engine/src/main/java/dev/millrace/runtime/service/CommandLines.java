package dev.millrace.runtime.service;

import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.Shell32;
import com.sun.jna.platform.win32.ShellAPI;
import com.sun.jna.platform.win32.WinBase;
import com.sun.jna.platform.win32.WinUser;
import com.sun.jna.ptr.IntByReference;
import java.util.List;
import java.util.stream.Collectors;

/** Commands as Windows takes them: as one line, which the program splits again. */
final class CommandLines {
    private CommandLines() {}

    /** A backslash is special only before a quote. */
    static String of(List<String> words) {
        return words.stream()
                .map(word -> '"' + word.replaceAll("(\\\\+)(?=\"|\\z)", "$1$1").replace("\"", "\\\"") + '"')
                .collect(Collectors.joining(" "));
    }

    /** Asks for an administrator's consent, runs the command to its end, and tells whether it succeeded. */
    static boolean runElevated(List<String> command) {
        ShellAPI.SHELLEXECUTEINFO start = new ShellAPI.SHELLEXECUTEINFO();
        start.fMask = Shell32.SEE_MASK_NOCLOSEPROCESS | Shell32.SEE_MASK_FLAG_NO_UI;
        start.lpVerb = "runas";
        start.lpFile = command.getFirst();
        start.lpParameters = of(command.subList(1, command.size()));
        start.nShow = WinUser.SW_HIDE;
        if (!Shell32.INSTANCE.ShellExecuteEx(start)) {
            return false;
        }
        try {
            Kernel32.INSTANCE.WaitForSingleObject(start.hProcess, WinBase.INFINITE);
            IntByReference code = new IntByReference();
            return Kernel32.INSTANCE.GetExitCodeProcess(start.hProcess, code) && code.getValue() == 0;
        } finally {
            Kernel32.INSTANCE.CloseHandle(start.hProcess);
        }
    }
}
