package dev.millrace.catalog;

import java.nio.file.Path;

/** Where our own state lives: {@code shop.millrace} beside {@code shop.add}. */
public final class StateFolder {
    private StateFolder() {}

    public static Path of(Path dictionary) {
        return dictionary.resolveSibling(DictionaryFiles.stem(dictionary) + ".millrace");
    }
}
