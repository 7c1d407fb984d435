package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.api.Monitor.Channel;
import dev.millrace.api.Monitor.Delivery;
import dev.millrace.change.Code;
import dev.millrace.disk.Disk;
import dev.millrace.disk.Secrets;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes alerts to the log, and on by e-mail, webhook and command. One that fails does not hold up the others. */
final class AlertNotifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(AlertNotifier.class);

    private record Stored(String password) {}

    private final Map<Channel, AlertChannel> channels = new EnumMap<>(Channel.class);
    private final StateFile<Stored> passwordFile;
    private volatile String password;

    /** Starts on the alerts that an earlier process could not deliver. */
    AlertNotifier(Disk disk, Path state, AlertSettings settings) {
        for (Channel channel : Channel.values()) {
            String name = channel.name().toLowerCase(Locale.ROOT);
            channels.put(channel, new AlertChannel(new AlertOutbox(disk, state.resolve("unsent-" + name + ".json"))));
        }
        passwordFile = new StateFile<>(disk, state.resolve("mail-password.json"), Stored.class);
        password = passwordFile
                .read()
                .map(stored -> Secrets.reveal(stored.password()))
                .orElse("");
        configure(settings);
    }

    /** Throws unless alerts could be sent with these settings. */
    static void check(AlertSettings settings) {
        if (settings.lag().isNegative() || settings.silence().isNegative() || settings.freeDiskBytes() < 0) {
            throw Code.INVALID_ARGUMENT.exception("An alert's limit cannot be negative.", "Give 0 or more.");
        }
        if (recipients(settings, "").get(Channel.MAIL) instanceof AlertMail mail) {
            mail.trust();
        }
    }

    void configure(AlertSettings settings) {
        Map<Channel, AlertRecipient> recipients = settings.enabled() ? recipients(settings, password) : Map.of();
        channels.forEach((channel, sender) -> sender.sendTo(recipients.get(channel)));
    }

    boolean hasPassword() {
        return !password.isEmpty();
    }

    /** Takes effect at the next {@link #configure}. */
    void setPassword(String next) {
        if (next.isEmpty()) {
            passwordFile.delete();
        } else {
            passwordFile.write(new Stored(Secrets.protect(next)));
        }
        password = next;
    }

    void send(Alert alert) {
        LOG.info("{} for {}: {}", alert.cleared() ? "All clear" : "Alert", alert.dictionary(), alert.message());
        channels.values().forEach(channel -> channel.send(alert));
    }

    /** The channels that have alerts waiting, each with the reason. */
    List<Delivery> failures() {
        return channels.entrySet().stream()
                .map(each -> new Delivery(each.getKey(), each.getValue().failure()))
                .filter(delivery -> delivery.problem() != null)
                .toList();
    }

    /** Tries each recipient once, and keeps nothing. */
    List<Delivery> test(Alert alert, AlertSettings settings, @Nullable String typedPassword) {
        Map<Channel, AlertRecipient> recipients =
                recipients(settings, typedPassword == null ? password : typedPassword);
        if (recipients.isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Alerts are sent to nobody, so there is nothing to test.",
                    "Give an e-mail address, a webhook or a program first.");
        }
        return recipients.entrySet().stream()
                .map(each -> new Delivery(each.getKey(), AlertChannel.offer(each.getValue(), alert)))
                .toList();
    }

    /** Gives the alerts under way a moment, since the last thing that an engine says is often why it stopped. */
    @Override
    public void close() {
        channels.values().stream()
                .map(channel -> channel.close(AlertRecipient.PATIENCE))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static Map<Channel, AlertRecipient> recipients(AlertSettings settings, String password) {
        Map<Channel, AlertRecipient> recipients = new EnumMap<>(Channel.class);
        if (!settings.mail().to().isEmpty()) {
            recipients.put(Channel.MAIL, new AlertMail(settings.mail(), password));
        }
        if (!settings.webhook().isEmpty()) {
            recipients.put(Channel.WEBHOOK, new AlertWebhook(settings.webhook()));
        }
        if (!settings.command().isEmpty()) {
            recipients.put(Channel.COMMAND, new AlertProgram(settings.command()));
        }
        return recipients;
    }
}
