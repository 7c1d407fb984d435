/** Long lists of tables to tick, as the wizard and "Add tables" both show them. */
@NullMarked
package dev.millrace.app.window.ticks;

import org.jspecify.annotations.NullMarked;
