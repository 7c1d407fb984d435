package dev.millrace.change;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Carries a {@link Problem}. It takes no cause, because the text of a driver's exception may quote a row. */
public class ProblemException extends RuntimeException {
    private final Problem problem;
    private String table = "";

    public ProblemException(Problem problem) {
        super(problem.toString());
        this.problem = problem;
    }

    /** A failed read or write of one of our own files. {@code doing} reads like "write the queue". */
    public static ProblemException io(String doing, IOException cause) {
        if (cause.getCause() instanceof ProblemException known) {
            return known;
        }
        String reason = switch (cause) {
            case NoSuchFileException missing -> missing.getFile() + " does not exist";
            case AccessDeniedException denied -> "no permission for " + denied.getFile();
            default -> String.valueOf(cause.getMessage());
        };
        return Code.IO_FAILED.exception(
                "Could not %s: %s.".formatted(doing, reason),
                "Check the path, its permissions and the free space on its disk.");
    }

    public Problem problem() {
        return problem;
    }

    /** Notes that the failure lies in one table, so that others need not wait for it. Returns this exception. */
    public ProblemException inTable(String name) {
        table = name;
        return this;
    }

    /** The source's or the target's name of the one table in which it lies, or empty. */
    public String table() {
        return table;
    }

    public Code code() {
        return problem.code();
    }
}
