/** Jobs in shapes that nothing was tuned to, each timed in a small heap. */
@NullMarked
package dev.millrace.bench.shapes;

import org.jspecify.annotations.NullMarked;
