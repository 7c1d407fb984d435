package dev.millrace.api.extension;

/** What a callback asks of its subscription. */
public enum Answer {
    PROCEED,
    /** Leave out what the event announces. Where nothing can be left out, it means proceed. */
    SKIP,
    /** Stop the subscription ahead of the transaction under way, until someone resumes it. */
    SHUT_DOWN
}
