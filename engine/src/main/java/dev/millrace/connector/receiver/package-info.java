/** A target across the network: {@link dev.millrace.api.Target} over TLS, with its client and its server. */
@NullMarked
package dev.millrace.connector.receiver;

import org.jspecify.annotations.NullMarked;
