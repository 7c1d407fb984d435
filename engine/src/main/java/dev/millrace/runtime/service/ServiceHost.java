package dev.millrace.runtime.service;

import dev.millrace.api.Millrace;
import dev.millrace.disk.Disk;
import dev.millrace.state.UnexpectedFailures;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** The service's process: a thread for each dictionary on the list, which it reads again and again. */
final class ServiceHost {
    private static final Duration STEP = Duration.ofMillis(250);
    /** Windows starts the installer's service at every boot, also for those who never use it. */
    private static final int IDLE_STEPS = 240;

    private final Millrace millrace;
    private final Disk disk;
    private final ServiceManager manager;
    private final Map<Path, CompletableFuture<Void>> served = new HashMap<>();
    private volatile List<Path> listed = List.of();
    private volatile boolean stopping;

    ServiceHost(Millrace millrace, Disk disk, ServiceManager manager) {
        this.millrace = millrace;
        this.disk = disk;
        this.manager = manager;
    }

    /** Returns when it was stopped and has closed every dictionary, or has had none for a minute. */
    void run() {
        for (int idle = 0; !stopping && idle < IDLE_STEPS; idle = listed.isEmpty() ? idle + 1 : 0) {
            logging(() -> listed = manager.dictionaries());
            served.values().removeIf(CompletableFuture::isDone);
            listed.forEach(dictionary -> served.computeIfAbsent(dictionary, this::start));
            LockSupport.parkNanos(STEP.toNanos());
        }
        served.values().forEach(CompletableFuture::join);
    }

    void stop() {
        stopping = true;
    }

    private CompletableFuture<Void> start(Path dictionary) {
        return CompletableFuture.runAsync(
                () -> serve(dictionary),
                work -> Thread.ofPlatform().name("millrace-service").start(work));
    }

    private void serve(Path dictionary) {
        ServedDictionary one = new ServedDictionary(millrace, disk, manager, dictionary);
        try {
            while (!stopping && listed.contains(dictionary)) {
                logging(one::step);
                LockSupport.parkNanos(STEP.toNanos());
            }
        } finally {
            logging(one::close);
        }
    }

    private static void logging(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            LoggerFactory.getLogger(ServiceHost.class)
                    .warn("{}", UnexpectedFailures.of(failure).problem());
        }
    }
}
