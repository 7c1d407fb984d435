package dev.millrace.replicate.extension;

/** Unwinds a thread that was given up in an extension's code. Its connection is another thread's to close. */
public final class Abandoned extends Error {
    Abandoned() {}
}
