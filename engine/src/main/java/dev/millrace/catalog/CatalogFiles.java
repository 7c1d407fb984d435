package dev.millrace.catalog;

import dev.millrace.api.HistoryLimit;
import dev.millrace.disk.Disk;
import dev.millrace.disk.Secrets;
import dev.millrace.json.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** {@code catalog.json} and {@code passwords.json} in the state folder. */
final class CatalogFiles {
    private static final int VERSION = 1;

    /**
     * @param next what the definitions are if a save of the dictionary that was under way has gone through
     * @param history null in a file of release 0.1.0, as is {@code readableFields}
     */
    record Copy(
            int version,
            DefinitionSet.Stored definitions,
            DefinitionSet.@Nullable Stored next,
            @Nullable HistoryLimit history,
            @Nullable Boolean readableFields) {
        Copy {
            Objects.requireNonNull(definitions);
        }

        CatalogContents with(List<DictionaryRow> rows) {
            return CatalogContents.of(
                    rows,
                    matching(rows),
                    history == null ? HistoryLimit.NONE : history,
                    readableFields != null && readableFields);
        }

        /** The dictionary itself shows whether that save went through, even if someone has saved it again since. */
        private DefinitionSet matching(List<DictionaryRow> rows) {
            DefinitionSet before = DefinitionSet.of(definitions);
            if (next == null) {
                return before;
            }
            DefinitionSet after = DefinitionSet.of(next);
            return after.distance(after.reading(rows)) <= before.distance(before.reading(rows)) ? after : before;
        }
    }

    private record Passwords(int version, Map<String, String> passwords) {
        Passwords {
            passwords = Map.copyOf(passwords);
        }
    }

    private final Disk disk;
    private final Path catalog;
    private final Path passwords;

    CatalogFiles(Disk disk, Path folder) {
        this.disk = disk;
        this.catalog = folder.resolve("catalog.json");
        this.passwords = folder.resolve("passwords.json");
    }

    static Copy copy(CatalogContents contents, @Nullable DefinitionSet next) {
        return new Copy(
                VERSION,
                contents.known().stored(),
                next == null ? null : next.stored(),
                contents.history(),
                contents.readableFields());
    }

    Copy readCopy() throws IOException {
        return read(catalog, Copy.class).orElseGet(() -> copy(CatalogContents.empty(), null));
    }

    void writeCopy(Copy copy) throws IOException {
        write(catalog, copy);
    }

    Map<String, String> readPasswords() throws IOException {
        return converted(
                read(passwords, Passwords.class).map(Passwords::passwords).orElse(Map.of()), Secrets::reveal);
    }

    void writePasswords(Map<String, String> byKey) throws IOException {
        write(passwords, new Passwords(VERSION, converted(byKey, Secrets::protect)));
    }

    private static Map<String, String> converted(Map<String, String> byKey, UnaryOperator<String> conversion) {
        Map<String, String> all = new HashMap<>(byKey);
        all.replaceAll((_, password) -> conversion.apply(password));
        return all;
    }

    private <T> Optional<T> read(Path file, Class<T> type) throws IOException {
        if (!disk.exists(file)) {
            return Optional.empty();
        }
        return Optional.of(Json.readVersioned(disk.readAll(file), type, VERSION, file.toString()));
    }

    // The folder is private, so the file is safe before it is restricted; that matters once someone copies it out.
    private void write(Path file, Object content) throws IOException {
        disk.replace(file, Json.write(content));
        FileRights.ownerOnly(file);
    }
}
