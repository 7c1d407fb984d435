/** The command line: one class for each command, which asks the engine and prints the answer. */
@NullMarked
package dev.millrace.app.cli;

import org.jspecify.annotations.NullMarked;
