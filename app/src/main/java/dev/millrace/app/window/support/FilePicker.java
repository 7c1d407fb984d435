package dev.millrace.app.window.support;

import java.nio.file.Path;
import java.util.Optional;

/** Asks the user for a path. The system's dialogs do it in the product; tests, which cannot reach those, answer themselves. */
public interface FilePicker {
    /** A file whose name ends in one of the extensions, which have no dot. */
    Optional<Path> open(String title, String... extensions);

    Optional<Path> folder(String title);

    /** A file to write, whose replacement the user has agreed to. */
    Optional<Path> save(String title, Path proposal);
}
