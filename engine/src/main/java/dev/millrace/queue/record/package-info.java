/** The framing that our queue shares with OpenADS's: a header, a payload and a checksum. */
@NullMarked
package dev.millrace.queue.record;

import org.jspecify.annotations.NullMarked;
