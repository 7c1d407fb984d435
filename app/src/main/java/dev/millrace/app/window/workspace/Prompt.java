package dev.millrace.app.window.workspace;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import javafx.scene.Parent;
import org.jspecify.annotations.Nullable;

/** Something that takes over the window until it is answered. */
public sealed interface Prompt {
    /**
     * A message with the actions that answer it. It can always be dismissed.
     *
     * @param code the kind of problem that it reports, if any
     */
    record Question(
            Tone tone,
            String title,
            String message,
            List<Action> answers,
            @Nullable Code code) implements Prompt {
        public Question(Tone tone, String title, String message, List<Action> answers) {
            this(tone, title, message, answers, null);
        }
    }

    /** Statements to read, copy or save. */
    record Script(String title, String statements) implements Prompt {}

    /** The wizard, at a source folder if one is known. */
    record NewReplication(@Nullable Path folder) implements Prompt {}

    /** A dialog that its own screen makes, given how to dismiss it. */
    record Card(BiFunction<Runnable, Lifetime, Parent> view) implements Prompt {}

    record Palette() implements Prompt {}
}
