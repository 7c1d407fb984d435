package dev.millrace.api;

import java.util.List;

/** The procedures and single-table SQL, as text. */
public interface Statements {
    /** Runs a script up to its first failure, which is then the last result. A transaction may span calls. */
    List<StatementResult> execute(String script);

    /** The statements that would make these edits. */
    String show(List<Edit> edits);

    /** The statements that would do what {@link SourceSetup#changeLogin} does, with dots for a new password. */
    String showLogin(String address, boolean newPassword);

    /** A script that recreates the whole set-up, without passwords. */
    String export();

    /** The names of the procedures and views, for completion. */
    List<String> vocabulary();
}
