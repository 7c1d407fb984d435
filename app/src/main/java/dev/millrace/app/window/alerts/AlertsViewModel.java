package dev.millrace.app.window.alerts;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Monitor;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

public final class AlertsViewModel {
    private static final int BYTES_PER_MB_SHIFT = 20;

    final BooleanProperty enabled = new SimpleBooleanProperty();
    final StringProperty lagSeconds = new SimpleStringProperty("");
    final StringProperty silenceSeconds = new SimpleStringProperty("");
    final StringProperty freeMegabytes = new SimpleStringProperty("");
    final StringProperty webhook = new SimpleStringProperty("");
    /** The program, and then an argument on each line, so that nothing needs quoting. */
    final StringProperty command = new SimpleStringProperty("");

    final BooleanProperty dirty = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    private final OpenDictionary dictionary;

    AlertsViewModel(OpenDictionary dictionary) {
        this.dictionary = dictionary;
        Stream.<ObservableValue<?>>of(enabled, lagSeconds, silenceSeconds, freeMegabytes, webhook, command)
                .forEach(field -> field.subscribe((_, _) -> dirty.set(true)));
        revert();
    }

    /** Of alerts listed newest first, those that no all-clear has followed. */
    public static List<Monitor.Alert> standing(List<Monitor.Alert> alerts) {
        Set<List<Object>> seen = new HashSet<>();
        return alerts.stream()
                .filter(alert -> seen.add(List.of(alert.kind(), alert.subscription())) && !alert.cleared())
                .toList();
    }

    void revert() {
        Background.run(() -> dictionary.engine().monitor().alertSettings(), this::load, this::fail);
    }

    void save() {
        try {
            Monitor.AlertSettings settings = new Monitor.AlertSettings(
                    enabled.get(),
                    Duration.ofSeconds(number(lagSeconds)),
                    Duration.ofSeconds(number(silenceSeconds)),
                    number(freeMegabytes) << BYTES_PER_MB_SHIFT,
                    webhook.get().strip(),
                    command.get()
                            .lines()
                            .map(String::strip)
                            .filter(line -> !line.isEmpty())
                            .toList());
            dictionary.ask(
                    text("job.saving"),
                    engine -> {
                        engine.monitor().setAlertSettings(settings);
                        return settings;
                    },
                    this::load,
                    this::fail);
        } catch (ProblemException refused) {
            fail(refused.problem());
        }
    }

    private void load(Monitor.AlertSettings settings) {
        enabled.set(settings.enabled());
        lagSeconds.set(Long.toString(settings.lag().toSeconds()));
        silenceSeconds.set(Long.toString(settings.silence().toSeconds()));
        freeMegabytes.set(Long.toString(settings.freeDiskBytes() >> BYTES_PER_MB_SHIFT));
        webhook.set(settings.webhook());
        command.set(String.join("\n", settings.command()));
        dirty.set(false);
        problem.set(null);
    }

    private void fail(Problem failure) {
        problem.set(Advice.of(failure));
    }

    private static long number(StringProperty field) {
        if (!field.get().strip().matches("\\d{1,9}")) {
            throw Code.INVALID_ARGUMENT.exception(
                    text("alerts.badNumber", field.get()), text("alerts.badNumber.remedy"));
        }
        return Long.parseLong(field.get().strip());
    }
}
