/** Reverses a span of history in the source. */
@NullMarked
package dev.millrace.flashback.undo;

import org.jspecify.annotations.NullMarked;
