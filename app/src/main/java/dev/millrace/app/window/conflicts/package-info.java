/** Rows that both sides changed: who won, and the way to choose again. */
@NullMarked
package dev.millrace.app.window.conflicts;

import org.jspecify.annotations.NullMarked;
