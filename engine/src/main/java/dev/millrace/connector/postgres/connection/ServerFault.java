package dev.millrace.connector.postgres.connection;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Objects;

/** Why the source refused, in our own words. The server's and the driver's may quote a row or a password. */
public final class ServerFault extends ProblemException {
    public static final String LOCK_TIMEOUT = "55P03";
    public static final String UNDEFINED_OBJECT = "42704";

    private final String state;

    private ServerFault(Problem problem, String state) {
        super(problem);
        this.state = state;
    }

    /** {@code doing} reads like "read table orders". */
    public static ServerFault of(SourceAddress address, String doing, SQLException failure) {
        String state = Objects.requireNonNullElse(failure.getSQLState(), "");
        Problem why = failure.getCause() instanceof IOException ? explain("08") : explain(state);
        return new ServerFault(
                why.code()
                        .problem(
                                "Could not %s in %s: %s (SQLSTATE %s)."
                                        .formatted(doing, address.place(), why.message(), state),
                                why.remedy()),
                state);
    }

    public boolean is(String sqlState) {
        return state.equals(sqlState);
    }

    /** Whether the other end did not understand what was asked, or has no such feature. */
    boolean isProtocolError() {
        return is("08P01") || is("42601") || is("0A000");
    }

    /** Whether the server could not read a value as its type. */
    public boolean isBadValue() {
        return state.startsWith("22");
    }

    private static Problem explain(String state) {
        return switch (state) {
            case "08004", "28000", "28P01" ->
                Code.SOURCE_LOGIN_FAILED.problem(
                        "it refused the user or the password",
                        "Check both, and that pg_hba.conf lets this host connect.");
            case "3D000" -> Code.SOURCE_UNFIT.problem("there is no such database", "Correct the address.");
            case "42501" ->
                Code.ACCESS_DENIED.problem(
                        "the user lacks a right", "Run millrace check, which gives the statement that grants it.");
            case "55006" ->
                Code.SOURCE_UNAVAILABLE.problem(
                        "another connection is reading the slot",
                        "An earlier connection of Millrace ends by itself. If it is another program's, stop that program.");
            case LOCK_TIMEOUT, "57014", "40P01" ->
                Code.SOURCE_UNAVAILABLE.problem(
                        "it is waiting for another transaction to end", "Look for a long one in pg_stat_activity.");
            case "53300" ->
                Code.SOURCE_UNAVAILABLE.problem(
                        "it has no connection to spare", "Raise max_connections or max_wal_senders.");
            case "53400" ->
                Code.SOURCE_UNFIT.problem(
                        "all replication slots are in use",
                        "Drop one, or raise max_replication_slots and restart the server.");
            case "53100", "53200" -> Code.SOURCE_UNAVAILABLE.problem("it is out of disk space or memory", "Make room.");
            case "42P01", "42703" ->
                Code.SOURCE_UNAVAILABLE.problem(
                        "a table was changed meanwhile", "Nothing to do: Millrace tries again.");
            case "22021", "22P05" ->
                Code.SOURCE_UNFIT.problem(
                        "it holds bytes that are not valid in its encoding",
                        "Correct the row that the server's log names, then repair.");
            default ->
                state.startsWith("08") || state.startsWith("57")
                        ? Code.SOURCE_UNAVAILABLE.problem(
                                "it does not answer",
                                "Check that the server is running, and that its address is right.")
                        : Code.SOURCE_UNFIT.problem("it refused", "See the server's log for the reason.");
        };
    }
}
