/** The values that every layer shares: rows, schemas, changes, checkpoints and problems. */
@NullMarked
package dev.millrace.change;

import org.jspecify.annotations.NullMarked;
