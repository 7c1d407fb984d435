/** Files, syncs and locks. Everything durable goes through here, so that crashes can be simulated beneath it. */
@NullMarked
package dev.millrace.disk;

import org.jspecify.annotations.NullMarked;
