/** The console, and scripts shown for reading. */
@NullMarked
package dev.millrace.app.window.console;

import org.jspecify.annotations.NullMarked;
