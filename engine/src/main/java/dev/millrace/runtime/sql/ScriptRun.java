package dev.millrace.runtime.sql;

import dev.millrace.api.Edit;
import dev.millrace.api.Setup;
import dev.millrace.api.StatementResult;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The results of one script. Statements that edit definitions are held until another kind comes, and saved together:
 * a script of thousands then saves once, and a running engine never sees an article without its column list.
 */
final class ScriptRun {
    private record Held(@Nullable Edit edit, StatementResult result) {}

    /** Ends the run. Its failure is among the results. */
    static final class Ended extends RuntimeException {}

    /** It is looked for in the text, since the failure may be that such a statement cannot be read, or come ahead of it. */
    private static final Pattern HOLDS_BACK = Pattern.compile(
            "(?i)SetColumnRule|AddExtension|SetExtensionSetting|(IN|EX)CLUDE_COLUMNS|'FILTER'|'DIRECTION'|'KEEP_EXTRA'|SetFilterValue");

    private final Supplier<Setup> setup;
    private final boolean holdsBack;
    private final List<StatementResult> results = new ArrayList<>();
    private final List<Held> held = new ArrayList<>();
    private final Map<String, Edit> latest = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private int line;

    ScriptRun(Supplier<Setup> setup, String script) {
        holdsBack = HOLDS_BACK.matcher(script).find();
        this.setup = setup;
    }

    List<StatementResult> results() {
        return results;
    }

    void reach(int statementLine) {
        line = statementLine;
    }

    /** Holds an edit that touches one object alone, which {@link #heldEdit} then finds under {@code key}. */
    void hold(String key, Edit edit, String summary) {
        held.add(new Held(edit, StatementOutput.done(summary).at(line)));
        latest.put(key, edit);
    }

    /** Reports, in its place among those that are held, a statement that has nothing to change. */
    void skip(String summary) {
        held.add(new Held(null, StatementOutput.done(summary).at(line)));
    }

    Optional<Edit> heldEdit(String key) {
        return Optional.ofNullable(latest.get(key));
    }

    /** Saves what is held, and runs a statement that needs the definitions as they then are. */
    void now(Supplier<StatementOutput> statement) {
        save();
        report(statement.get().at(line));
    }

    /** Ends the run at a statement that failed before it could be held. */
    void fail(Problem cause) {
        if (holdsBack && !held.isEmpty()) {
            report(StatementOutput.failed(withNothingSaved(cause, held)).at(line));
        }
        now(() -> StatementOutput.failed(cause));
    }

    void save() {
        List<Held> batch = List.copyOf(held);
        held.clear();
        latest.clear();
        if (batch.isEmpty()) {
            return;
        }
        try {
            apply(batch);
        } catch (ProblemException refused) {
            saveUpToFailure(batch, refused.problem());
        }
    }

    private void saveUpToFailure(List<Held> batch, Problem whole) {
        int good = 0;
        int bad = setup.get().check(edits(batch)).isPresent() ? batch.size() : 0;
        Problem cause = whole;
        while (bad - good > 1) {
            int middle = (good + bad) >>> 1;
            Optional<Problem> problem = setup.get().check(edits(batch.subList(0, middle)));
            good = problem.isEmpty() ? middle : good;
            bad = problem.isEmpty() ? bad : middle;
            cause = problem.orElse(cause);
        }
        if (holdsBack && good > 0) {
            report(StatementOutput.failed(withNothingSaved(cause, batch))
                    .at(batch.get(good).result().line()));
        }
        try {
            apply(batch.subList(0, good));
        } catch (ProblemException failed) {
            good = 0;
            cause = failed.problem();
        }
        report(StatementOutput.failed(cause).at(batch.get(good).result().line()));
    }

    /** Half of such a script would publish what the other half hides. */
    private static Problem withNothingSaved(Problem cause, List<Held> batch) {
        return cause.code()
                .problem(
                        cause.message(),
                        "%s Then run the script from line %d: no definition from there on was saved, so that nothing is published that it would hold back."
                                .formatted(
                                        cause.remedy(),
                                        batch.getFirst().result().line()));
    }

    private void apply(List<Held> batch) {
        if (!batch.isEmpty()) {
            setup.get().apply(edits(batch));
            batch.forEach(statement -> results.add(statement.result()));
        }
    }

    private void report(StatementResult result) {
        results.add(result);
        if (result.problem() != null) {
            throw new Ended();
        }
    }

    private static List<Edit> edits(List<Held> batch) {
        return batch.stream()
                .flatMap(statement -> Stream.ofNullable(statement.edit()))
                .toList();
    }
}
