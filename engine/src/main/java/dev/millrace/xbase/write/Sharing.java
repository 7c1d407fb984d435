package dev.millrace.xbase.write;

import dev.millrace.xbase.lock.LockScheme;

/**
 * What the files do not say about the programs with which we share them.
 *
 * @param collation the order of their index keys, or empty to find it out from the indexes
 */
public record Sharing(LockScheme locks, String collation) {
    public static final Sharing UNKNOWN = new Sharing(LockScheme.ANY, "");
}
