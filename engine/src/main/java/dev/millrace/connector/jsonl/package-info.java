/** A file of events, one to a line: the model of a target without transactions. */
@NullMarked
package dev.millrace.connector.jsonl;

import org.jspecify.annotations.NullMarked;
