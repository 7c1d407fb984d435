/** The tree of open dictionaries and all that they define. */
@NullMarked
package dev.millrace.app.window.tree;

import org.jspecify.annotations.NullMarked;
