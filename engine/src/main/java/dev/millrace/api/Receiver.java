package dev.millrace.api;

/** Serves one target to senders elsewhere, until it is closed. */
public interface Receiver extends AutoCloseable {
    int DEFAULT_PORT = 7457;

    /** What a sender takes as its target. It holds the token, so treat it as a password. */
    String address();

    /** Waits for the writes under way. What is not committed is rolled back, and senders send it again. */
    @Override
    void close();
}
