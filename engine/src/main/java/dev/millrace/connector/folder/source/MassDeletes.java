package dev.millrace.connector.folder.source;

import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.replicate.StateFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Holds a sweep that would delete most of a table, until someone approves the loss of just those rows. */
final class MassDeletes {
    /** Fewer rows than this are what a user deletes by hand. */
    private static final int FEWEST_ROWS = 50;

    /**
     * A stored question.
     *
     * @param shadow the state of the shadow to which the record numbers belong
     * @param records a bit for each record whose row would go, in Base64
     */
    record Question(String table, Problem problem, String shadow, String records, boolean approved) {}

    /** The content of the file. */
    record Stored(List<Question> questions) {}

    private final StateFile<Stored> file;
    private final Map<String, Question> questions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    MassDeletes(Disk disk, Path path) {
        file = new StateFile<>(disk, path, Stored.class);
        file.read()
                .ifPresent(stored -> stored.questions().forEach(question -> questions.put(question.table(), question)));
    }

    Optional<Problem> unanswered(String table) {
        return Optional.ofNullable(questions.get(table))
                .filter(question -> !question.approved())
                .map(Question::problem);
    }

    /** The question to which a sweep's result must wait for an answer, if any. */
    Optional<Problem> review(Difference difference) {
        Shadow shadow = difference.draft().shadow();
        String table = shadow.state().name();
        long rows = shadow.state().counts().rows();
        BitSet lost = difference.lost();
        // A PACK gives rows new numbers, so where those are the keys, only the count tells.
        long count = shadow.form().goesByRecordNumber()
                ? rows - difference.draft().counts().rows()
                : lost.cardinality();
        if (count < FEWEST_ROWS || 2 * count <= rows) {
            return Optional.empty();
        }
        String state = Traits.epochOf(shadow.schema()) + ":"
                + shadow.state().renumbering().count() + ":" + rows;
        Question asked = questions.get(table);
        if (asked != null && asked.approved() && asked.shadow().equals(state) && covers(asked, lost)) {
            return Optional.empty();
        }
        Problem problem = Code.MASS_DELETE.problem(
                "%d of the %d rows of table %s are gone, as after a ZAP or a restored backup."
                        .formatted(count, rows, table),
                "Approve to delete them in the targets too, or put the table back.");
        store(
                table,
                new Question(table, problem, state, Base64.getEncoder().encodeToString(lost.toByteArray()), false));
        return Optional.of(problem);
    }

    /** Returns whether there was a question. */
    boolean approve(String table) {
        Question asked = questions.get(table);
        if (asked != null) {
            store(table, new Question(asked.table(), asked.problem(), asked.shadow(), asked.records(), true));
        }
        return asked != null;
    }

    /** A sweep of the table has gone through. */
    void forget(String table) {
        store(table, null);
    }

    private static boolean covers(Question asked, BitSet lost) {
        BitSet beyond = (BitSet) lost.clone();
        beyond.andNot(BitSet.valueOf(Base64.getDecoder().decode(asked.records())));
        return beyond.isEmpty();
    }

    private void store(String table, @Nullable Question question) {
        if (!Objects.equals(questions.get(table), question)) {
            List<Question> all = new ArrayList<>(questions.values());
            all.remove(questions.get(table));
            if (question != null) {
                all.add(question);
            }
            file.write(new Stored(all));
            questions.compute(table, (_, _) -> question);
        }
    }
}
