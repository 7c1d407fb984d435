package dev.millrace.app.window.support;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Objects;

/** Writes UTF-8 files that appear whole or not at all, readable by their owner alone since they may hold rows. */
public final class TextFiles {
    /** Fills a file. */
    public interface Content {
        void writeTo(Writer writer) throws IOException;
    }

    private TextFiles() {}

    public static Path write(Path file, Content content) throws IOException {
        Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
        Path draft = Files.createTempFile(Files.createDirectories(folder), ".millrace", ".part");
        try {
            try (Writer writer = Files.newBufferedWriter(draft)) {
                content.writeTo(writer);
            }
            return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
