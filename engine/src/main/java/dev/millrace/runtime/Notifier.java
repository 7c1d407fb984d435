package dev.millrace.runtime;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.api.Monitor.AlertSettings;
import dev.millrace.change.Code;
import dev.millrace.change.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Passes alerts to the log, a webhook and a command, in order, on a thread that holds up nothing else. */
final class Notifier implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final ExecutorService sender = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().name("millrace-alerts").daemon().factory());

    static void check(AlertSettings settings) {
        if (!settings.webhook().isEmpty()) {
            request(settings.webhook());
        }
    }

    void send(Alert alert, AlertSettings settings) {
        LOG.info("{}: {}", alert.cleared() ? "All clear" : "Alert", alert.message());
        if (!settings.webhook().isEmpty()) {
            sender.execute(() -> attempt("webhook", () -> post(settings.webhook(), Json.write(alert))));
        }
        if (!settings.command().isEmpty()) {
            sender.execute(() -> attempt("command", () -> run(settings.command(), Json.write(alert))));
        }
    }

    /** Gives the alerts under way a moment, since the last thing that an engine says is often why it stopped. */
    @Override
    public void close() {
        sender.shutdown();
        try {
            sender.awaitTermination(PATIENCE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    // A webhook's address is a secret, and an exception's text would quote it.
    private static void attempt(String what, Callable<Boolean> delivery) {
        try {
            if (!delivery.call()) {
                LOG.warn("The alert {} reported a failure, or took too long.", what);
            }
        } catch (Exception e) {
            LOG.warn("The alert {} failed with {}.", what, e.getClass().getSimpleName());
        }
    }

    private static HttpRequest.Builder request(String webhook) {
        try {
            return HttpRequest.newBuilder(URI.create(webhook));
        } catch (IllegalArgumentException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The webhook is no web address.", "Give one that starts with https:// or http://.");
        }
    }

    private static boolean post(String webhook, byte[] json) throws IOException, InterruptedException {
        HttpRequest request = request(webhook)
                .timeout(PATIENCE)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofByteArray(json))
                .build();
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(PATIENCE)
                .build()) {
            return client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() / 100 == 2;
        }
    }

    private static boolean run(List<String> command, byte[] json) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            try (OutputStream input = process.getOutputStream()) {
                input.write(json);
                input.write('\n');
            }
            return process.waitFor(PATIENCE) && process.exitValue() == 0;
        } finally {
            process.destroyForcibly();
        }
    }
}
