/** The window: how it starts. Each screen has a package of its own below this one. */
@NullMarked
package dev.millrace.app.window;

import org.jspecify.annotations.NullMarked;
