/** Tables that wait in the target, for an answer about a schema change or because they were set aside, while the rest flow. */
@NullMarked
package dev.millrace.hold;

import org.jspecify.annotations.NullMarked;
