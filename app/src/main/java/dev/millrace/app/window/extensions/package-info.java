/** The screen that adds, orders and configures a subscription's extensions. */
@NullMarked
package dev.millrace.app.window.extensions;

import org.jspecify.annotations.NullMarked;
