/** Finds a table's records by key, whatever index files it has. */
@NullMarked
package dev.millrace.xbase.keys;

import org.jspecify.annotations.NullMarked;
