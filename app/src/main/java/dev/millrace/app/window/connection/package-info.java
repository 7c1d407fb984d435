/** The fields that name a target, as the wizard and a subscription's properties both show them. */
@NullMarked
package dev.millrace.app.window.connection;

import org.jspecify.annotations.NullMarked;
