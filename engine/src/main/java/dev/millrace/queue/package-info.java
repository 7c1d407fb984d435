/** The durable queue of committed changes, the tailer of OpenADS's queue, and the viewer for both. */
@NullMarked
package dev.millrace.queue;

import org.jspecify.annotations.NullMarked;
