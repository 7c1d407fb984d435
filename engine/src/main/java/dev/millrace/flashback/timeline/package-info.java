/** Counts of changes by table and second, for the timeline and the notice of a mass change. */
@NullMarked
package dev.millrace.flashback.timeline;

import org.jspecify.annotations.NullMarked;
