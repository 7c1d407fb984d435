/** Runs the real capture, queue, apply and writer code over a simulated disk, through crashes chosen by a seed. */
@NullMarked
package dev.millrace.simulation;

import org.jspecify.annotations.NullMarked;
