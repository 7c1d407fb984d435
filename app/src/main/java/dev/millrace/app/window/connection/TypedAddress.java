package dev.millrace.app.window.connection;

import dev.millrace.api.AddressUser;

/** An address or path as it comes from a field. */
public final class TypedAddress {
    private TypedAddress() {}

    /** Without the quotes that Windows puts around a copied path. */
    public static String of(String typed) {
        return typed.strip().replaceAll("^\"|\"$", "");
    }

    /** Whether it begins as only a full path does, and so is no address of a server that is still being typed. */
    public static boolean isPath(String typed) {
        return of(typed).matches("(?s)([A-Za-z]:)?[/\\\\].*");
    }

    /** An address with the user from a field of its own, unless it names one itself. */
    public static String withUser(String address, String user) {
        return user.isBlank() || !AddressUser.of(address).isEmpty() ? address : AddressUser.with(address, user.strip());
    }
}
