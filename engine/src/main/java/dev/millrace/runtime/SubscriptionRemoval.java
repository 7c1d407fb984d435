package dev.millrace.runtime;

import dev.millrace.api.DropReport;
import dev.millrace.api.Edit;
import dev.millrace.api.Publication;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.catalog.Catalog;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.FileTrees;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.subscription.SubscriptionRunner;
import dev.millrace.spi.SourceContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link dev.millrace.api.Engine#drop}. A definition goes only after what it left in other systems, so that a
 * drop that was cut short can be run again.
 */
final class SubscriptionRemoval {
    private final SourceContext context;
    private final Catalog catalog;
    private final SubscriptionManager subscriptions;
    private final LocalReplication replication;
    private final boolean force;
    private final List<Problem> leftovers = new ArrayList<>();

    SubscriptionRemoval(
            SourceContext context,
            Catalog catalog,
            SubscriptionManager subscriptions,
            LocalReplication replication,
            boolean force) {
        this.context = context;
        this.catalog = catalog;
        this.subscriptions = subscriptions;
        this.replication = replication;
        this.force = force;
    }

    DropReport drop(String subscription) {
        catalog.refresh();
        // Read first, since a server that is out of reach will not say.
        SourceHealth.Retention slot = replication.status().source().retention();
        List<SubscriptionRunner> runners =
                subscription.isEmpty() ? subscriptions.all() : List.of(subscriptions.named(subscription));
        if (subscriptions.moved().isPresent()) {
            throw Code.STATE_MOVED.exception(
                    "This may be a copy of a dictionary, and a drop would remove the original's checkpoints.",
                    "If it was moved here, resume it first. If it is a copy, delete its files.");
        }
        // A refusal about one must come before any is gone.
        if (runners.size() > 1 && !force) {
            replication.inParallel(runners, this::requireNothingUnsent);
        }
        List<DropReport.Dropped> dropped = new ArrayList<>();
        for (SubscriptionRunner runner : runners) {
            replication.inParallel(List.of(runner), _ -> dropped.add(remove(runner)));
        }
        if (subscription.isEmpty()) {
            catalog.apply(catalog.definitions().publications().stream()
                    .filter(Publication::keepsHistory)
                    .<Edit>map(publication ->
                            new Edit.AlterPublication(publication.name(), publication.withKeepsHistory(false)))
                    .toList());
        }
        boolean released = subscriptions.all().isEmpty()
                && !catalog.definitions().recordsHistory()
                && context.source().burdensItsServer()
                && releaseSource(slot);
        return new DropReport(List.copyOf(dropped), released, false, List.copyOf(leftovers));
    }

    private boolean releaseSource(SourceHealth.@Nullable Retention slot) {
        return attempt(
                "No subscription is left, but the source may still keep its WAL for %s."
                        .formatted(slot == null ? "our replication slot" : "slot " + slot.slot()),
                "Drop the slot and our publication on that server by hand, or its disk will fill.",
                replication::dropSlot);
    }

    private DropReport.Dropped remove(SubscriptionRunner runner) {
        String name = runner.name();
        boolean wasPaused = runner.task().state().isPaused();
        replication.pause(name);
        long undelivered = replication
                .status()
                .subscription(name)
                .map(SubscriptionStatus::behind)
                .orElse(0L);
        try {
            requireNothingUnsent(runner);
            attempt(
                    "The checkpoint of %s is still in its target.".formatted(name),
                    "It does no harm there.",
                    () -> removeCheckpoint(runner));
        } catch (ProblemException refused) {
            if (!wasPaused) {
                replication.resume(name);
            }
            throw refused;
        }
        attempt(
                "The way back of %s could not be removed, and may hold a replication slot in its target."
                        .formatted(name),
                "If the target is a server, drop that slot by hand, or its disk will fill.",
                () -> runner.run(runner.branch()::remove));
        catalog.apply(new Edit.DropSubscription(name));
        try {
            FileTrees.delete(context.disk(), runner.folder());
        } catch (IOException e) {
            leftovers.add(ProblemException.io("delete " + runner.folder(), e).problem());
        }
        return new DropReport.Dropped(name, runner.config().subscription().target(), undelivered);
    }

    private void requireNothingUnsent(SubscriptionRunner runner) {
        attempt(
                "The target of %s may have edits that the source has not got.".formatted(runner.name()),
                "Those edits stay in the target alone.",
                () -> {
                    long unsent = runner.locked(runner.branch()::unsentEdits);
                    if (unsent > 0) {
                        throw Code.STILL_IN_USE.exception(
                                "%,d edited %s not been sent.".formatted(unsent, unsent == 1 ? "row has" : "rows have"),
                                "Stop the target's programs, and run millrace process to send them.");
                    }
                });
    }

    private void removeCheckpoint(SubscriptionRunner runner) {
        if (!runner.removeCheckpoint()) {
            leftovers.add(Code.NOT_SUPPORTED.problem(
                    "The checkpoint of %s cannot be removed from this kind of target.".formatted(runner.name()),
                    "It does no harm. To delete it there, look for the id %s."
                            .formatted(runner.config().target().subscriptionId())));
        }
    }

    /** A step that fails refuses the drop or, under force, becomes a leftover and gives false. */
    private boolean attempt(String ifFailed, String remedyIfForced, Runnable step) {
        try {
            step.run();
            return true;
        } catch (ProblemException failure) {
            Problem cause = failure.problem();
            String message = ifFailed + " " + cause.message();
            if (!force) {
                throw cause.code()
                        .exception(message, cause.remedy() + " Then drop again, or accept this with --force.");
            }
            leftovers.add(cause.code().problem(message, remedyIfForced));
            return false;
        }
    }
}
