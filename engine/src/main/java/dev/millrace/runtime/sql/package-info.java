/** The replication procedures and single-table SQL, as a thin layer of text over the engine API. */
@NullMarked
package dev.millrace.runtime.sql;

import org.jspecify.annotations.NullMarked;
