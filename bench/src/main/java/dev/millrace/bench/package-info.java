/** Benchmarks: generated workloads, with Millrace and its peer measured in the same run. */
@NullMarked
package dev.millrace.bench;

import org.jspecify.annotations.NullMarked;
