/** The list of alerts, and the settings that raise them. */
@NullMarked
package dev.millrace.app.window.alerts;

import org.jspecify.annotations.NullMarked;
