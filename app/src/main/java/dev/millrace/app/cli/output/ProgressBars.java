package dev.millrace.app.cli.output;

import dev.millrace.api.Progress;
import dev.millrace.api.Replication;
import dev.millrace.api.Status;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import org.jspecify.annotations.Nullable;

/** A bar on standard error for the load, compare or repair under way. There is none unless a person is watching. */
public final class ProgressBars implements AutoCloseable {
    public static final Duration REFRESH = Duration.ofMillis(200);
    private static final int WIDTH = 79;

    private final Terminal terminal;
    private @Nullable ProgressBar bar;
    private String title = "";

    public ProgressBars(Terminal terminal) {
        this.terminal = terminal;
    }

    public static <T> T during(Terminal terminal, Replication replication, Supplier<T> work) {
        return during(terminal, () -> progressIn(replication.status()), work);
    }

    public static <T> T during(Terminal terminal, Supplier<Optional<Progress>> progress, Supplier<T> work) {
        if (terminal.console() == null) {
            return work.get();
        }
        try (ProgressBars bars = new ProgressBars(terminal);
                ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor()) {
            var _ = timer.scheduleWithFixedDelay(
                    () -> bars.show(progress.get().orElse(null)),
                    REFRESH.toMillis(),
                    REFRESH.toMillis(),
                    TimeUnit.MILLISECONDS);
            return work.get();
        }
    }

    public void show(Status status) {
        show(progressIn(status).orElse(null));
    }

    private static Optional<Progress> progressIn(Status status) {
        return status.subscriptions().stream()
                .flatMap(one -> Stream.ofNullable(one.progress()))
                .findFirst();
    }

    private synchronized void show(@Nullable Progress progress) {
        String next = progress == null ? "" : Output.escaped(Wording.of(progress.work()) + " " + progress.table());
        if (!next.equals(title)) {
            close();
        }
        if (progress == null || terminal.console() == null) {
            return;
        }
        if (bar == null) {
            title = next;
            bar = new ProgressBarBuilder()
                    .setTaskName(title)
                    .setInitialMax(progress.total())
                    .setUpdateIntervalMillis((int) REFRESH.toMillis())
                    .setConsumer(new ConsoleProgressBarConsumer(
                            new PrintStream(terminal.err(), true, StandardCharsets.UTF_8), WIDTH))
                    .clearDisplayOnFinish()
                    .build();
        }
        bar.maxHint(progress.total()).stepTo(progress.done());
    }

    @Override
    public synchronized void close() {
        if (bar != null) {
            bar.close();
            bar = null;
        }
    }
}
