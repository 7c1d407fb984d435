package dev.millrace.api;

import java.util.List;

/**
 * Where alerts go by e-mail. The password is kept apart: see {@link Monitor#setMailPassword}.
 *
 * @param server {@code HOST} or {@code HOST:PORT}
 * @param user empty for a server that wants no login
 * @param from empty for the user if that is an address, and otherwise for {@code millrace@} and this host's name
 * @param to empty if no e-mail is sent
 * @param authority a PEM file with the certificate to trust, or empty for those that Java trusts
 */
public record MailSettings(
        String server, Security security, String user, String from, List<String> to, String authority) {
    public static final MailSettings NONE = new MailSettings("", Security.STARTTLS, "", "", List.of(), "");

    /** How the connection is encrypted. Either kind of TLS is required, and checks the server's certificate and name. */
    public enum Security {
        STARTTLS(587),
        TLS(465),
        NONE(25);

        private final int usualPort;

        Security(int usualPort) {
            this.usualPort = usualPort;
        }

        public int usualPort() {
            return usualPort;
        }
    }

    public MailSettings {
        server = server.strip();
        user = user.strip();
        from = from.strip();
        authority = authority.strip();
        // People separate addresses by commas or, as Outlook does, by semicolons.
        to = to.stream()
                .flatMap(typed -> typed.replaceAll("[,;]", "\n").lines())
                .map(String::strip)
                .filter(address -> !address.isEmpty())
                .toList();
    }
}
