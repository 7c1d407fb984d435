/** All that programs may use, together with {@code dev.millrace.change}. Start at {@link dev.millrace.api.Millrace}. */
@NullMarked
package dev.millrace.api;

import org.jspecify.annotations.NullMarked;
