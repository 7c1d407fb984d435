/** What view-models share: text, work off the FX thread, and windows onto long lists. No controls. */
@NullMarked
package dev.millrace.app.window.support;

import org.jspecify.annotations.NullMarked;
