package dev.millrace.api.extension;

/** Thrown by an extension whose own system is away. The subscription waits and tries again, where it would stop. */
public final class TryLaterException extends Exception {
    public TryLaterException(Throwable cause) {
        super(cause);
    }
}
