/** The screen on which a target takes over from its source. */
@NullMarked
package dev.millrace.app.window.cutover;

import org.jspecify.annotations.NullMarked;
