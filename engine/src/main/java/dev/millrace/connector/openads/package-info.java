/** An OpenADS server as a target, over its own wire protocol. */
@NullMarked
package dev.millrace.connector.openads;

import org.jspecify.annotations.NullMarked;
