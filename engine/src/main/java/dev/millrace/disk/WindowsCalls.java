package dev.millrace.disk;

import dev.millrace.disk.win32.Win32Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/** Repeats a call while another program is in its way, and gives its last failure the type that callers know. */
final class WindowsCalls {
    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = 50_000_000;

    interface Call<T> {
        T run() throws IOException;
    }

    interface Action {
        void run() throws IOException;
    }

    private WindowsCalls() {}

    static <T> T call(Path file, Duration patience, Predicate<Win32Failure> passes, Call<T> call) throws IOException {
        long deadline = System.nanoTime() + patience.toNanos();
        for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_NANOS)) {
            try {
                return call.run();
            } catch (Win32Failure failure) {
                if (!passes.test(failure) || System.nanoTime() - deadline >= 0) {
                    throw failure.isLocked()
                            ? new LockedRangeException(file)
                            : failure.isInUse() ? new FileInUseException(file) : failure.toJava();
                }
                LockSupport.parkNanos(pause);
            }
        }
    }

    static void run(Path file, Duration patience, Predicate<Win32Failure> passes, Action action) throws IOException {
        call(file, patience, passes, () -> {
            action.run();
            return true;
        });
    }
}
