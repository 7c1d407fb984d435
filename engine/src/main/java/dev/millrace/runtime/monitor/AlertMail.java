package dev.millrace.runtime.monitor;

import dev.millrace.api.MailSettings;
import dev.millrace.api.MailSettings.Security;
import dev.millrace.api.Monitor.Alert;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.TypedPaths;
import dev.millrace.net.HostPort;
import dev.millrace.net.TrustedCertificates;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;

/** Sends alerts by SMTP, as plain text. */
final class AlertMail implements AlertRecipient {
    private static final int MAX_SUBJECT_LENGTH = 160;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss xxx", Locale.ROOT);

    private final MailSettings settings;
    private final String password;
    private final HostPort server;
    private final InternetAddress[] to;

    AlertMail(MailSettings settings, String password) {
        this.settings = settings;
        this.password = password;
        server = HostPort.parse(settings.server(), settings.security().usualPort())
                .orElseThrow(() -> Code.INVALID_ARGUMENT.exception(
                        settings.server().isEmpty()
                                ? "E-mail needs a mail server."
                                : "The mail server is not a host's name with an optional port.",
                        "Give one such as smtp.example.com or smtp.example.com:587."));
        to = settings.to().stream().map(AlertMail::address).toArray(InternetAddress[]::new);
        if (!settings.from().isEmpty()) {
            address(settings.from());
        }
        if (settings.security() == Security.NONE && !settings.user().isEmpty()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Without encryption, the mail password would cross the network as plain text.",
                    "Choose STARTTLS or TLS, or leave the user empty.");
        }
    }

    /** Throws unless the certificate's file can be read. It is read anew for each alert, since it may be renewed. */
    SSLSocketFactory trust() {
        String file = settings.authority();
        try {
            return TrustedCertificates.of(file.isEmpty() ? null : TypedPaths.of(file))
                    .getSocketFactory();
        } catch (IOException | GeneralSecurityException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "No certificate could be read from %s.".formatted(file),
                    "Give the full path of a readable PEM file, or none.");
        }
    }

    @Override
    public void take(Alert alert) {
        Session session = Session.getInstance(properties(alert));
        boolean login = !settings.user().isEmpty();
        try (Transport transport = session.getTransport("smtp")) {
            transport.connect(server.host(), server.port(), login ? settings.user() : null, login ? password : null);
            transport.sendMessage(message(session, alert), to);
        } catch (MessagingException e) {
            throw failure(e);
        }
    }

    private Properties properties(Alert alert) {
        Properties smtp = new Properties();
        Stream.of("connectiontimeout", "timeout")
                .forEach(limit -> smtp.put("mail.smtp." + limit, Long.toString(PATIENCE.toMillis())));
        // Without these two, the library asks the name service for this host's name.
        smtp.put("mail.smtp.localhost", alert.host());
        smtp.put("mail.from", "millrace@" + alert.host());
        smtp.put("mail.smtp.quitwait", "false");
        smtp.put("mail.smtp.sendpartial", "true");
        if (settings.security() != Security.NONE) {
            smtp.put("mail.smtp.ssl.socketFactory", trust());
            smtp.put("mail.smtp.socketFactory.fallback", "false");
            smtp.put("mail.smtp.ssl.checkserveridentity", "true");
            smtp.put("mail.smtp.ssl.enable", Boolean.toString(settings.security() == Security.TLS));
            Stream.of("enable", "required")
                    .forEach(flag -> smtp.put(
                            "mail.smtp.starttls." + flag, Boolean.toString(settings.security() == Security.STARTTLS)));
        }
        return smtp;
    }

    private MimeMessage message(Session session, Alert alert) throws MessagingException {
        MimeMessage message = new MimeMessage(session);
        String sender = settings.user().contains("@") ? settings.user() : "millrace@" + alert.host();
        message.setFrom(new InternetAddress(settings.from().isEmpty() ? sender : settings.from()));
        message.setRecipients(Message.RecipientType.TO, to);
        message.setHeader("Auto-Submitted", "auto-generated");
        message.setSubject(subject(alert), "UTF-8");
        message.setText(
                """
                %s

                Host:        %s
                Dictionary:  %s
                Time:        %s
                """.formatted(
                                alert.message(),
                                alert.host(),
                                alert.dictionary(),
                                TIME.format(alert.time().atZone(ZoneId.systemDefault()))),
                "UTF-8");
        message.setHeader(
                "Date", DateTimeFormatter.RFC_1123_DATE_TIME.format(alert.time().atZone(ZoneId.systemDefault())));
        message.saveChanges();
        return message;
    }

    private static String subject(Alert alert) {
        String line = "%s on %s, %s: %s"
                .formatted(
                        alert.cleared() ? "Millrace all clear" : "Millrace alert",
                        alert.host(),
                        alert.dictionary().replaceAll(".*[/\\\\]", ""),
                        alert.message())
                .replaceAll("[\\s\\p{Cntrl}]+", " ");
        return line.length() <= MAX_SUBJECT_LENGTH ? line : line.substring(0, MAX_SUBJECT_LENGTH) + "…";
    }

    // A server's own words may repeat what it was sent, so none is quoted.
    private ProblemException failure(MessagingException e) {
        if (e instanceof AuthenticationFailedException) {
            return Code.ALERT_NOT_SENT.exception(
                    "The mail server %s refused the login of %s.".formatted(server, settings.user()),
                    "Check the user and the password.");
        } else if (e instanceof SendFailedException refused) {
            return refusal(refused);
        } else if (isCausedBy(e, CertificateException.class)
                || String.valueOf(e.getCause()).contains("verify identity")) {
            return Code.ALERT_NOT_SENT.exception(
                    "The certificate of the mail server %s is not trusted, or is for another name.".formatted(server),
                    "Use the name in its certificate. If your own authority issued it, give that one's PEM file.");
        } else if (isCausedBy(e, SSLException.class)
                || String.valueOf(e.getMessage()).contains("STARTTLS")) {
            return Code.ALERT_NOT_SENT.exception(
                    "The mail server %s does not offer %s.".formatted(server, settings.security()),
                    "Port 587 usually takes STARTTLS, and port 465 TLS.");
        }
        return Code.ALERT_NOT_SENT.exception(
                "The mail server %s did not answer.".formatted(server),
                "Check its name and port, and that the encryption suits the port.");
    }

    private ProblemException refusal(SendFailedException e) {
        String refused = Stream.of(Objects.requireNonNullElse(e.getInvalidAddresses(), new InternetAddress[0]))
                .map(String::valueOf)
                .collect(Collectors.joining(", "));
        String message =
                "The mail server %s refused %s.".formatted(server, refused.isEmpty() ? "the message" : refused);
        String remedy = "Check the sender and the recipients, and whether the server wants a login.";
        boolean reachedSome = e.getValidSentAddresses() != null && e.getValidSentAddresses().length > 0;
        return reachedSome
                ? TAKEN_BY_SOME.exception(message + " The other recipients got it.", remedy)
                : Code.ALERT_NOT_SENT.exception(message, remedy);
    }

    private static boolean isCausedBy(Throwable failure, Class<? extends Throwable> kind) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause).anyMatch(kind::isInstance);
    }

    private static InternetAddress address(String typed) {
        try {
            return new InternetAddress(typed, true);
        } catch (AddressException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "%s is no e-mail address.".formatted(typed), "Give one such as dba@example.com.");
        }
    }
}
