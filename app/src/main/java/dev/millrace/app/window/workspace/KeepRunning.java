package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Service;
import dev.millrace.api.ServiceStatus;
import dev.millrace.app.system.ThisProgram;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Hands a dictionary from the window to the system's service, and takes it back. */
public record KeepRunning(Workspace workspace) {
    public void confirmOn(OpenDictionary dictionary) {
        workspace
                .feedback()
                .show(new Prompt.Question(
                        Tone.ACCENT,
                        text("service.on.title", dictionary.name()),
                        text("service.on.message"),
                        List.of(Action.preferred("service.on", () -> turnOn(dictionary, () -> {})))));
    }

    public void confirmOff(OpenDictionary dictionary) {
        workspace
                .feedback()
                .confirm(
                        text("service.off.title", dictionary.name()),
                        text("service.off.message"),
                        Action.destructive("service.off", () -> turnOff(dictionary)));
    }

    /** Goes on to {@code then} only if the service runs them all and has nothing to warn of. */
    void turnOn(List<OpenDictionary> dictionaries, Runnable then) {
        if (dictionaries.isEmpty()) {
            then.run();
        } else {
            turnOn(dictionaries.getFirst(), () -> turnOn(dictionaries.subList(1, dictionaries.size()), then));
        }
    }

    // The window keeps the dictionary until the service has proved that it can run it.
    private void turnOn(OpenDictionary dictionary, Runnable then) {
        Feedback feedback = workspace.feedback();
        Path path = dictionary.path();
        dictionary.log().command("service install");
        feedback.run(
                text("service.job.installing"),
                () -> service().install(path),
                installed -> handOver(dictionary, "service.job.starting", service -> service.start(path), started -> {
                    installed.problems().forEach(feedback::fail);
                    started.problems().forEach(feedback::fail);
                    if (started.state() == ServiceStatus.State.RUNNING) {
                        feedback.tell(Tone.SUCCESS, text("service.running", dictionary.name(), started.account()));
                        if (installed.problems().isEmpty()) {
                            then.run();
                        }
                    } else if (started.problems().isEmpty()) {
                        feedback.fail(Code.SERVICE_FAILED.problem(
                                text("service.notRunning", dictionary.name()), text("service.notRunning.remedy")));
                    }
                }),
                problem -> feedback.fail(
                        Advice.of(problem, Action.of("action.tryAgain", () -> turnOn(dictionary, then)))));
    }

    private void turnOff(OpenDictionary dictionary) {
        dictionary.log().command("service uninstall");
        handOver(dictionary, "service.job.removing", service -> service.uninstall(dictionary.path()), _ -> {});
    }

    /** Closes the dictionary for a step of the service, and opens it again however that ends. */
    private void handOver(
            OpenDictionary dictionary,
            String labelKey,
            Function<Service, ServiceStatus> step,
            Consumer<ServiceStatus> done) {
        Opener opener = new Opener(workspace);
        workspace.confirmLosingEdits(
                List.of(dictionary),
                () -> workspace.close(
                        dictionary,
                        () -> workspace
                                .feedback()
                                .run(
                                        text(labelKey),
                                        () -> step.apply(service()),
                                        status -> opener.reopen(dictionary.path(), () -> done.accept(status)),
                                        problem -> opener.reopen(
                                                dictionary.path(),
                                                () -> workspace.feedback().fail(problem)))));
    }

    public Service service() {
        return workspace.millrace().service(ThisProgram.command());
    }
}
