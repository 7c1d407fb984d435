package dev.millrace.runtime.service;

import dev.millrace.api.Millrace;
import dev.millrace.api.Service;
import dev.millrace.api.ServiceStatus;
import dev.millrace.api.ServiceStatus.State;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.RealPaths;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the service its orders, and waits for its answers. */
public final class LocalService implements Service {
    /** A proof may wait for several servers that are down, and a start may recover from a crash. */
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final Duration PAUSE = Duration.ofMillis(100);
    private static final int PAUSES_PER_CHECK = 10;

    private final Millrace millrace;
    private final Disk disk;
    private final ServiceManager manager;

    LocalService(Millrace millrace, Disk disk, ServiceManager manager) {
        this.millrace = millrace;
        this.disk = disk;
        this.manager = manager;
    }

    /** {@code command} starts the {@code millrace} command. */
    public static Service ofThisSystem(Millrace millrace, Disk disk, List<String> command) {
        Path settings = Optional.ofNullable(System.getenv("XDG_CONFIG_HOME"))
                .filter(folder -> !folder.isEmpty())
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".config"));
        return new LocalService(
                millrace,
                disk,
                LocalDisk.WINDOWS
                        ? new WindowsService(disk, millrace.dataFolder(), command)
                        : new SystemdUserUnit(
                                disk, millrace.dataFolder(), settings, command, SystemdUserUnit::runProgram));
    }

    @Override
    public ServiceStatus install(Path typed) {
        Path dictionary = RealPaths.of(disk, typed);
        Catalog.read(disk, dictionary);
        try {
            disk.createPrivateFolder(StateFolder.of(dictionary));
        } catch (IOException e) {
            throw ProblemException.io("open the state of " + dictionary, e);
        }
        Optional<ServiceOrder> before = orderOf(dictionary);
        boolean runs = before.map(ServiceOrder::run).orElse(false);
        try {
            manager.share(dictionary, true);
            ServiceStatus proven = order(dictionary, ServiceOrder.of(runs, true), true);
            // Else each boot would prove it again, and a table that is missing then would hold back all others.
            ServiceOrder.fileOf(disk, dictionary).write(ServiceOrder.of(runs, false));
            return proven;
        } catch (ProblemException refused) {
            before.ifPresentOrElse(ServiceOrder.fileOf(disk, dictionary)::write, () -> undoInstall(dictionary));
            throw refused;
        }
    }

    @Override
    public ServiceStatus start(Path typed) {
        return order(requireInstalled(typed), ServiceOrder.of(true, false), false);
    }

    @Override
    public ServiceStatus stop(Path typed) {
        Path dictionary = requireInstalled(typed);
        ServiceOrder order = ServiceOrder.of(false, false);
        ServiceOrder.fileOf(disk, dictionary).write(order);
        if (manager.isRunning()) {
            await(dictionary, order);
        }
        return statusOf(State.STOPPED, List.of());
    }

    @Override
    public ServiceStatus uninstall(Path typed) {
        Path dictionary = RealPaths.of(disk, typed);
        if (orderOf(dictionary).isPresent()) {
            stop(dictionary);
        }
        if (manager.dictionaries().contains(dictionary)) {
            manager.share(dictionary, false);
            if (manager.mayChange()) {
                manager.remove(dictionary);
            } else {
                manager.runAsAdministrator(List.of("service", "delist", dictionary.toString()));
            }
            ServiceOrder.fileOf(disk, dictionary).delete();
        }
        return statusOf(State.NOT_INSTALLED, List.of());
    }

    @Override
    public ServiceStatus status(Path typed) {
        Path dictionary = RealPaths.of(disk, typed);
        ServiceOrder order = orderOf(dictionary).orElse(null);
        if (order == null || !order.run()) {
            return statusOf(order == null ? State.NOT_INSTALLED : State.STOPPED, List.of());
        }
        return (manager.isRunning() ? answerOf(dictionary) : Optional.<ServiceAnswer>empty())
                .map(answer -> statusOf(answer.state(), answer.problems()))
                .orElseGet(() -> statusOf(State.FAILED, List.of(notRunning())));
    }

    @Override
    public void setListed(Path dictionary, boolean listed) {
        if (listed) {
            manager.add(dictionary);
        } else {
            manager.remove(dictionary);
        }
    }

    @Override
    public void run(Consumer<Runnable> onStop) {
        ServiceHost host = new ServiceHost(millrace, disk, manager);
        manager.host(host::run, host::stop, onStop);
    }

    /** @param renew whether to register the service again, for a program or an account that may have changed */
    private ServiceStatus order(Path dictionary, ServiceOrder order, boolean renew) {
        ServiceOrder.fileOf(disk, dictionary).write(order);
        List<Problem> warnings = List.of();
        boolean ready = manager.dictionaries().contains(dictionary) && manager.isRunning();
        if (manager.mayChange() && (renew || !ready)) {
            warnings = manager.add(dictionary);
        } else if (!ready) {
            manager.runAsAdministrator(List.of("service", "enlist", dictionary.toString()));
        }
        ServiceAnswer answer = await(dictionary, order);
        if (answer.state() == State.FAILED) {
            throw Code.SERVICE_FAILED.exception(
                    answer.problems().stream().map(Problem::message).collect(Collectors.joining(" ")),
                    answer.problems().stream().map(Problem::remedy).distinct().collect(Collectors.joining(" ")));
        }
        return statusOf(
                answer.state(),
                Stream.concat(answer.problems().stream(), warnings.stream()).toList());
    }

    private ServiceAnswer await(Path dictionary, ServiceOrder order) {
        // A service that cannot read the order says so again and again, with no id.
        Instant written = Instant.now();
        for (long pause = 1; pause <= PATIENCE.dividedBy(PAUSE); pause++) {
            Optional<ServiceAnswer> answer = answerOf(dictionary)
                    .filter(found -> found.order().equals(order.id())
                            || (found.order().isEmpty() && found.at().isAfter(written)));
            if (answer.isPresent()) {
                return answer.get();
            }
            if (pause % PAUSES_PER_CHECK == 0 && !manager.isRunning()) {
                throw new ProblemException(notRunning());
            }
            LockSupport.parkNanos(PAUSE.toNanos());
        }
        throw Code.SERVICE_FAILED.exception(
                "The service has not answered for %d minutes.".formatted(PATIENCE.toMinutes()),
                manager.remedyForSilence());
    }

    /** Without an administrator the dictionary stays listed, which does nothing and spares the next try its question. */
    private void undoInstall(Path dictionary) {
        ServiceOrder.fileOf(disk, dictionary).delete();
        manager.share(dictionary, false);
        if (manager.mayChange() && manager.dictionaries().contains(dictionary)) {
            manager.remove(dictionary);
        }
    }

    private Path requireInstalled(Path typed) {
        Path dictionary = RealPaths.of(disk, typed);
        if (orderOf(dictionary).isEmpty()) {
            throw Code.NOT_FOUND.exception(
                    "The service does not have %s.".formatted(dictionary), "Add it with millrace service install.");
        }
        return dictionary;
    }

    /** The order in a copy of a dictionary does not count. */
    private Optional<ServiceOrder> orderOf(Path dictionary) {
        return manager.dictionaries().contains(dictionary)
                ? ServiceOrder.fileOf(disk, dictionary).read()
                : Optional.empty();
    }

    private Optional<ServiceAnswer> answerOf(Path dictionary) {
        return ServiceAnswer.fileOf(disk, manager, dictionary).read();
    }

    private Problem notRunning() {
        return Code.SERVICE_FAILED.problem("The service's process is not running.", manager.remedyForSilence());
    }

    private ServiceStatus statusOf(State state, List<Problem> problems) {
        return new ServiceStatus(state, manager.account(), problems);
    }
}
