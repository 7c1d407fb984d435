/** All that an extension is built against, together with {@code dev.millrace.change}. */
@NullMarked
package dev.millrace.api.extension;

import org.jspecify.annotations.NullMarked;
