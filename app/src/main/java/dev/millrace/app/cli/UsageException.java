package dev.millrace.app.cli;

/** The arguments parse, but make no sense together. */
final class UsageException extends RuntimeException {
    UsageException(String message) {
        super(message);
    }
}
