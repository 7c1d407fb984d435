package dev.millrace.replicate;

import dev.millrace.api.extension.Conflict;
import dev.millrace.api.extension.Resolution;
import dev.millrace.replicate.conflict.ConflictLog;
import dev.millrace.replicate.conflict.Judge;
import dev.millrace.replicate.conflict.Lane;
import dev.millrace.replicate.conflict.OneWay;
import dev.millrace.replicate.conflict.Referee;
import java.nio.file.Path;
import java.util.function.Function;

/** What one subscription keeps about conflicts from one connection to the next, and gives each its {@link Referee}. */
public final class Referees {
    private final ConflictLog log;
    private Function<Conflict, Resolution> arbiter = _ -> Resolution.UNDECIDED;

    Referees(Upstream upstream, Path folder) {
        log = new ConflictLog(upstream.disk(), upstream.clock(), folder);
    }

    /** Any thread may read it. */
    public ConflictLog log() {
        return log;
    }

    /** Sets who answers for the rule that asks an extension. It may be asked again about the same conflict. */
    public void askOnConflict(Function<Conflict, Resolution> extensions) {
        arbiter = extensions;
    }

    Referee open(Lane lane, Assignment assignment) {
        Judge judge = new Judge(log, assignment.subscription(), conflict -> arbiter.apply(conflict));
        return new OneWay(lane, judge, assignment.articles());
    }
}
