/** The pane that shows and edits the selected item. */
@NullMarked
package dev.millrace.app.window.properties;

import org.jspecify.annotations.NullMarked;
