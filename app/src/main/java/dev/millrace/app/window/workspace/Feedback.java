package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.TextFiles;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;

/** All that the window tells and asks: prompts, notices, and work under way. */
public final class Feedback {
    private static final Duration NOTICE_TIME = Duration.ofSeconds(6);
    private static final int MAX_NOTICES = 2;

    /** A message that comes and goes in a corner. */
    public record Notice(Tone tone, String message, List<Action> actions) {}

    private final ObservableList<Prompt> prompts = FXCollections.observableArrayList();
    private final ObservableList<Notice> notices = FXCollections.observableArrayList();
    private final ObservableList<Job> jobs = FXCollections.observableArrayList();

    /** The last is on top. */
    public ObservableList<Prompt> prompts() {
        return prompts;
    }

    public ObservableList<Notice> notices() {
        return notices;
    }

    public ObservableList<Job> jobs() {
        return jobs;
    }

    public void show(Prompt prompt) {
        if (!prompts.contains(prompt)) {
            prompts.add(prompt);
        }
    }

    public void dismiss(Prompt prompt) {
        prompts.remove(prompt);
    }

    /** Asks before something that cannot be undone. The message says what would be lost. */
    public void confirm(String title, String message, Action action) {
        show(new Prompt.Question(Tone.WARNING, title, message, List.of(action)));
    }

    public void fail(Problem problem) {
        fail(Advice.of(problem));
    }

    public void fail(Advice advice) {
        Problem problem = advice.problem();
        if (problem.code() != Code.CANCELLED) {
            show(new Prompt.Question(
                    Tone.DANGER, problem.message(), problem.remedy(), advice.remedies(), problem.code()));
        }
    }

    public void tell(Tone tone, String message, Action... actions) {
        Notice notice = new Notice(tone, message, List.of(actions));
        if (notices.contains(notice)) {
            return;
        }
        if (notices.size() == MAX_NOTICES) {
            notices.removeFirst();
        }
        notices.add(notice);
        Background.after(NOTICE_TIME.multipliedBy(actions.length == 0 ? 1 : 2), () -> notices.remove(notice));
    }

    public <T> void run(String label, Callable<T> work, Consumer<T> done, Consumer<Problem> failed) {
        run(new Job(label, false), work, done, failed);
    }

    /** Writes a file that the user has asked for. The content reports to the job, and so can be cancelled. */
    public void write(Path file, Function<Job, TextFiles.Content> content) {
        Job job = new Job(text("job.writing", Formats.fileName(file)), true);
        run(
                job,
                () -> TextFiles.write(file, content.apply(job)),
                _ -> tell(Tone.SUCCESS, text("notice.saved", Formats.fileName(file))),
                this::fail);
    }

    private <T> void run(Job job, Callable<T> work, Consumer<T> done, Consumer<Problem> failed) {
        jobs.add(job);
        Background.run(
                work,
                result -> {
                    jobs.remove(job);
                    done.accept(result);
                },
                problem -> {
                    jobs.remove(job);
                    failed.accept(problem);
                });
    }
}
