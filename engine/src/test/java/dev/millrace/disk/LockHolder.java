package dev.millrace.disk;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** A second process that locks one file with the plain system locks that legacy programs use. */
public final class LockHolder {
    private LockHolder() {}

    /** Commands: {@code lock START LENGTH}, {@code try START LENGTH} (and let go), {@code release}. */
    public static void main(String[] arguments) throws IOException {
        List<FileLock> held = new ArrayList<>();
        try (FileChannel file = FileChannel.open(Path.of(arguments[0]), StandardOpenOption.WRITE)) {
            for (String line = IO.readln(); line != null; line = IO.readln()) {
                String[] words = line.split(" ", -1);
                if (words[0].equals("release")) {
                    while (!held.isEmpty()) {
                        held.removeLast().release();
                    }
                    IO.println("released");
                    continue;
                }
                FileLock lock = file.tryLock(Long.parseLong(words[1]), Long.parseLong(words[2]), false);
                if (lock != null && words[0].equals("lock")) {
                    held.add(lock);
                } else if (lock != null) {
                    lock.release();
                }
                IO.println(lock == null ? "refused" : "granted");
            }
        }
    }
}
