/** The command palette: any command or name, by typing a part of it. */
@NullMarked
package dev.millrace.app.window.palette;

import org.jspecify.annotations.NullMarked;
