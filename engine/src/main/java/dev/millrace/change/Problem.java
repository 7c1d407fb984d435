package dev.millrace.change;

/** What went wrong and what to do, in the same words in the window, the command line and the log. No row values. */
public record Problem(Code code, String message, String remedy) {
    @Override
    public String toString() {
        return message + " " + remedy;
    }
}
