/** What differs between systems in how this program is started and talked to. */
@NullMarked
package dev.millrace.app.system;

import org.jspecify.annotations.NullMarked;
