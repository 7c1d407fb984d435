package dev.millrace.catalog;

import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.Secrets;
import dev.millrace.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** {@code source.json} in the state folder: the address and password of a source that is a server. */
public final class SourceAddressFile {
    private static final int VERSION = 1;

    private record Stored(int version, String address, String password) {}

    private SourceAddressFile() {}

    /** Empty if the dictionary's tables are files. */
    public static Optional<TargetAddress> read(Disk disk, Path stateFolder) {
        Path file = fileIn(stateFolder);
        try {
            if (!disk.exists(file)) {
                return Optional.empty();
            }
            Stored stored = Json.readVersioned(disk.readAll(file), Stored.class, VERSION, file.toString());
            return Optional.of(new TargetAddress(stored.address(), Secrets.reveal(stored.password())));
        } catch (IOException e) {
            throw ProblemException.io("read " + file, e);
        }
    }

    /** The address as it is now, so that a new login counts at the next connection. Each call looks at the file's time. */
    public static Supplier<TargetAddress> following(Disk disk, Path stateFolder, TargetAddress otherwise) {
        return new Supplier<>() {
            private Optional<Disk.Stamp> seen = Optional.empty();
            private TargetAddress address = otherwise;

            @Override
            public synchronized TargetAddress get() {
                try {
                    Optional<Disk.Stamp> stamp = disk.stat(fileIn(stateFolder));
                    if (!stamp.equals(seen)) {
                        address = read(disk, stateFolder).orElse(otherwise);
                        seen = stamp;
                    }
                    return address;
                } catch (IOException e) {
                    throw ProblemException.io("read " + fileIn(stateFolder), e);
                }
            }
        };
    }

    /** The same for as long as it names the place that was opened. Another place counts from the next opening. */
    public static Supplier<TargetAddress> following(
            Disk disk, Path stateFolder, TargetAddress opened, UnaryOperator<String> placeOf) {
        Supplier<TargetAddress> stored = following(disk, stateFolder, opened);
        return () -> {
            TargetAddress now = stored.get();
            return now.equals(opened)
                            || (!opened.address().isEmpty()
                                    && placeOf.apply(now.address()).equals(placeOf.apply(opened.address())))
                    ? now
                    : opened;
        };
    }

    public static void write(Disk disk, Path stateFolder, TargetAddress source) {
        Path file = fileIn(stateFolder);
        try {
            disk.createPrivateFolder(stateFolder);
            disk.replace(file, Json.write(new Stored(VERSION, source.address(), Secrets.protect(source.password()))));
            FileRights.ownerOnly(file);
        } catch (IOException e) {
            throw ProblemException.io("write " + file, e);
        }
    }

    private static Path fileIn(Path stateFolder) {
        return stateFolder.resolve("source.json");
    }
}
