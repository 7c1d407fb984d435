/** The New replication wizard: source, tables, target, and the check before the start. */
@NullMarked
package dev.millrace.app.window.wizard;

import org.jspecify.annotations.NullMarked;
