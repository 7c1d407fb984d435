package dev.millrace.app.window.support;

import dev.millrace.change.Problem;
import java.util.List;

/** A problem with the actions that may end it. */
public record Advice(Problem problem, List<Action> remedies) {
    public static Advice of(Problem problem, Action... remedies) {
        return new Advice(problem, List.of(remedies));
    }
}
