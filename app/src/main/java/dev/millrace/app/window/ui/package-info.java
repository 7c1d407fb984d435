/** The controls and bindings that screens share. */
@NullMarked
package dev.millrace.app.window.ui;

import org.jspecify.annotations.NullMarked;
