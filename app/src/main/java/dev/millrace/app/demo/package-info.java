/** An invented shop that keeps itself busy, for a first look at replication. */
@NullMarked
package dev.millrace.app.demo;

import org.jspecify.annotations.NullMarked;
