/** Kafka as a target: a topic per table, and events that commit together with the checkpoint. */
@NullMarked
package dev.millrace.connector.kafka;

import org.jspecify.annotations.NullMarked;
