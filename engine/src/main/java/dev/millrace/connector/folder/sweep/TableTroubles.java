package dev.millrace.connector.folder.sweep;

import dev.millrace.api.SourceHealth;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.RowKey;
import dev.millrace.connector.folder.read.DuplicateKeyException;
import dev.millrace.connector.folder.read.FileWatch;
import dev.millrace.connector.folder.read.SourceIndexTags;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.read.UnstableReadException;
import dev.millrace.connector.folder.schema.KeyFinder;
import dev.millrace.connector.folder.shadow.Shadow;
import dev.millrace.connector.folder.shadow.ShadowReads;
import dev.millrace.disk.Disk;
import dev.millrace.spi.Source;
import dev.millrace.xbase.lock.LockScheme;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What keeps one table or some of its rows from being captured, and when that is worth showing. */
final class TableTroubles {
    /** How long a lock or a blank key may stay before it is reported. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(5);

    private final Disk disk;
    private final Source.Published published;
    private final DelayedProblem waiting = new DelayedProblem();
    private final DelayedProblem blankKeys = new DelayedProblem();
    private final DelayedProblem parents = new DelayedProblem();
    private @Nullable Problem problem;
    private long unkeyed;

    TableTroubles(Disk disk, Source.Published published) {
        this.disk = disk;
        this.published = published;
    }

    /** Whether the last look failed for another reason than a program at work. */
    boolean hasProblem() {
        return problem != null;
    }

    boolean hasJustMetProgram() {
        return waiting.sightings == 1;
    }

    /** A look has ended with some records held, as the one before it did with others. */
    void looked(List<Long> heldBefore, List<Long> held, Instant now) {
        problem = null;
        if (Collections.disjoint(new HashSet<>(heldBefore), held)) {
            waiting.clear();
        }
        if (!held.isEmpty()) {
            waiting.note(
                    LockScheme.waitingFor("record %d of table %s".formatted(held.getFirst(), name()))
                            .problem(),
                    now);
        }
    }

    void failed(ProblemException failure, Instant now) {
        if (failure instanceof UnstableReadException) {
            problem = null;
            waiting.note(failure.problem(), now);
        } else {
            problem = failure.problem();
            waiting.clear();
        }
    }

    void noteWaits(Set<RowKey> before, Map<RowKey, ParentWaits.Wait> next, Instant now) {
        if (Collections.disjoint(before, next.keySet())) {
            parents.clear();
        }
        next.values().stream()
                .flatMap(wait -> wait.blockers().stream())
                .findAny()
                .ifPresent(blocker -> parents.note(
                        LockScheme.waitingFor(
                                        "a locked or unread record of table %s, to which %d row(s) of table %s may belong"
                                                .formatted(blocker.table(), next.size(), name()))
                                .problem(),
                        now));
    }

    /** Has a duplicate's problem offer another key. The search reads the table, so it is not repeated for the same pair. */
    ProblemException withKeyOffer(SourceTable live, ProblemException failure) {
        if (!(failure instanceof DuplicateKeyException)) {
            return failure;
        }
        String message = failure.problem().message();
        if (problem != null && problem.message().equals(message)) {
            return new ProblemException(problem);
        }
        try {
            KeyFinder keys = new KeyFinder(live, new SourceIndexTags(disk));
            return Code.DUPLICATE_KEY.exception(message, keys.remedyForDuplicate(published.identity()));
        } catch (ProblemException noOffer) {
            return failure;
        }
    }

    void noteBlankKeys(Shadow shadow, Instant now) throws IOException {
        long count = shadow.state().counts().unkeyed();
        if (count == 0) {
            blankKeys.clear();
        } else if (count != unkeyed) {
            blankKeys.note(
                    Code.BLANK_KEY.problem(
                            "Table %s has %d live record(s) with a blank %s, such as record %d. They reach no target."
                                    .formatted(
                                            name(),
                                            count,
                                            String.join(", ", shadow.schema().keyNames()),
                                            ShadowReads.firstUnkeyed(shadow)),
                            "Fill in their keys or delete them."),
                    now);
        }
        unkeyed = count;
    }

    /** Adds its troubles to a list. A thorough pass has no time to see what stays, and tells all. */
    void report(Instant now, boolean thorough, List<SourceHealth.Trouble> troubles) {
        // Questions are reported from where they are stored.
        if (problem != null && problem.code().effect() != Code.Effect.ASKS) {
            troubles.add(new SourceHealth.Trouble(name(), problem));
        }
        waiting.report(now, thorough && waiting.sightings > 1, troubles);
        parents.report(now, thorough, troubles);
        blankKeys.report(now, thorough, troubles);
    }

    private String name() {
        return published.table().name();
    }

    /** A problem that is normal for a moment. */
    private final class DelayedProblem {
        private @Nullable Problem problem;
        private Instant since = Instant.EPOCH;
        private int sightings;
        private boolean shown;

        void note(Problem found, Instant now) {
            since = problem == null ? now : since;
            problem = found;
            sightings = Math.min(sightings + 1, 2);
        }

        void clear() {
            problem = null;
            sightings = 0;
            shown = false;
        }

        void report(Instant now, boolean atOnce, List<SourceHealth.Trouble> troubles) {
            if (problem != null && (shown || atOnce || FileWatch.apart(since, now, GRACE_PERIOD))) {
                shown = true;
                troubles.add(new SourceHealth.Trouble(name(), problem));
            }
        }
    }
}
