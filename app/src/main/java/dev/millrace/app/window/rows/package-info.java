/** A table's rows: browsing, editing in a transaction, and one row's history. */
@NullMarked
package dev.millrace.app.window.rows;

import org.jspecify.annotations.NullMarked;
