/** Reads a span of history: its net changes, its effects, and one row's versions. */
@NullMarked
package dev.millrace.flashback.span;

import org.jspecify.annotations.NullMarked;
