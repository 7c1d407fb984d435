package dev.millrace.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A dictionary's source: the login to its server, and the tables that it offers. */
public interface SourceSetup {
    /** With its user and settings, and without its password. Empty if the source is a local folder, which has no login. */
    String address();

    boolean hasPassword();

    /** Connects as {@link #changeLogin} would have it, and disconnects. Throws if that fails. */
    void test(String address, @Nullable String password);

    /**
     * Stores another user, password or TLS setting, which a running engine takes up at once. The server and database stay.
     *
     * @param password null to keep the stored one, and empty for none
     */
    void changeLogin(String address, @Nullable String password);

    /** All that the server has now, as the dictionary lists them or would. For a local folder, those that it lists. */
    List<TableEntry> tables();

    /** Some of those tables by name, each with the key that we propose. */
    List<TableSurvey> survey(List<String> names);
}
