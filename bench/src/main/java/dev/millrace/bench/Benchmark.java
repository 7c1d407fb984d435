package dev.millrace.bench;

import java.nio.file.Path;

/**
 * One workload. {@link Bench} finds every class of this package whose name ends in {@code Benchmark}, so that
 * {@code QueueBenchmark} runs as {@code queue}. It needs a constructor without arguments.
 */
interface Benchmark {
    /** Measures, checks that the result is right, and reports. The folder is empty, and is removed afterwards. */
    void run(Path folder, Report report) throws Exception;
}
