/** The source's past as the queue holds it: which moments can be reached, and what all readers of history share. */
@NullMarked
package dev.millrace.flashback;

import org.jspecify.annotations.NullMarked;
