/** Moves changes from the queue into targets, and loads, compares and repairs them. Nothing here sleeps or starts a thread. */
@NullMarked
package dev.millrace.replicate;

import org.jspecify.annotations.NullMarked;
