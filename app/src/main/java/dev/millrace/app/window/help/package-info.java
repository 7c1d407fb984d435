/** The manual, in a window of its own. */
@NullMarked
package dev.millrace.app.window.help;

import org.jspecify.annotations.NullMarked;
