/** Finds and sorts a source table's rows for a person to look at. */
@NullMarked
package dev.millrace.runtime.browse;

import org.jspecify.annotations.NullMarked;
