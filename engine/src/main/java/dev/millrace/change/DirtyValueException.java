package dev.millrace.change;

/** A cell spells no value. The message names the table and column, never the bytes. */
public final class DirtyValueException extends ProblemException {
    private final Dirt dirt;

    public DirtyValueException(Dirt dirt, Problem problem) {
        super(problem);
        this.dirt = dirt;
    }

    public Dirt dirt() {
        return dirt;
    }
}
