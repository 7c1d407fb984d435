/** What is open in the window, and what can be done to it from any screen. No controls. */
@NullMarked
package dev.millrace.app.window.workspace;

import org.jspecify.annotations.NullMarked;
