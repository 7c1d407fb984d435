package dev.millrace.runtime.subscription;

import dev.millrace.api.NotCopied;
import dev.millrace.api.Progress;
import dev.millrace.apply.table.SubscribedArticles;
import dev.millrace.apply.table.SyncEvent;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.apply.table.TableRoutes;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.schema.SchemaSync;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.spi.Target;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.sync.TableChoice;
import dev.millrace.twoway.Branch;
import dev.millrace.twoway.SiteConnector;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Loads a source that stands still into an empty target, as a subscription would, and leaves no checkpoint there. */
public final class OneTimeLoad implements AutoCloseable {
    private static final SiteConnector NO_WAY_BACK = new SiteConnector() {
        @Override
        public Source openBranch(Path state, ChangeQueue queue) {
            throw TwoWayTarget.notTwoWay();
        }

        @Override
        public TwoWayTarget openHub(Path state) {
            throw TwoWayTarget.notTwoWay();
        }
    };

    private final SourceContext context;
    private final SubscribedArticles subscribed;
    private final Supplier<Target> connector;
    private final SubscriptionTask task;

    /** {@code folder} is for its state, which need not last. A checkpoint that the target has is from a load that broke off. */
    public OneTimeLoad(SourceContext context, Path folder, SubscribedArticles subscribed, Supplier<Target> connector) {
        this.context = context;
        this.subscribed = subscribed;
        this.connector = connector;
        SubscriptionFeatures features = new SubscriptionFeatures(
                context,
                folder,
                folder.resolve("none.add"),
                subscribed.subscription(),
                new Branch(context, folder, NO_WAY_BACK),
                (_, _) -> {});
        task = new SubscriptionTask(context, folder, subscribed, features, connector);
    }

    /** Any thread may ask. */
    public @Nullable Progress progress() {
        return task.progress().progress();
    }

    /** Returns the indexes and the like that the target did not get. {@code betweenSteps} may end it by throwing. */
    public List<NotCopied> run(Runnable betweenSteps) {
        if (brokeOffBefore()) {
            task.restart(SyncEvent.EMPTIED, true, TableChoice.ALL);
        }
        do {
            betweenSteps.run();
            task.step();
            Problem problem = Optional.ofNullable(task.state().waitingFor())
                    .orElseGet(() -> task.state().stoppedBy());
            if (problem != null) {
                throw new ProblemException(problem);
            }
        } while (!task.view().inStep());
        List<NotCopied> lacking = task.writing(session -> {
            session.writer().advanceCounters();
            SchemaSync schema = session.writer().schema();
            return schema.cutover().makeObjects(schema).lacking();
        });
        task.disconnect();
        try (Target target = connector.get()) {
            target.removeCheckpoint();
        }
        return lacking;
    }

    @Override
    public void close() {
        task.close();
    }

    /** Refuses a target that has rows, or lacks columns, in any of the tables, unless they are our own. */
    private boolean brokeOffBefore() {
        try (Target target = connector.get()) {
            if (target.checkpoint().isPresent()) {
                return true;
            }
            for (TableRoute route : new TableRoutes(subscribed, target).all()) {
                Target.Fit fit = route.fit(
                        context.source().schema(route.article().table()).orElseThrow());
                if (fit.presence() == Target.Presence.POPULATED
                        || !fit.missingColumns().isEmpty()) {
                    throw Code.TARGET_NOT_EMPTY.exception(
                            "The target has a table %s already."
                                    .formatted(route.article().nameInTarget()),
                            "Name a new folder or an empty database.");
                }
            }
            return false;
        }
    }
}
