package dev.millrace.api;

/** What the DBA can say to the question of a {@link Hold}. */
public enum HoldAnswer {
    /** The table is right as it now stands, and the copies follow it. */
    APPROVE,
    /** Two-way only: the table gets back the rows that it had, and that the other site still has. */
    BRING_FORWARD,
    /** The records in question are not rows, and reach no copy. */
    IGNORE,
    /** A schema change is made in the target, but the columns that it would drop or narrow stay, with their values. */
    KEEP_COLUMNS,
    /** A column that went and one that came are the same, so the target renames it and keeps its values. */
    RENAME,
    /** A table that was set aside is brought up to date, and gets changes again. */
    BRING_BACK
}
