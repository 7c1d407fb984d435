/** Compare and cutover reports as files, for the window and the command line. */
@NullMarked
package dev.millrace.app.report;

import org.jspecify.annotations.NullMarked;
