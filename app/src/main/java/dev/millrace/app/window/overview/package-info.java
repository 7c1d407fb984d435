/** The overview: totals, the topology, and the last hour. */
@NullMarked
package dev.millrace.app.window.overview;

import org.jspecify.annotations.NullMarked;
