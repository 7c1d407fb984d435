/** Wires rewind, history and the timeline into an engine. */
@NullMarked
package dev.millrace.runtime.flashback;

import org.jspecify.annotations.NullMarked;
