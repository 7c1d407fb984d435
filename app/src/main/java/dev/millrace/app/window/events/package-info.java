/** A dictionary's event log. */
@NullMarked
package dev.millrace.app.window.events;

import org.jspecify.annotations.NullMarked;
