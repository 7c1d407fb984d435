package dev.millrace.bench;

import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Watches a disk for the longest time that a lock on a table, memo or index file is held. */
final class LockTimes {
    private long longestNanos;

    Disk watching(Disk disk) {
        return proxy(Disk.class, (_, method, arguments) -> {
            Object result = call(disk, method, arguments);
            return result instanceof DiskFile file && !arguments[0].toString().contains(".millrace")
                    ? watching(file)
                    : result;
        });
    }

    Duration longest() {
        return Duration.ofNanos(longestNanos);
    }

    private DiskFile watching(DiskFile file) {
        return proxy(DiskFile.class, (_, method, arguments) -> {
            Object result = call(file, method, arguments);
            if (!(result instanceof DiskFile.Lock lock)) {
                return result;
            }
            long taken = System.nanoTime();
            return (DiskFile.Lock) () -> {
                lock.close();
                longestNanos = Math.max(longestNanos, System.nanoTime() - taken);
            };
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static @Nullable Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }
}
