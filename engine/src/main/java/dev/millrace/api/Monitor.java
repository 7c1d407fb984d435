package dev.millrace.api;

import dev.millrace.change.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** History, alerts, the event log and the tracer. */
public interface Monitor {
    /** A subscription over a few seconds: its worst lag, and the changes that it wrote per second. */
    record Sample(Instant time, long lagMillis, double rate) {}

    /**
     * Raised once when a condition begins, and once more with {@code cleared} when it ends. No row values.
     *
     * @param host the name of the machine that raised it
     * @param dictionary the dictionary's path there
     */
    record Alert(
            long id,
            Instant time,
            Kind kind,
            String subscription,
            String message,
            boolean cleared,
            String host,
            String dictionary) {
        /** The files of release 0.1.0 lack the last two parts. */
        public Alert(
                long id,
                Instant time,
                Kind kind,
                String subscription,
                String message,
                boolean cleared,
                @Nullable String host,
                @Nullable String dictionary) {
            this.id = id;
            this.time = time;
            this.kind = kind;
            this.subscription = subscription;
            this.message = message;
            this.cleared = cleared;
            this.host = host == null ? "" : host;
            this.dictionary = dictionary == null ? "" : dictionary;
        }
    }

    enum Kind {
        LAG,
        SILENCE,
        STOPPED,
        DISK_SPACE,
        RETAINED_WAL,
        COMPARE_FAILED,
        /** Changes were skipped, and nothing has made up for them. */
        SKIPPED,
        /** Most rows of a large table were changed at once. It clears once that is undone, or after a day. */
        MASS_CHANGE,
        /** Sent on request, to prove that alerts arrive. */
        TEST
    }

    /** A way by which alerts leave Millrace. */
    enum Channel {
        MAIL,
        WEBHOOK,
        COMMAND
    }

    /** {@code problem} is null if the alert was taken. */
    record Delivery(Channel channel, @Nullable Problem problem) {}

    /**
     * When to raise alerts, and whom else to tell.
     *
     * @param silence how long the source or a target may go unchecked while the timer runs
     * @param webhook an address that is sent each alert as JSON, or empty
     * @param command a program and its arguments, which is given each alert as JSON on its input, or empty
     */
    record AlertSettings(
            boolean enabled,
            Duration lag,
            Duration silence,
            long freeDiskBytes,
            String webhook,
            List<String> command,
            MailSettings mail) {
        public static final AlertSettings DEFAULT =
                new AlertSettings(true, Duration.ofMinutes(1), Duration.ofMinutes(5), 1L << 30, "", List.of());

        public AlertSettings(
                boolean enabled,
                Duration lag,
                Duration silence,
                long freeDiskBytes,
                String webhook,
                List<String> command,
                @Nullable MailSettings mail) {
            this.enabled = enabled;
            this.lag = lag;
            this.silence = silence;
            this.freeDiskBytes = freeDiskBytes;
            this.webhook = webhook;
            this.command = List.copyOf(command);
            this.mail = mail == null ? MailSettings.NONE : mail;
        }

        /** With no e-mail. */
        public AlertSettings(
                boolean enabled,
                Duration lag,
                Duration silence,
                long freeDiskBytes,
                String webhook,
                List<String> command) {
            this(enabled, lag, silence, freeDiskBytes, webhook, command, MailSettings.NONE);
        }
    }

    /** One leg of a tracer's way. {@code took} is null if the marker did not get through. */
    record Hop(String from, String to, @Nullable Duration took) {}

    /** The last hour, oldest first, also from before a restart. Does no I/O. */
    List<Sample> history(String subscription);

    /** The recent alerts and all-clears whose id is above the given one, oldest first. Does no I/O. */
    List<Alert> alertsAfter(long id);

    /** What each of a subscription's extensions has done, in their order. Does no I/O. */
    List<ExtensionCounts> extensions(String subscription);

    AlertSettings alertSettings();

    void setAlertSettings(AlertSettings settings);

    /** Stores the password of the mail server's user. The empty one removes it. */
    void setMailPassword(String password);

    boolean hasMailPassword();

    /**
     * Sends a test alert to each recipient in these settings, which need not have been saved, and waits for the answers.
     *
     * @param mailPassword null for the stored one
     */
    List<Delivery> sendTestAlert(AlertSettings settings, @Nullable String mailPassword);

    /** The channels on which alerts wait because the last try failed. Does no I/O. */
    List<Delivery> failedDeliveries();

    /** The newest entries of the event log whose id is above the given one, at most {@code limit}, oldest first. */
    List<LoggedEvent> eventsAfter(long id, int limit);

    /** Sends a marker from the source through the queue into each enabled subscription's target. */
    List<Hop> trace();
}
