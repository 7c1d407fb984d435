/** The frame around the screens: menu, toolbar, tabs, status bar, prompts and notices. */
@NullMarked
package dev.millrace.app.window.shell;

import org.jspecify.annotations.NullMarked;
