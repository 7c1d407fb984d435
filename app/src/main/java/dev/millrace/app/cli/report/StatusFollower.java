package dev.millrace.app.cli.report;

import dev.millrace.api.Engine;
import dev.millrace.api.NotCopied;
import dev.millrace.api.Replication;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.ProgressBars;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Code;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lets an engine run, and tells of each change of state, until the user or the system asks it to stop. */
public final class StatusFollower {
    private record Reported(State state, @Nullable Code problem, List<NotCopied> notCopied, boolean differs) {}

    private final Output output;
    private final Terminal terminal;
    private final CountDownLatch stop = new CountDownLatch(1);
    private final Map<String, Reported> told = new HashMap<>();

    public StatusFollower(Output output, Terminal terminal) {
        this.output = output;
        this.terminal = terminal;
        terminal.onStop().accept(stop::countDown);
    }

    /** Tells whether nothing was stopped at the end. */
    public boolean follow(Engine engine) {
        Replication replication = engine.replication();
        ProblemReport problems = new ProblemReport(output, engine.dictionary());
        // A timer that runs already is that of the process which owns the dictionary, and not ours to change.
        boolean ownTimer = replication.status().interval() == null;
        if (ownTimer) {
            replication.start(Replication.DEFAULT_INTERVAL);
        }
        output.text("Following changes. Press Ctrl+C to stop.");
        try (ProgressBars bars = new ProgressBars(terminal)) {
            do {
                Status status = replication.status();
                report(status, bars);
                problems.print(status, bars::close);
                if (!output.isQuiet()) {
                    bars.show(status);
                }
            } while (!stopsWithin(ProgressBars.REFRESH));
        }
        boolean well = !replication.status().needsAttention();
        if (ownTimer) {
            replication.stop();
        }
        output.text(
                ownTimer
                        ? "Stopped. The same command carries on from here."
                        : "Replication goes on in the process that owns the dictionary.");
        return well;
    }

    public boolean stopsWithin(Duration time) {
        output.flush();
        try {
            return stop.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return true;
        }
    }

    private void report(Status status, ProgressBars bars) {
        for (SubscriptionStatus one : status.subscriptions()) {
            Reported now = new Reported(
                    one.state(), one.problem() == null ? null : one.problem().code(), one.notCopied(), one.differs());
            Reported last = told.get(one.name());
            // Being behind for a moment is how a busy subscription lives, and no news.
            boolean brief = (one.keepingUp() && wasCaughtUp(one))
                    || (one.state() == State.UNKNOWN && !told.containsKey(one.name()));
            if (!brief && !now.equals(told.put(one.name(), now))) {
                bars.close();
                output.record(StatusReport.fields(status, one));
                output.text("%s  %s: %s".formatted(Wording.of(status.time()), one.name(), StatusReport.state(one)));
                if (last == null || !last.notCopied().equals(one.notCopied())) {
                    StatusReport.printNotCopied(output, one);
                }
            }
        }
    }

    private boolean wasCaughtUp(SubscriptionStatus one) {
        return new Reported(State.CAUGHT_UP, null, one.notCopied(), one.differs()).equals(told.get(one.name()));
    }
}
