/** The application: a command line and a window over the engine API. */
@NullMarked
package dev.millrace.app;

import org.jspecify.annotations.NullMarked;
