/** The grid of one subscription's tables. */
@NullMarked
package dev.millrace.app.window.tables;

import org.jspecify.annotations.NullMarked;
