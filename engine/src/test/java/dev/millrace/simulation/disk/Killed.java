package dev.millrace.simulation.disk;

/** Unwinds a process that has died. It is an error so that the code under test does not handle it. */
public final class Killed extends Error {
    public Killed() {
        super("killed", null, false, false);
    }
}
