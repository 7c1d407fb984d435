package dev.millrace.app.window.workspace;

import dev.millrace.change.Code;

/** Work under way, as the status bar shows it. */
public final class Job {
    private final String label;
    private final boolean cancellable;
    private volatile double share = -1;
    private volatile boolean cancelled;

    Job(String label, boolean cancellable) {
        this.label = label;
        this.cancellable = cancellable;
    }

    public String label() {
        return label;
    }

    public boolean cancellable() {
        return cancellable;
    }

    /** How much is done, from 0 to 1, or negative if nobody knows. */
    public double share() {
        return share;
    }

    public void cancel() {
        cancelled = true;
    }

    /** For the worker, which ends here if it has been cancelled. */
    public void reached(double done) {
        if (cancelled) {
            throw Code.CANCELLED.exception(label, "");
        }
        share = done;
    }
}
