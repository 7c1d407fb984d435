package dev.millrace.connector.folder.source;

import dev.millrace.connector.folder.sweep.SweepLimits;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.disk.LocalDisk;
import dev.millrace.disk.LockedRangeException;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Real files whose reads are counted. It can behave as a share does: times stand still, and a locked byte cannot be
 * read.
 */
final class MeteredDisk {
    final Disk disk;
    /** A byte of every table that another program has locked, or -1. */
    long lockedByte = -1;

    private final Disk local = new LocalDisk();
    private final Map<String, Long> bytesRead = new HashMap<>();
    private final Map<String, Long> reads = new HashMap<>();
    private final Map<String, Long> opens = new HashMap<>();

    /**
     * @param timesMove whether a write moves a table's time
     * @param trusted whether the disk says so
     */
    MeteredDisk(SweepLimits limits, boolean timesMove, boolean trusted) {
        InvocationHandler handler = (self, method, arguments) -> switch (method.getName()) {
            case "sweepLimits" -> limits;
            case "timesShowWrites" -> trusted;
            case "showsNextWrite" -> false;
            case "open" -> open((Path) arguments[0], (Disk.Access) arguments[1]);
            case "stat" ->
                arguments[0] instanceof Path path
                        ? stat(path, timesMove)
                        : InvocationHandler.invokeDefault(self, method, arguments);
            default -> call(local, method, arguments);
        };
        disk = (Disk) Proxy.newProxyInstance(
                Disk.class.getClassLoader(), new Class<?>[] {Disk.class, SweepLimits.SetByDisk.class}, handler);
    }

    /** Since the last {@link #reset}, of the files whose names end so. */
    long bytesRead(String ending) {
        return sum(bytesRead, ending);
    }

    long reads(String ending) {
        return sum(reads, ending);
    }

    long opens(String ending) {
        return sum(opens, ending);
    }

    void reset() {
        bytesRead.clear();
        reads.clear();
        opens.clear();
    }

    private Optional<Disk.Stamp> stat(Path path, boolean timesMove) throws IOException {
        return local.stat(path)
                .map(stamp -> timesMove ? stamp : new Disk.Stamp(stamp.size(), 1, stamp.identity(), stamp.folder()));
    }

    private DiskFile open(Path path, Disk.Access access) throws IOException {
        DiskFile file = local.open(path, access);
        String name = String.valueOf(path.getFileName());
        if (access != Disk.Access.READ) {
            return file;
        }
        opens.merge(name, 1L, Long::sum);
        InvocationHandler handler = (self, method, arguments) -> {
            if (method.getName().equals("hasMandatoryLocks")) {
                return true;
            }
            if (!method.getName().equals("read")) {
                return call(file, method, arguments);
            }
            if (method.isDefault()) {
                return InvocationHandler.invokeDefault(self, method, arguments);
            }
            long position = (Long) arguments[0];
            ByteBuffer into = (ByteBuffer) arguments[1];
            if (name.endsWith(".dbf") && position <= lockedByte && lockedByte < position + into.remaining()) {
                throw new LockedRangeException(path);
            }
            int count = file.read(position, into);
            bytesRead.merge(name, (long) count, Long::sum);
            reads.merge(name, 1L, Long::sum);
            return count;
        };
        return (DiskFile) Proxy.newProxyInstance(Disk.class.getClassLoader(), new Class<?>[] {DiskFile.class}, handler);
    }

    private static @Nullable Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static long sum(Map<String, Long> byName, String ending) {
        return byName.entrySet().stream()
                .filter(file -> file.getKey().endsWith(ending))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
