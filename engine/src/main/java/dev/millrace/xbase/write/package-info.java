/** Writes transactions into tables that other programs have open, whole or not at all, through an intent journal. */
@NullMarked
package dev.millrace.xbase.write;

import org.jspecify.annotations.NullMarked;
