/** What holds a subscription up, the decisions that free it, and the log of those made. */
@NullMarked
package dev.millrace.app.window.fix;

import org.jspecify.annotations.NullMarked;
