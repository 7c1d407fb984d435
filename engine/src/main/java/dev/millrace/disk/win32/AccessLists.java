package dev.millrace.disk.win32;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.WString;
import com.sun.jna.platform.win32.AccCtrl;
import com.sun.jna.platform.win32.Advapi32;
import com.sun.jna.platform.win32.Advapi32Util;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.WinNT;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.ptr.PointerByReference;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may use a folder and all in it. Lists are written in SDDL, and accounts as SIDs. */
public final class AccessLists {
    public static final String FULL_CONTROL = "FA";
    public static final String READ = "FRFX";
    public static final String USERS = "BU";

    /** The system, the administrators, and the owner of each file. The list is protected, so it inherits nothing. */
    private static final String PRIVATE = "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)";

    private static final Pattern OWNERS_ENTRY = Pattern.compile(";(OW|S-1-3-4)\\)");
    /** Everyone, and the groups of all users or guests. */
    private static final Pattern PUBLIC_ENTRY = Pattern.compile("\\(A;[^)]*;(WD|BU|AU|DU|IU|NU|AN|BG|DG)\\)");

    private interface Sddl extends Library {
        Sddl CALLS = Native.load("advapi32", Sddl.class);

        boolean ConvertStringSecurityDescriptorToSecurityDescriptorW(
                WString text, int revision, PointerByReference descriptor, @Nullable Pointer size);

        boolean ConvertSecurityDescriptorToStringSecurityDescriptorW(
                Pointer descriptor, int revision, int parts, PointerByReference text, @Nullable Pointer size);

        boolean GetSecurityDescriptorDacl(
                Pointer descriptor, IntByReference present, PointerByReference list, IntByReference defaulted);
    }

    private AccessLists() {}

    /**
     * Closes a folder to all but this user and the administrators. One that is closed already, or lies in one, stays as it
     * is: the service's account, or a group of DBAs, may have been let in.
     */
    public static void makePrivate(Path folder) throws Win32Failure {
        if (!isPrivate(read(folder))) {
            write(folder, PRIVATE + entry(FULL_CONTROL, currentUser()));
        }
    }

    /** Makes a folder the administrators' own, whoever made it, with these further {@link #entry entries}. */
    public static void takeOver(Path folder, String entries) throws Win32Failure {
        WinNT.PSID administrators = new WinNT.PSID(Advapi32Util.convertStringSidToSid("S-1-5-32-544"));
        set(folder, WinNT.OWNER_SECURITY_INFORMATION, administrators.getPointer(), null);
        write(folder, PRIVATE + entries);
    }

    public static void grant(Path folder, String account) throws Win32Failure {
        write(folder, without(read(folder), account) + entry(FULL_CONTROL, account));
    }

    public static void revoke(Path folder, String account) throws Win32Failure {
        write(folder, without(read(folder), account));
    }

    public static String entry(String rights, String account) {
        return "(A;OICI;%s;;;%s)".formatted(rights, account);
    }

    static boolean isPrivate(String list) {
        return OWNERS_ENTRY.matcher(list).find() && !PUBLIC_ENTRY.matcher(list).find();
    }

    private static String without(String list, String account) {
        return list.replace(entry(FULL_CONTROL, account), "");
    }

    private static String currentUser() {
        WinNT.HANDLEByReference token = new WinNT.HANDLEByReference();
        Advapi32.INSTANCE.OpenProcessToken(Kernel32.INSTANCE.GetCurrentProcess(), WinNT.TOKEN_QUERY, token);
        try {
            return Advapi32Util.getTokenAccount(token.getValue()).sidString;
        } finally {
            Kernel32.INSTANCE.CloseHandle(token.getValue());
        }
    }

    private static String read(Path folder) throws Win32Failure {
        PointerByReference descriptor = new PointerByReference();
        PointerByReference text = new PointerByReference();
        int code = Advapi32.INSTANCE.GetNamedSecurityInfo(
                FileCalls.nameOf(folder).toString(),
                AccCtrl.SE_OBJECT_TYPE.SE_FILE_OBJECT,
                WinNT.DACL_SECURITY_INFORMATION,
                null,
                null,
                null,
                null,
                descriptor);
        if (code != 0) {
            throw new Win32Failure(folder, code);
        }
        try {
            if (!Sddl.CALLS.ConvertSecurityDescriptorToStringSecurityDescriptorW(
                    descriptor.getValue(), 1, WinNT.DACL_SECURITY_INFORMATION, text, null)) {
                throw Win32Failure.last(folder);
            }
            return text.getValue().getWideString(0);
        } finally {
            Kernel32.INSTANCE.LocalFree(text.getValue());
            Kernel32.INSTANCE.LocalFree(descriptor.getValue());
        }
    }

    /** Windows passes the list on to all that is in the folder already. */
    private static void write(Path folder, String list) throws Win32Failure {
        PointerByReference descriptor = new PointerByReference();
        PointerByReference entries = new PointerByReference();
        try {
            if (!Sddl.CALLS.ConvertStringSecurityDescriptorToSecurityDescriptorW(new WString(list), 1, descriptor, null)
                    || !Sddl.CALLS.GetSecurityDescriptorDacl(
                            descriptor.getValue(), new IntByReference(), entries, new IntByReference())) {
                throw Win32Failure.last(folder);
            }
            int inheritance = list.startsWith("D:P")
                    ? WinNT.PROTECTED_DACL_SECURITY_INFORMATION
                    : WinNT.UNPROTECTED_DACL_SECURITY_INFORMATION;
            set(folder, WinNT.DACL_SECURITY_INFORMATION | inheritance, null, entries.getValue());
        } finally {
            Kernel32.INSTANCE.LocalFree(descriptor.getValue());
        }
    }

    private static void set(Path folder, int parts, @Nullable Pointer owner, @Nullable Pointer entries)
            throws Win32Failure {
        int code = Advapi32.INSTANCE.SetNamedSecurityInfo(
                FileCalls.nameOf(folder).toString(),
                AccCtrl.SE_OBJECT_TYPE.SE_FILE_OBJECT,
                parts,
                owner,
                null,
                entries,
                null);
        if (code != 0) {
            throw new Win32Failure(folder, code);
        }
    }
}
