package dev.millrace.app.cli.operate;

import static java.util.Objects.requireNonNullElse;

import dev.millrace.api.Engine;
import dev.millrace.api.MailSettings;
import dev.millrace.api.Monitor;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.Monitor.Delivery;
import dev.millrace.app.cli.command.EngineCommand;
import dev.millrace.app.cli.command.UsageException;
import dev.millrace.app.cli.output.Terminal;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "alerts", description = "Show or change when alerts are raised and where they go, or send a test.")
public final class AlertsCommand extends EngineCommand {
    private static final int BYTES_PER_MB_SHIFT = 20;

    @Option(names = "--enabled", arity = "1", paramLabel = "true|false", description = "Whether alerts are raised.")
    @Nullable
    Boolean enabled;

    @Option(names = "--lag", paramLabel = "SECONDS", description = "Alert when a change has waited this long.")
    @Nullable
    Integer lag;

    @Option(names = "--silence", paramLabel = "SECONDS", description = "Alert when a side is unheard for this long.")
    @Nullable
    Integer silence;

    @Option(names = "--free-disk", paramLabel = "MB", description = "Alert when the queue's disk has less free.")
    @Nullable
    Integer freeDisk;

    @Option(names = "--mail-to", paramLabel = "ADDRESSES", description = "Who gets e-mail. Empty for nobody.")
    @Nullable
    String mailTo;

    @Option(names = "--mail-server", paramLabel = "HOST[:PORT]", description = "The SMTP server.")
    @Nullable
    String mailServer;

    @Option(names = "--mail-security", paramLabel = "KIND", description = "starttls (the default), tls or none.")
    MailSettings.@Nullable Security mailSecurity;

    @Option(
            names = "--mail-user",
            paramLabel = "NAME",
            description = "The login. Its password comes from MILLRACE_PASSWORD, or as you type it.")
    @Nullable
    String mailUser;

    @Option(names = "--mail-from", paramLabel = "ADDRESS", description = "The sender.")
    @Nullable
    String mailFrom;

    @Option(names = "--mail-ca", paramLabel = "FILE", description = "A PEM file with the certificate to trust.")
    @Nullable
    String mailAuthority;

    @Option(names = "--webhook", paramLabel = "URL", description = "Post each alert here as JSON. Empty for nowhere.")
    @Nullable
    String webhook;

    @Option(
            names = "--command",
            paramLabel = "WORD",
            description = "Run a program with each alert as JSON on its input. Repeat it for each argument.")
    @Nullable
    List<String> command;

    @Option(names = "--test", description = "Send a test alert to each recipient.")
    boolean test;

    @Override
    protected boolean run(Engine engine) {
        Monitor monitor = engine.monitor();
        AlertSettings old = monitor.alertSettings();
        AlertSettings next = changed(old);
        String password = password(monitor, old.mail());
        if (!next.equals(old)) {
            monitor.setAlertSettings(next);
        }
        if (password != null) {
            monitor.setMailPassword(password);
        }
        List<Delivery> deliveries = test ? monitor.sendTestAlert(next, null) : monitor.failedDeliveries();
        if (!test) {
            print(next);
        }
        deliveries.forEach(this::print);
        return deliveries.stream().allMatch(delivery -> delivery.problem() == null);
    }

    private AlertSettings changed(AlertSettings old) {
        MailSettings mail = old.mail();
        return new AlertSettings(
                requireNonNullElse(enabled, old.enabled()),
                lag == null ? old.lag() : Duration.ofSeconds(lag),
                silence == null ? old.silence() : Duration.ofSeconds(silence),
                freeDisk == null ? old.freeDiskBytes() : (long) freeDisk << BYTES_PER_MB_SHIFT,
                requireNonNullElse(webhook, old.webhook()),
                command == null ? old.command() : command.equals(List.of("")) ? List.of() : command,
                new MailSettings(
                        requireNonNullElse(mailServer, mail.server()),
                        requireNonNullElse(mailSecurity, mail.security()),
                        requireNonNullElse(mailUser, mail.user()),
                        requireNonNullElse(mailFrom, mail.from()),
                        mailTo == null ? mail.to() : List.of(mailTo),
                        // The engine may be another process, with another working folder.
                        mailAuthority == null || mailAuthority.isEmpty()
                                ? requireNonNullElse(mailAuthority, mail.authority())
                                : Path.of(mailAuthority).toAbsolutePath().toString()));
    }

    /** Null if the stored one stays. */
    private @Nullable String password(Monitor monitor, MailSettings old) {
        if (mailUser == null || mailUser.isEmpty()) {
            return mailUser;
        }
        String given = terminal().password().isEmpty()
                ? terminal().askPassword("mail server")
                : terminal().password();
        if (given.isEmpty() && !(mailUser.equals(old.user()) && monitor.hasMailPassword())) {
            throw new UsageException("The mail user needs a password. Set %s, or type it at a terminal."
                    .formatted(Terminal.PASSWORD_VARIABLE));
        }
        return given.isEmpty() ? null : given;
    }

    // A webhook's address and a program's arguments often hold a token, so neither is shown.
    private void print(AlertSettings settings) {
        MailSettings mail = settings.mail();
        long freeMegabytes = settings.freeDiskBytes() >> BYTES_PER_MB_SHIFT;
        output().text(
                        settings.enabled()
                                ? "Alerts are on. Lag: over %s. Silence: %s. Free disk space: under %,d MB."
                                        .formatted(
                                                Wording.of(settings.lag()),
                                                Wording.of(settings.silence()),
                                                freeMegabytes)
                                : "Alerts are off.");
        output().text(
                        mail.to().isEmpty()
                                ? "E-mail:   none"
                                : "E-mail:   %s, through %s (%s)"
                                        .formatted(
                                                String.join(", ", mail.to()),
                                                mail.server(),
                                                mail.security() == MailSettings.Security.NONE
                                                        ? "not encrypted"
                                                        : mail.security()));
        output().text("Webhook:  " + (settings.webhook().isEmpty() ? "none" : "set"));
        output().text("Program:  " + (settings.command().isEmpty() ? "none" : "set"));
        output().record(
                        "enabled", settings.enabled(),
                        "lag", settings.lag(),
                        "silence", settings.silence(),
                        "freeDiskBytes", settings.freeDiskBytes(),
                        "mailTo", mail.to(),
                        "mailServer", mail.server(),
                        "mailSecurity", Wording.of(mail.security()),
                        "mailUser", mail.user(),
                        "webhook", !settings.webhook().isEmpty(),
                        "command", !settings.command().isEmpty());
    }

    private void print(Delivery delivery) {
        Problem problem = delivery.problem();
        String channel = Wording.of(delivery.channel());
        output().record("channel", channel, "delivered", problem == null, "problem", problem);
        if (problem == null) {
            output().text(channel + ": the test alert was accepted");
        } else {
            output().problem(channel, problem);
        }
    }
}
