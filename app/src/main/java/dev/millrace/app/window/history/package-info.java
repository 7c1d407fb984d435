/** The timeline of changes, a row's history, and the dialogs that undo and restore. */
@NullMarked
package dev.millrace.app.window.history;

import org.jspecify.annotations.NullMarked;
