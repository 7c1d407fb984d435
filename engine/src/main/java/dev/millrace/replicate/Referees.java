package dev.millrace.replicate;

import dev.millrace.api.extension.Conflict;
import dev.millrace.api.extension.Resolution;
import dev.millrace.replicate.conflict.ConflictLog;
import dev.millrace.replicate.conflict.Judge;
import dev.millrace.replicate.conflict.Lane;
import dev.millrace.replicate.conflict.OneWay;
import dev.millrace.replicate.conflict.Referee;
import dev.millrace.replicate.twoway.Branch;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one subscription keeps about conflicts from one connection to the next, and gives each its {@link Referee}. */
public final class Referees {
    private final ConflictLog log;
    private @Nullable Branch branch;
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

    /** Sets the way back, which is used while the subscription is two-way. */
    public void sendBackFrom(Branch target) {
        branch = target;
    }

    Referee open(Lane lane, Assignment assignment) {
        Judge judge = new Judge(log, assignment.subscription(), conflict -> arbiter.apply(conflict));
        return assignment.subscription().twoWay()
                ? Objects.requireNonNull(branch, "a two-way subscription has a branch")
                        .referee(lane, judge, assignment.articles())
                : new OneWay(lane, judge, assignment.articles());
    }
}
