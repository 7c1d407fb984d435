/** Wires the parts together, and owns all threads: the implementation of {@code dev.millrace.api}. */
@NullMarked
package dev.millrace.runtime;

import org.jspecify.annotations.NullMarked;
