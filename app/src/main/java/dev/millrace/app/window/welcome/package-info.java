/** What the window shows while nothing is open. */
@NullMarked
package dev.millrace.app.window.welcome;

import org.jspecify.annotations.NullMarked;
