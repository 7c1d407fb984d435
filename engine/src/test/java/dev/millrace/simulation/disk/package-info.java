/** A file system in memory that knows what has been synced, and loses the rest as real ones do. */
@NullMarked
package dev.millrace.simulation.disk;

import org.jspecify.annotations.NullMarked;
