package dev.millrace.app.cli.output;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/**
 * Standard output, as text for people or as JSON Lines, and standard error. Both are UTF-8. Once a write fails, all
 * further output is dropped: the command still ends with its own exit code, and long listings end early.
 */
public final class Output {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final int MAX_WITHHELD_LINES = 1000;
    private static final int LINE_WIDTH = 110;
    private static final String CONTINUATION = "     ";

    private final OutputStream out;
    private final PrintStream err;
    private final boolean json;
    private final boolean quiet;
    private final Deque<String> withheld = new ArrayDeque<>();
    private final boolean toPerson;
    private @Nullable JsonGenerator generator;
    private @Nullable IOException failure;
    private volatile @Nullable String justTold;

    public Output(Terminal terminal, boolean json, boolean quiet) {
        this.quiet = quiet;
        this.out = new BufferedOutputStream(terminal.out(), BUFFER_BYTES);
        this.err = new PrintStream(terminal.err(), true, StandardCharsets.UTF_8);
        this.json = json;
        this.toPerson = terminal.console() != null;
    }

    /** Makes text from a table safe to show: no cell can move the cursor, recolour the screen or fake a line. */
    public static String escaped(String text) {
        int at = 0;
        while (at < text.length() && !Character.isISOControl(text.charAt(at))) {
            at++;
        }
        if (at == text.length()) {
            return text;
        }
        StringBuilder safe = new StringBuilder();
        text.chars()
                .forEach(c -> safe.append(
                        switch (c) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default -> Character.isISOControl(c) ? "\\x%02X".formatted(c) : Character.toString(c);
                        }));
        return safe.toString();
    }

    public boolean isJson() {
        return json;
    }

    public boolean isClosed() {
        return failure != null;
    }

    public boolean isQuiet() {
        return quiet;
    }

    /** A line that only people get. */
    public void text(String line) {
        if (!quiet) {
            print(line);
            return;
        }
        withheld.addLast(line);
        if (withheld.size() > MAX_WITHHELD_LINES) {
            withheld.removeFirst();
        }
    }

    /** Items for people, after a label and with commas between, in as many lines as they need. */
    public void list(String label, List<String> items) {
        wrap(
                label,
                CONTINUATION,
                IntStream.range(0, items.size())
                        .mapToObj(i -> items.get(i) + (i + 1 < items.size() ? "," : ""))
                        .toList());
    }

    /** Prose for people, after a label, whose further lines start with {@code indent}. */
    public void paragraph(String label, String indent, String prose) {
        wrap(label, indent, List.of(prose.split(" ", -1)));
    }

    private void wrap(String label, String indent, List<String> words) {
        StringBuilder line = new StringBuilder(label);
        for (int i = 0; i < words.size(); i++) {
            if (i > 0 && line.length() + 1 + words.get(i).length() > LINE_WIDTH) {
                text(line.toString());
                line = new StringBuilder(indent);
            }
            line.append(' ').append(words.get(i));
        }
        text(line.toString());
    }

    /** Prints the last lines that a quiet command has kept back, since they may say why it failed. */
    public void printWithheld() {
        withheld.forEach(this::print);
        withheld.clear();
    }

    private void print(String line) {
        if (!json) {
            attempt(() -> out.write((escaped(line) + System.lineSeparator()).getBytes(StandardCharsets.UTF_8)));
        }
    }

    /** A script, which is meant for a file and is escaped only on a terminal. */
    public void script(String script) {
        if (json || toPerson) {
            record("script", script);
            script.lines().forEach(this::print);
        } else {
            attempt(() -> out.write(script.getBytes(StandardCharsets.UTF_8)));
        }
    }

    /** A line that only programs get, as names and values in turn. */
    public void record(@Nullable Object... namesAndValues) {
        record(JsonValues.object(namesAndValues));
    }

    public void record(Map<String, ? extends @Nullable Object> fields) {
        record(List.copyOf(fields.keySet()), new ArrayList<@Nullable Object>(fields.values()));
    }

    public void record(List<String> names, List<@Nullable Object> values) {
        if (json) {
            attempt(() -> {
                JsonGenerator to = generator();
                to.writeStartObject();
                for (int i = 0; i < names.size(); i++) {
                    to.writeFieldName(names.get(i));
                    JsonValues.write(to, values.get(i));
                }
                to.writeEndObject();
                to.writeRaw('\n');
            });
        }
    }

    /** What keeps the command waiting. If the command then ends with that problem, it is not said again. */
    public void waiting(Problem problem) {
        problem("", problem);
        justTold = problem.message();
    }

    public void problem(String subject, Problem problem) {
        if (problem.message().equals(justTold)) {
            justTold = null;
            return;
        }
        note("%s%s [%s %d]"
                .formatted(
                        subject.isEmpty() ? "" : subject + ": ",
                        problem.message(),
                        problem.code(),
                        problem.code().number()));
        note("  " + problem.remedy());
    }

    /** A line on standard error. */
    public void note(String line) {
        justTold = null;
        flush();
        err.println(escaped(line));
    }

    public void flush() {
        attempt(() -> {
            if (generator != null) {
                generator.flush();
            }
            out.flush();
        });
    }

    /** Flushes, and tells whether all was written or its reader had had enough, as {@code head} does. */
    public boolean finish() {
        flush();
        if (failure == null
                || String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT).contains("pipe")) {
            return true;
        }
        problem("", ProblemException.io("write the output", failure).problem());
        return false;
    }

    private JsonGenerator generator() throws IOException {
        if (generator == null) {
            generator = new JsonFactory().createGenerator(out).setRootValueSeparator(null);
            generator.enable(JsonGenerator.Feature.COMBINE_UNICODE_SURROGATES_IN_UTF8);
            if (toPerson) {
                // JSON lets the upper control characters through, and terminals obey them.
                generator.setHighestNonEscapedChar('~' + 1);
            }
        }
        return generator;
    }

    private void attempt(IORunnable write) {
        try {
            if (failure == null) {
                write.run();
            }
        } catch (IOException e) {
            failure = e;
        }
    }
}
