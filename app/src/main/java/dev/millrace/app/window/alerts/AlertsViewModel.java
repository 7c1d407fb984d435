package dev.millrace.app.window.alerts;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.MailSettings;
import dev.millrace.api.Monitor;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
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

    /** Whether alerts are active, and whether anyone would hear of one. */
    record Standing(Tone tone, String words) {}

    private record Stored(Monitor.AlertSettings settings, boolean hasMailPassword, List<Monitor.Delivery> failures) {
        static Stored of(Monitor monitor) {
            return new Stored(monitor.alertSettings(), monitor.hasMailPassword(), monitor.failedDeliveries());
        }
    }

    final BooleanProperty enabled = new SimpleBooleanProperty();
    final StringProperty lagSeconds = new SimpleStringProperty("");
    final StringProperty silenceSeconds = new SimpleStringProperty("");
    final StringProperty freeMegabytes = new SimpleStringProperty("");
    final StringProperty webhook = new SimpleStringProperty("");
    /** The program, and then an argument on each line, so that nothing needs quoting. */
    final StringProperty command = new SimpleStringProperty("");

    final StringProperty mailTo = new SimpleStringProperty("");
    final StringProperty mailServer = new SimpleStringProperty("");
    final StringProperty mailUser = new SimpleStringProperty("");
    final StringProperty mailPassword = new SimpleStringProperty("");
    final StringProperty mailFrom = new SimpleStringProperty("");
    final StringProperty mailAuthority = new SimpleStringProperty("");
    final ObjectProperty<MailSettings.Security> mailSecurity =
            new SimpleObjectProperty<>(MailSettings.Security.STARTTLS);
    final BooleanProperty hasMailPassword = new SimpleBooleanProperty();

    /** Which recipients have accepted a test of the settings as they now stand. */
    final StringProperty tested = new SimpleStringProperty("");

    final BooleanProperty testing = new SimpleBooleanProperty();
    final ObjectProperty<Standing> standing = new SimpleObjectProperty<>(new Standing(Tone.PLAIN, ""));
    final BooleanProperty dirty = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    private final OpenDictionary dictionary;
    private final Latest checks = Latest.everyAnswer();

    AlertsViewModel(OpenDictionary dictionary) {
        this.dictionary = dictionary;
        Stream.<ObservableValue<?>>of(
                        enabled,
                        lagSeconds,
                        silenceSeconds,
                        freeMegabytes,
                        webhook,
                        command,
                        mailSecurity,
                        mailTo,
                        mailServer,
                        mailUser,
                        mailPassword,
                        mailFrom,
                        mailAuthority)
                .forEach(field -> field.subscribe((_, _) -> {
                    dirty.set(true);
                    tested.set("");
                }));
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
        Background.run(() -> Stored.of(dictionary.engine().monitor()), this::load, this::fail);
    }

    void check() {
        checks.run(
                () -> Stored.of(dictionary.engine().monitor()),
                this::judge,
                failure -> standing.set(new Standing(Tone.DANGER, failure.message())));
    }

    void save() {
        withSettings(settings -> {
            String password = typedPassword();
            dictionary.ask(
                    text("job.saving"),
                    engine -> {
                        engine.monitor().setAlertSettings(settings);
                        if (password != null) {
                            engine.monitor().setMailPassword(password);
                        }
                        return Stored.of(engine.monitor());
                    },
                    this::load,
                    this::fail);
        });
    }

    /** Tests what is typed, saved or not. */
    void test() {
        withSettings(settings -> {
            String password = typedPassword();
            testing.set(true);
            tested.set("");
            problem.set(null);
            dictionary.ask(
                    text("alerts.testing"),
                    engine -> engine.monitor().sendTestAlert(settings, password),
                    this::showTest,
                    this::fail);
        });
    }

    private void showTest(List<Monitor.Delivery> deliveries) {
        testing.set(false);
        deliveries.stream()
                .flatMap(delivery -> Stream.ofNullable(delivery.problem()))
                .findFirst()
                .ifPresent(this::fail);
        String accepted = deliveries.stream()
                .filter(delivery -> delivery.problem() == null)
                .map(delivery -> text(delivery.channel()))
                .collect(Collectors.joining(", "));
        tested.set(accepted.isEmpty() ? "" : text("alerts.tested", accepted));
    }

    private void judge(Stored stored) {
        int count = standing(dictionary.alerts()).size();
        Optional<Problem> failure = stored.failures().stream()
                .flatMap(each -> Stream.ofNullable(each.problem()))
                .findFirst();
        if (!stored.settings().enabled()) {
            standing.set(new Standing(Tone.WARNING, text("alerts.off")));
        } else if (failure.isPresent()) {
            standing.set(new Standing(
                    Tone.DANGER,
                    text("alerts.standing", count) + " "
                            + text("alerts.undelivered", failure.get().message())));
        } else {
            standing.set(new Standing(count == 0 ? Tone.PLAIN : Tone.DANGER, text("alerts.standing", count)));
        }
    }

    /** Null if the stored one stays. With the user goes its password. */
    private @Nullable String typedPassword() {
        if (mailUser.get().isBlank()) {
            return hasMailPassword.get() ? "" : null;
        }
        return mailPassword.get().isEmpty() ? null : mailPassword.get();
    }

    private void withSettings(Consumer<Monitor.AlertSettings> use) {
        try {
            use.accept(new Monitor.AlertSettings(
                    enabled.get(),
                    Duration.ofSeconds(number(lagSeconds)),
                    Duration.ofSeconds(number(silenceSeconds)),
                    number(freeMegabytes) << BYTES_PER_MB_SHIFT,
                    webhook.get().strip(),
                    command.get()
                            .lines()
                            .map(String::strip)
                            .filter(line -> !line.isEmpty())
                            .toList(),
                    new MailSettings(
                            mailServer.get(),
                            mailSecurity.get(),
                            mailUser.get(),
                            mailFrom.get(),
                            List.of(mailTo.get()),
                            mailAuthority.get())));
        } catch (ProblemException refused) {
            fail(refused.problem());
        }
    }

    private void load(Stored stored) {
        Monitor.AlertSettings settings = stored.settings();
        MailSettings mail = settings.mail();
        mailTo.set(String.join(", ", mail.to()));
        mailServer.set(mail.server());
        mailSecurity.set(mail.security());
        mailUser.set(mail.user());
        mailPassword.set("");
        hasMailPassword.set(stored.hasMailPassword());
        mailFrom.set(mail.from());
        mailAuthority.set(mail.authority());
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
        testing.set(false);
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
