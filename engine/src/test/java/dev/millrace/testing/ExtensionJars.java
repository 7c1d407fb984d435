package dev.millrace.testing;

import dev.millrace.api.extension.Extension;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Packs compiled extensions into real jars. */
public final class ExtensionJars {
    private ExtensionJars() {}

    @SafeVarargs
    public static Path pack(Path jar, Class<? extends Extension>... extensions) {
        try {
            Files.createDirectories(jar.getParent());
            try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
                StringBuilder names = new StringBuilder();
                for (Class<?> extension : extensions) {
                    names.append(extension.getName()).append('\n');
                    String file = extension.getName().replace('.', '/') + ".class";
                    out.putNextEntry(new JarEntry(file));
                    try (InputStream bytes = extension.getResourceAsStream("/" + file)) {
                        bytes.transferTo(out);
                    }
                }
                out.putNextEntry(new JarEntry("META-INF/services/" + Extension.class.getName()));
                out.write(names.toString().getBytes(StandardCharsets.UTF_8));
            }
            return jar;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
