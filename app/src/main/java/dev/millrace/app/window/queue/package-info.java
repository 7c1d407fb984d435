/** The queue viewer. */
@NullMarked
package dev.millrace.app.window.queue;

import org.jspecify.annotations.NullMarked;
