/** Lets other processes use a running engine, by passing the API's calls over a Unix-domain socket. */
@NullMarked
package dev.millrace.runtime.attach;

import org.jspecify.annotations.NullMarked;
