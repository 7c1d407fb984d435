package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Engine;
import dev.millrace.app.demo.Demo;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Problem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Opens whatever the user brings: a dictionary, a folder of tables, a table or a queue file. */
public record Opener(Workspace workspace) {
    public void chooseFile() {
        workspace.files().open(text("open.file"), "add", "replq").ifPresent(this::open);
    }

    public void chooseFolder() {
        workspace.files().folder(text("open.folder")).ifPresent(this::open);
    }

    public void newReplication() {
        workspace.feedback().show(new Prompt.NewReplication(null));
    }

    public void open(Path given) {
        Path path = given.toAbsolutePath().normalize();
        Background.run(
                () -> Files.isDirectory(path),
                isFolder -> {
                    if (isFolder) {
                        offerFolder(path);
                    } else if (hasExtension(path, "replq")) {
                        workspace.preferences().remember(path);
                        workspace.show(new Page.QueueFile(path));
                    } else if (hasExtension(path, "dbf") || hasExtension(path, "adt")) {
                        offerFolder(folderOf(path));
                    } else {
                        workspace
                                .opened(path)
                                .ifPresentOrElse(
                                        open -> workspace.show(new Page.Overview(open)),
                                        () -> adopt(
                                                path, () -> workspace.millrace().open(path)));
                    }
                },
                workspace.feedback()::fail);
    }

    public void demo() {
        Feedback feedback = workspace.feedback();
        feedback.run(
                text("job.demo"),
                () -> {
                    Demo demo = Demo.start(workspace.millrace());
                    return new OpenDictionary(demo.engine(), demo::close, feedback);
                },
                workspace::addDemo,
                feedback::fail);
    }

    void reopen(Path file, Runnable then) {
        adopt(file, () -> workspace.millrace().open(file), then);
    }

    private void adopt(Path file, Supplier<Engine> opening) {
        adopt(file, opening, () -> {});
    }

    private void adopt(Path file, Supplier<Engine> opening, Runnable then) {
        Feedback feedback = workspace.feedback();
        feedback.run(
                text("job.opening", Formats.fileName(file)),
                () -> {
                    Engine engine = opening.get();
                    workspace.millrace().dictionaries().remember(file);
                    engine.replication().startIfLeftOn();
                    return new OpenDictionary(engine, engine::close, feedback);
                },
                dictionary -> {
                    workspace.preferences().remember(file);
                    workspace.add(dictionary);
                    then.run();
                },
                problem -> feedback.fail(new Advice(problem, remedies(file, problem))));
    }

    private List<Action> remedies(Path file, Problem problem) {
        return switch (problem.code()) {
            case SAP_DICTIONARY -> List.of(Action.preferred("open.useFolder", () -> offer(folderOf(file), List.of())));
            case DICTIONARY_IN_USE ->
                List.of(
                        Action.of("open.viewQueue", () -> workspace.show(new Page.QueueFile(file))),
                        Action.preferred("action.tryAgain", () -> open(file)));
            default ->
                workspace.preferences().recent().contains(file)
                        ? List.of(
                                Action.of(
                                        "open.forget",
                                        () -> workspace.preferences().recent().remove(file)),
                                Action.preferred("open.another", this::chooseFile))
                        : List.of(Action.preferred("open.another", this::chooseFile));
        };
    }

    private void offerFolder(Path folder) {
        Background.run(
                () -> {
                    try (Stream<Path> files = Files.list(folder)) {
                        return files.filter(file -> hasExtension(file, "add"))
                                .sorted()
                                .limit(1)
                                .toList();
                    }
                },
                dictionaries -> offer(folder, dictionaries),
                workspace.feedback()::fail);
    }

    private void offer(Path folder, List<Path> dictionaries) {
        List<Action> ways = new ArrayList<>();
        dictionaries.forEach(file ->
                ways.add(new Action(text("open.existing", Formats.fileName(file)), Tone.PLAIN, () -> open(file))));
        ways.add(Action.of("open.makeDictionary", () -> makeDictionary(folder)));
        ways.add(
                Action.preferred("open.replicate", () -> workspace.feedback().show(new Prompt.NewReplication(folder))));
        workspace
                .feedback()
                .show(new Prompt.Question(
                        Tone.ACCENT,
                        text("open.folder.title", Formats.fileName(folder)),
                        text("open.folder.message"),
                        ways));
    }

    private void makeDictionary(Path folder) {
        workspace
                .files()
                .save(text("open.saveDictionary"), folder.resolve(Formats.fileName(folder) + ".add"))
                .map(file -> hasExtension(file, "add") ? file : file.resolveSibling(Formats.fileName(file) + ".add"))
                .ifPresent(file -> adopt(file, () -> workspace.millrace().create(file, folder)));
    }

    private static Path folderOf(Path file) {
        return Objects.requireNonNull(file.getParent());
    }

    private static boolean hasExtension(Path file, String extension) {
        return Formats.fileName(file).toLowerCase(Locale.ROOT).endsWith("." + extension);
    }
}
