/** Every replication that this user has, open or not. */
@NullMarked
package dev.millrace.app.window.home;

import org.jspecify.annotations.NullMarked;
