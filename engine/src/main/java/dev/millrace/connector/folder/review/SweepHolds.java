package dev.millrace.connector.folder.review;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The stored questions that hold tables, and their answers. A table has at most one open question, and one answer for
 * each kind of question.
 */
public final class SweepHolds {
    /**
     * A question about one table, with its answer if it has one.
     *
     * @param shadow the state to which the record numbers belong
     * @param records a bit for each record that it is about, in Base64
     * @param ignored absent unless the answer is that the records are not rows
     */
    public record Question(
            String table,
            Problem problem,
            String shadow,
            String records,
            boolean approved,
            @Nullable Boolean ignored) {
        boolean isOpen() {
            return !approved && ignored == null;
        }

        Code code() {
            return problem.code();
        }

        boolean covers(BitSet others) {
            BitSet beyond = (BitSet) others.clone();
            beyond.andNot(recordSet());
            return beyond.isEmpty();
        }

        BitSet recordSet() {
            return BitSet.valueOf(Base64.getDecoder().decode(records));
        }
    }

    /** The content of the file. */
    record Stored(List<Question> questions) {}

    private final StateFile<Stored> file;
    private Map<String, List<Question>> byTable;

    public SweepHolds(Disk disk, Path path) {
        file = new StateFile<>(disk, path, Stored.class);
        byTable = byTable(file.read().map(Stored::questions).orElse(List.of()));
    }

    /** The open questions, by table. */
    public Map<String, Problem> open() {
        Map<String, Problem> open = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all().stream().filter(Question::isOpen).forEach(question -> open.put(question.table(), question.problem()));
        return open;
    }

    public Optional<Question> open(String table) {
        return of(table).stream().filter(Question::isOpen).findFirst();
    }

    /** Whether a table has such a question, answered or not. */
    boolean has(String table, Predicate<Question> which) {
        return of(table).stream().anyMatch(which);
    }

    /** A table's question of one kind, answered or not. */
    public Optional<Question> find(String table, Code code) {
        return of(table).stream().filter(question -> question.code() == code).findFirst();
    }

    /** Holds a table. The question takes the place of an open one, and of an answer to its own kind. */
    void ask(String table, String shadow, Suspicion suspicion) {
        String records = Base64.getEncoder().encodeToString(suspicion.records().toByteArray());
        Question asked = new Question(table, suspicion.question(), shadow, records, false, null);
        replace(table, question -> question.isOpen() || question.code() == asked.code(), List.of(asked));
    }

    public void approve(String table) {
        open(table).ifPresent(asked -> answer(asked, true, null));
    }

    /** Only records beyond the header's count can be said to be no rows. */
    public void ignore(String table) {
        open(table)
                .filter(asked -> asked.code() == Code.UNCOUNTED_RECORDS)
                .ifPresent(asked -> answer(asked, false, true));
    }

    public void forget(String table, Predicate<Question> which) {
        replace(table, which, List.of());
    }

    public void forgetTablesUnless(Predicate<String> wanted) {
        for (String table : List.copyOf(byTable.keySet())) {
            forget(table, _ -> !wanted.test(table));
        }
    }

    private void answer(Question asked, boolean approved, @Nullable Boolean ignored) {
        replace(
                asked.table(),
                asked::equals,
                List.of(new Question(
                        asked.table(), asked.problem(), asked.shadow(), asked.records(), approved, ignored)));
    }

    private void replace(String table, Predicate<Question> which, List<Question> added) {
        List<Question> removed = of(table).stream().filter(which).toList();
        if (!removed.equals(added)) {
            List<Question> next = new ArrayList<>(all());
            next.removeAll(removed);
            next.addAll(added);
            file.write(new Stored(next));
            byTable = byTable(next);
        }
    }

    private List<Question> of(String table) {
        return byTable.getOrDefault(table, List.of());
    }

    private List<Question> all() {
        return byTable.values().stream().flatMap(List::stream).toList();
    }

    private static Map<String, List<Question>> byTable(List<Question> questions) {
        Map<String, List<Question>> byTable = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        questions.forEach(question -> byTable.computeIfAbsent(question.table(), _ -> new ArrayList<>())
                .add(question));
        return byTable;
    }
}
