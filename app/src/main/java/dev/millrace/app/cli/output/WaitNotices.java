package dev.millrace.app.cli.output;

import dev.millrace.api.Replication;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Says on standard error what a source's server keeps a command waiting for, once for each cause. */
public final class WaitNotices {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private WaitNotices() {}

    public static <T> T during(Output output, Replication replication, Supplier<T> work) {
        // Until the first look at the source, the status has the problems of the last run.
        // The remedy says when the next try is, so only the message tells one cause from another.
        Set<String> known =
                new HashSet<>(waits(replication.status()).map(Problem::message).toList());
        try (ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
            var _ = timer.scheduleWithFixedDelay(
                    () -> waits(replication.status())
                            .filter(wait -> known.add(wait.message()))
                            .forEach(output::waiting),
                    INTERVAL.toMillis(),
                    INTERVAL.toMillis(),
                    TimeUnit.MILLISECONDS);
            return work.get();
        }
    }

    private static Stream<Problem> waits(Status status) {
        return Stream.concat(
                        status.source().troubles().stream().map(SourceHealth.Trouble::problem),
                        status.subscriptions().stream().flatMap(one -> Stream.ofNullable(one.problem())))
                .filter(problem -> problem.code() == Code.SOURCE_UNAVAILABLE);
    }
}
