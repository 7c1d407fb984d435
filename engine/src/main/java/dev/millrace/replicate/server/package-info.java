/** What a connector that reads a database server and one that writes to it both need. */
@NullMarked
package dev.millrace.replicate.server;

import org.jspecify.annotations.NullMarked;
