package dev.millrace.replicate;

import dev.millrace.api.Article;

/**
 * Which clashes a change settles by itself.
 *
 * @param insert an insert whose key exists overwrites
 * @param update an update that finds no row inserts
 * @param all also, a delete may find no row, and whatever rows are in the way go
 */
record Leniency(boolean insert, boolean update, boolean all) {
    static final Leniency NONE = new Leniency(false, false, false);
    static final Leniency ALL = new Leniency(true, true, true);

    static Leniency of(Article.Merging merging) {
        return merging.equals(Article.Merging.NONE) ? NONE : new Leniency(merging.insert(), merging.update(), false);
    }

    boolean isStrict() {
        return !insert && !update;
    }
}
