package dev.millrace.api.extension;

/** One end of a subscription. */
public enum Side {
    SOURCE,
    TARGET
}
