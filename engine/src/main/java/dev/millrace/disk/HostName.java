package dev.millrace.disk;

import dev.millrace.change.ProblemException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The name of this machine, by which a stored path is told from the same path on another. */
public final class HostName {
    private static final Path ON_LINUX = Path.of("/proc/sys/kernel/hostname");

    private static volatile @Nullable String known;

    private HostName() {}

    public static String get() {
        String name = known;
        if (name == null) {
            name = read();
            known = name;
        }
        return name;
    }

    private static String read() {
        try {
            // Java's own call asks the name service, which on a Linux server may take seconds or know no answer.
            return Files.exists(ON_LINUX)
                    ? Files.readString(ON_LINUX).strip()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw ProblemException.io("find this machine's name", e);
        }
    }
}
