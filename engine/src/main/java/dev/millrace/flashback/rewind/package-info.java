/** Rebuilds tables as they were, from today's rows and the before images since. */
@NullMarked
package dev.millrace.flashback.rewind;

import org.jspecify.annotations.NullMarked;
