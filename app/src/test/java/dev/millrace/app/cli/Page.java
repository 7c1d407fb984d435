package dev.millrace.app.cli;

import dev.millrace.testing.Shared;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown page of the manual, taken apart as far as its tests need. */
record Page(Path file, String text) {
    private static final Pattern FENCE = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```$");
    private static final Pattern SPAN = Pattern.compile("`([^`]+)`");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    record Block(String language, String text) {
        /** Its lines, with those that end in a backslash joined to the next. */
        List<String> lines() {
            return text.replaceAll("\\\\\\n\\s*", "").lines().map(String::strip).toList();
        }
    }

    static List<Page> all() throws IOException {
        try (Stream<Path> docs = Files.list(Shared.checkout().resolve("docs"))) {
            return Stream.concat(Stream.of(Shared.checkout().resolve("README.md")), docs.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .map(Page::of)
                    .toList();
        }
    }

    static Page named(String name) {
        return of(Shared.checkout().resolve("docs").resolve(name));
    }

    static Page of(Path file) {
        try {
            return new Page(file, Files.readString(file).replace("\r\n", "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    List<Block> blocks() {
        return FENCE.matcher(text)
                .results()
                .map(block -> new Block(block.group(1), block.group(2)))
                .toList();
    }

    /** What stands in backticks within the prose and tables. */
    List<String> spans() {
        return SPAN.matcher(prose())
                .results()
                .map(span -> span.group(1).replace('\n', ' ').replace("\\|", "|"))
                .toList();
    }

    List<String> links() {
        return LINK.matcher(SPAN.matcher(prose()).replaceAll("code"))
                .results()
                .map(link -> link.group(1))
                .toList();
    }

    /** The headings, spelled as GitHub does in a link. */
    List<String> anchors() {
        return HEADING.matcher(prose())
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\d _-]", "")
                        .replace(' ', '-'))
                .toList();
    }

    /** The cells of every row of its tables. */
    List<List<String>> rows() {
        return prose().lines()
                .filter(line -> line.startsWith("| "))
                .map(line -> Stream.of(line.substring(1).split("(?<!\\\\)\\|"))
                        .map(String::strip)
                        .toList())
                .toList();
    }

    @Override
    public String toString() {
        return file.getFileName().toString();
    }

    private String prose() {
        return FENCE.matcher(text).replaceAll("");
    }
}
