package dev.millrace.runtime;

import dev.millrace.api.Conflicts;
import dev.millrace.api.DropReport;
import dev.millrace.api.Engine;
import dev.millrace.api.Flashback;
import dev.millrace.api.Millrace;
import dev.millrace.api.Monitor;
import dev.millrace.api.QueueReader;
import dev.millrace.api.Repairs;
import dev.millrace.api.Replication;
import dev.millrace.api.Setup;
import dev.millrace.api.SourceSetup;
import dev.millrace.api.Statements;
import dev.millrace.api.Status;
import dev.millrace.api.TableBrowser;
import dev.millrace.api.Tables;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.connector.SourceConnector;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.runtime.attach.ControlSocket;
import dev.millrace.runtime.browse.LocalTableBrowser;
import dev.millrace.runtime.flashback.LocalFlashback;
import dev.millrace.runtime.mirror.LocalSourceSetup;
import dev.millrace.runtime.mirror.NewTableWatcher;
import dev.millrace.runtime.monitor.DefinitionEvents;
import dev.millrace.runtime.monitor.LatencyTracer;
import dev.millrace.runtime.monitor.LocalMonitor;
import dev.millrace.runtime.monitor.StatusCollector;
import dev.millrace.runtime.monitor.StatusFile;
import dev.millrace.runtime.monitor.TableStatusFile;
import dev.millrace.runtime.monitor.TimerMemory;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.runtime.sql.SqlStatements;
import dev.millrace.runtime.subscription.CaptureRunner;
import dev.millrace.runtime.subscription.ReplicationTimer;
import dev.millrace.runtime.subscription.SubscriptionManager;
import dev.millrace.runtime.thread.Scheduler;
import dev.millrace.spi.Source;
import dev.millrace.spi.SourceContext;
import dev.millrace.state.Actor;
import dev.millrace.state.DictionaryLock;
import dev.millrace.state.EventFiles;
import dev.millrace.state.UnexpectedFailures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An engine in this process, which owns its dictionary from construction until it is closed. */
public final class LocalEngine implements Engine {
    private static final Logger LOG = LoggerFactory.getLogger(LocalEngine.class);
    private static final Duration UPKEEP_INTERVAL = Duration.ofMillis(500);

    private final Millrace millrace;
    private final Path dictionary;
    // In the order in which they must be closed, each ahead of what it uses.
    private final Deque<Runnable> closers;
    private final Catalog catalog;
    private final SourceContext sourceContext;
    private final SubscriptionManager subscriptions;
    private final LocalReplication replication;
    private final LocalRepairs repairs;
    private final Tables tables;
    private final LocalFlashback flashback;
    private final LocalMonitor monitor;
    private final Statements statements;

    static LocalEngine open(Millrace millrace, Disk disk, InstantSource clock, Path dictionary) {
        LocalEngine engine = openUnattachable(millrace, EngineEnvironment.withThreads(disk, clock), dictionary);
        try {
            engine.listen();
            return engine;
        } catch (RuntimeException e) {
            engine.close();
            throw UnexpectedFailures.of(e);
        }
    }

    /** The whole engine but for its control socket. */
    static LocalEngine openUnattachable(Millrace millrace, EngineEnvironment environment, Path dictionary) {
        // A file that is no dictionary must not get a state folder.
        Catalog.read(environment.disk(), dictionary);
        Deque<Runnable> closers = new ArrayDeque<>();
        try {
            return new LocalEngine(millrace, environment, dictionary, closers);
        } catch (RuntimeException e) {
            closeAll(closers);
            throw UnexpectedFailures.of(e);
        }
    }

    private LocalEngine(Millrace millrace, EngineEnvironment environment, Path dictionary, Deque<Runnable> closers) {
        Disk disk = environment.disk();
        InstantSource clock = environment.clock();
        Scheduler scheduler = environment.scheduler();
        this.millrace = millrace;
        this.dictionary = dictionary;
        this.closers = closers;
        Path state = StateFolder.of(dictionary);
        DictionaryLock lock = DictionaryLock.take(disk, dictionary, state);
        closers.push(lock::close);
        SourceEndpoint endpoint = SourceEndpoint.stored(disk, state);
        catalog = endpoint.openCatalog(disk, dictionary, state);
        ChangeQueue queue =
                ChangeQueue.open(disk, clock, state.resolve(LocalMillrace.QUEUE_FOLDER), environment.queueLimits());
        closers.push(queue::close);
        SourceConnector.Opened parts = endpoint.open(disk, clock, dictionary, catalog, queue, closers::push);
        Source source = parts.source();
        tables = parts.tables();

        EventFiles events = new EventFiles(disk, clock, state);
        sourceContext = new SourceContext(disk, clock, source, queue, events);
        subscriptions =
                new SubscriptionManager(sourceContext, scheduler, environment.connectors(), catalog, dictionary, state);
        subscriptions.update();
        lock.settle(moved -> subscriptions.all().forEach(runner -> runner.task().pause(moved)));
        // A copy that read the slot would take changes away from the original.
        source.holdWhile(subscriptions::moved);

        CaptureRunner capture = new CaptureRunner(source, scheduler);
        flashback = new LocalFlashback(sourceContext, dictionary, catalog::definitions, capture, scheduler, tables);
        ReplicationTimer timer = new ReplicationTimer(scheduler, capture, subscriptions);
        StatusFile statusFile = new StatusFile(disk, dictionary, state);
        Status atOpen =
                statusFile.read(catalog.definitions(), StatusPublisher.idsOf(subscriptions), clock.instant(), false);
        StatusCollector statuses = new StatusCollector(
                sourceContext, subscriptions, timer, capture, catalog::definitions, flashback, atOpen);
        LocalMonitor watcher = new LocalMonitor(
                sourceContext,
                dictionary,
                events,
                subscriptions,
                new LatencyTracer(sourceContext, subscriptions, capture),
                flashback,
                atOpen);
        monitor = watcher;
        StatusPublisher statusPublisher = new StatusPublisher(
                sourceContext, catalog, subscriptions, statuses, statusFile, new TableStatusFile(disk, state));
        replication = new LocalReplication(
                sourceContext,
                scheduler,
                catalog,
                subscriptions,
                capture,
                timer,
                new TimerMemory(disk, dictionary, state),
                statuses,
                statusPublisher);
        repairs = new LocalRepairs(
                catalog,
                subscriptions,
                replication,
                timer,
                () -> LocalDictionaries.sourceOf(
                        disk, dictionary, catalog.definitions().tables()));
        statements = new SqlStatements(millrace, this);
        catalog.onChange(new DefinitionEvents(events, catalog::definitions)::noteChange);
        catalog.onChange(subscriptions::update);
        subscriptions.onChange(timer::follow);
        queue.onSync(timer::wake);

        Supplier<Duration> upkeep = () -> {
            // Alerts come first, since a full disk fails the rest.
            Status status = statuses.status();
            watcher.review(status);
            watcher.sample(status);
            try {
                catalog.refresh();
                parts.upkeep().run();
            } finally {
                statusPublisher.update();
            }
            return UPKEEP_INTERVAL;
        };
        closers.push(watcher::close);
        closers.push(() -> watcher.review(statuses.status()));
        closers.push(statusPublisher::writeLast);
        closers.push(flashback::close);
        closers.push(subscriptions::close);
        closers.push(capture::close);
        closers.push(timer::stop);
        closers.push(scheduler.start("millrace-upkeep", () -> Actor.unasked(upkeep))::end);
        NewTableWatcher newTables = new NewTableWatcher(sourceContext, catalog, dictionary);
        closers.push(scheduler.start("millrace-new-tables", () -> Actor.unasked(newTables::look))::end);
    }

    private synchronized void listen() {
        try {
            closers.push(
                    ControlSocket.listen(
                            StateFolder.of(dictionary),
                            socketName(dictionary),
                            this,
                            () -> new SqlStatements(millrace, this))::close);
        } catch (IOException e) {
            LOG.warn("No other process can attach to {}: {}", dictionary, e.getMessage());
        }
    }

    /** The engine of the process that owns a dictionary, if it can be reached. */
    static Optional<Engine> attach(Path dictionary) {
        return ControlSocket.attach(StateFolder.of(dictionary), socketName(dictionary));
    }

    /** A service's state folder is closed to its DBAs, who have to ask it. */
    static Optional<Engine> ownerOfClosedState(Path dictionary) {
        return Files.isReadable(StateFolder.of(dictionary)) ? Optional.empty() : attach(dictionary);
    }

    private static String socketName(Path dictionary) {
        return Connectors.digest(dictionary.toString()) + ".sock";
    }

    @Override
    public boolean isAttached() {
        return false;
    }

    SourceContext sourceContext() {
        return sourceContext;
    }

    SubscriptionManager subscriptions() {
        return subscriptions;
    }

    public void forgetTarget(String subscription) {
        subscriptions.named(subscription).forgetTarget();
    }

    @Override
    public Path dictionary() {
        return dictionary;
    }

    @Override
    public Setup setup() {
        return catalog;
    }

    @Override
    public SourceSetup source() {
        return new LocalSourceSetup(sourceContext, catalog, dictionary, tables);
    }

    @Override
    public Replication replication() {
        return replication;
    }

    @Override
    public Repairs repairs() {
        return repairs;
    }

    @Override
    public Conflicts conflicts() {
        return new LocalConflicts(subscriptions, replication, repairs);
    }

    @Override
    public Tables tables() {
        return tables;
    }

    @Override
    public TableBrowser browser() {
        return new LocalTableBrowser(tables);
    }

    @Override
    public Flashback flashback() {
        return flashback;
    }

    @Override
    public Monitor monitor() {
        return monitor;
    }

    @Override
    public Statements statements() {
        return statements;
    }

    @Override
    public DropReport drop(String subscription, boolean force) {
        return new SubscriptionRemoval(sourceContext, catalog, subscriptions, replication, force).drop(subscription);
    }

    @Override
    public List<QueueReader> openQueues() {
        return millrace.openQueues(dictionary);
    }

    @Override
    public synchronized void close() {
        closeAll(closers);
    }

    /** Everything that matters is durable already, so one part's failure must not keep the dictionary locked. */
    private static void closeAll(Deque<Runnable> closers) {
        while (!closers.isEmpty()) {
            try {
                closers.pop().run();
            } catch (RuntimeException e) {
                LOG.warn("While closing: {}", UnexpectedFailures.of(e).problem());
            }
        }
    }
}
