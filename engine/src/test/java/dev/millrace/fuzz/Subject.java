package dev.millrace.fuzz;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.util.List;

/** A parser under test, with the sound input from which its bad input is made. */
public interface Subject {
    /** Makes one input, from the mutator alone, and parses it. It may use the folder, which is empty. */
    void parse(Mutator mutator, Path folder) throws Exception;

    /** One of several things to try with the same input, of which a refusal must not hide the others. */
    interface Step {
        void run() throws Exception;
    }

    static void attempt(Step step) throws Exception {
        try {
            step.run();
        } catch (ProblemException refused) {
            if (refused.code() == Code.INTERNAL_ERROR) {
                throw refused;
            }
        }
    }

    /** Asks for every cell's value, as a SQL target or the window would. */
    static void decode(Row row) {
        TestTables.text(row);
    }

    static void decode(Change change) {
        switch (change) {
            case Change.Insert(Row after) -> decode(after);
            case Change.Update(Row before, Row after) -> List.of(before, after).forEach(Subject::decode);
            case Change.Delete(Row before) -> decode(before);
            case Change.Truncate _, Change.Alter _ -> {}
        }
    }
}
