package dev.millrace.runtime;

import dev.millrace.replicate.Faults;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Waiting for work on threads of our own, which a caller's interrupt cannot reach. */
final class Waits {
    private Waits() {}

    /** Runs the work for all items side by side, and rethrows the first failure once all have ended. */
    static <T> void inParallel(Collection<T> items, Consumer<T> work) {
        List<CompletableFuture<Void>> running = items.stream()
                .map(item -> CompletableFuture.runAsync(
                        () -> work.accept(item),
                        task -> Thread.ofPlatform()
                                .name("millrace-request")
                                .daemon()
                                .start(task)))
                .toList();
        try {
            CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
                    .join();
        } catch (CompletionException e) {
            throw Faults.of(Objects.requireNonNull(e.getCause()));
        }
    }

    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    static void rest(Duration time) {
        LockSupport.parkNanos(time.toNanos());
    }
}
