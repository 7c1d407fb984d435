package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Monitor;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.change.Code;
import java.nio.file.Path;

/** A tab. Pages that are equal are the same tab. */
public sealed interface Page {
    /** A page that shows while its dictionary is the current one. */
    sealed interface Owned extends Page {
        OpenDictionary dictionary();
    }

    record Overview(OpenDictionary dictionary) implements Owned {}

    record Queue(OpenDictionary dictionary) implements Owned {}

    record Console(OpenDictionary dictionary) implements Owned {}

    record Alerts(OpenDictionary dictionary) implements Owned {}

    record Fix(OpenDictionary dictionary, String subscription) implements Owned {}

    record Compare(OpenDictionary dictionary, String subscription) implements Owned {}

    record Conflicts(OpenDictionary dictionary, String subscription) implements Owned {}

    record Extensions(OpenDictionary dictionary, String subscription) implements Owned {}

    record Cutover(OpenDictionary dictionary, String subscription) implements Owned {}

    record Events(OpenDictionary dictionary) implements Owned {}

    record Tables(OpenDictionary dictionary, String subscription) implements Owned {}

    /** All known dictionaries, open or not. */
    record Home() implements Page {}

    record Timeline(OpenDictionary dictionary) implements Owned {}

    record Rows(OpenDictionary dictionary, String table) implements Owned {}

    /** A {@code .replq} on its own, or the queues of a dictionary that another process owns. */
    record QueueFile(Path file) implements Page {}

    /** Where a subscription that is held up gets going again. */
    static Page toFix(OpenDictionary dictionary, String subscription) {
        boolean conflict = dictionary
                .status()
                .get()
                .subscription(subscription)
                .map(SubscriptionStatus::problem)
                .filter(problem -> problem.code() == Code.CONFLICT)
                .isPresent();
        return conflict ? new Conflicts(dictionary, subscription) : new Fix(dictionary, subscription);
    }

    /** Where to look into an alert. */
    static Page about(OpenDictionary dictionary, Monitor.Alert alert) {
        Page page = switch (alert.kind()) {
            case STOPPED, SKIPPED -> toFix(dictionary, alert.subscription());
            case MASS_CHANGE -> new Timeline(dictionary);
            case COMPARE_FAILED -> new Compare(dictionary, alert.subscription());
            default -> new Overview(dictionary);
        };
        return page.exists() ? page : new Alerts(dictionary);
    }

    default String title() {
        return switch (this) {
            case Overview _ -> text("page.overview");
            case Queue _ -> text("page.queue");
            case QueueFile(Path file) -> Formats.fileName(file);
            case Console _ -> text("page.console");
            case Alerts _ -> text("page.alerts");
            case Fix(var _, String name) -> text("page.fix", name);
            case Compare(var _, String name) -> text("page.compare", name);
            case Conflicts(var _, String name) -> text("page.conflicts", name);
            case Extensions(var _, String name) -> text("page.extensions", name);
            case Cutover(var _, String name) -> text("page.cutover", name);
            case Events _ -> text("page.events");
            case Tables(var _, String name) -> text("page.tables", name);
            case Home _ -> text("page.home");
            case Timeline _ -> text("page.timeline");
            case Rows(var _, String name) -> name;
        };
    }

    /** False once what it shows has been dropped or renamed. */
    default boolean exists() {
        return switch (this) {
            case Fix(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Compare(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Conflicts(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Extensions(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Cutover(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Tables(var dictionary, var name) ->
                dictionary.definitions().get().subscription(name).isPresent();
            case Rows(var dictionary, var name) ->
                dictionary.definitions().get().table(name).isPresent();
            case Overview _, Queue _, Console _, Alerts _, Events _, Home _, Timeline _, QueueFile _ -> true;
        };
    }
}
