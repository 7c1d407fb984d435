package dev.millrace.app.window.support;

import java.util.List;
import java.util.stream.Collectors;

/** Writes commands as a POSIX shell reads them. */
public final class ShellWords {
    private ShellWords() {}

    public static String line(List<String> words) {
        return words.stream()
                .map(word -> word.matches("[\\w/:=,.@-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }
}
