/** The endurance run: a real service under load and mishaps, held against a model of its rows. */
@NullMarked
package dev.millrace.bench.endure;

import org.jspecify.annotations.NullMarked;
