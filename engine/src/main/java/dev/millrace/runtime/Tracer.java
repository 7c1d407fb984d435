package dev.millrace.runtime;

import dev.millrace.api.Monitor.Hop;
import dev.millrace.change.Commit;
import dev.millrace.replicate.Upstream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Times an empty transaction on its way from the source into each target's checkpoint. */
final class Tracer {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final Upstream upstream;
    private final Roster roster;
    private final Capturer capturer;

    Tracer(Upstream upstream, Roster roster, Capturer capturer) {
        this.upstream = upstream;
        this.roster = roster;
        this.capturer = capturer;
    }

    List<Hop> trace() {
        long start = System.nanoTime();
        boolean more = true;
        while (more) {
            more = capturer.step() && !capturer.hasLooked();
        }
        long lsn = upstream.source().mark().lsn();
        long queued = System.nanoTime();
        List<Runner> runners = roster.all().stream()
                .filter(runner -> runner.wiring().enabled())
                .toList();
        Map<Runner, Duration> took = new ConcurrentHashMap<>();
        Waits.inParallel(runners, runner -> {
            if (arrives(runner, lsn, queued + PATIENCE.toNanos())) {
                took.put(runner, Duration.ofNanos(System.nanoTime() - queued));
            }
        });
        return Stream.concat(
                        Stream.of(new Hop("source", "queue", Duration.ofNanos(queued - start))),
                        runners.stream().map(runner -> new Hop("queue", runner.name(), took.get(runner))))
                .toList();
    }

    private static boolean arrives(Runner runner, long lsn, long deadlineNanos) {
        while (System.nanoTime() - deadlineNanos < 0) {
            boolean more =
                    runner.locked(() -> runner.mayApply() && runner.applier().step());
            Commit position = runner.applier().view().position();
            if (position != null && position.lsn() >= lsn) {
                return true;
            }
            if (!more) {
                return false;
            }
        }
        return false;
    }
}
