package dev.millrace.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The sample files in {@code ../shared}, beside the checkout. */
public final class Shared {
    private Shared() {}

    /** Skips the test where something that it needs is absent. In CI nothing may be. */
    public static void require(boolean present, String what) {
        if (!present && System.getenv("CI") != null) {
            throw new AssertionError(what + " is missing, and CI skips nothing");
        }
        assumeTrue(present, what + " is missing");
    }

    /** The top of the checkout. */
    public static Path checkout() {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.isDirectory(folder.resolve("engine/src"))) {
            folder = folder.getParent();
        }
        return folder;
    }

    /** A file or folder under {@code ../shared/data}, for reading only. */
    public static Path data(String relative) {
        Path data = checkout().resolveSibling("shared").resolve("data");
        require(Files.isDirectory(data), "The folder ../shared/data");
        return data.resolve(relative);
    }

    /** Copies a sample folder's files over those in {@code into}, writable, and returns it. */
    public static Path copy(String relative, Path into) {
        Path from = data(relative);
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                Path copy = into.resolve(from.relativize(file).toString());
                Files.createDirectories(copy.getParent());
                Files.write(copy, Files.readAllBytes(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return into;
    }
}
