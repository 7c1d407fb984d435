/** Proof that a target equals its source: compare, repair, and the checklist of a cutover. */
@NullMarked
package dev.millrace.app.window.compare;

import org.jspecify.annotations.NullMarked;
