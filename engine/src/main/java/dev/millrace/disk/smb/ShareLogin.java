package dev.millrace.disk.smb;

/**
 * Who we are to a file server.
 *
 * @param account {@code user}, {@code DOMAIN\\user}, {@code DOMAIN;user} or {@code user@domain}
 * @param onlyEncrypted whether to refuse a server that can sign but not encrypt
 */
public record ShareLogin(String account, String password, boolean onlyEncrypted) {
    /** Windows takes {@code user@domain} as it is, with no domain beside it. */
    String domain() {
        return account.substring(0, Math.max(0, separator()));
    }

    String user() {
        return account.substring(separator() + 1);
    }

    /** A guest has no key to sign with. */
    boolean isGuest() {
        return account.equalsIgnoreCase("guest") && password.isEmpty();
    }

    /** Leaves out the password. */
    @Override
    public String toString() {
        return account;
    }

    private int separator() {
        return Math.max(account.indexOf('\\'), account.indexOf(';'));
    }
}
