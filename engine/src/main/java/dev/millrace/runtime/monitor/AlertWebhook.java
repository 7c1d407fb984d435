package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.change.Code;
import dev.millrace.json.Json;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Posts alerts as JSON. The address is a secret, so no message quotes it or an exception's text. */
final class AlertWebhook implements AlertRecipient {
    private final HttpRequest.Builder request;

    AlertWebhook(String address) {
        try {
            request = HttpRequest.newBuilder(URI.create(address))
                    .timeout(PATIENCE)
                    .header("Content-Type", "application/json");
        } catch (IllegalArgumentException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The webhook is no web address.", "Give one that starts with https:// or http://.");
        }
    }

    @Override
    public void take(Alert alert) throws InterruptedException {
        int status;
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(PATIENCE)
                .build()) {
            HttpRequest post = request.copy()
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Json.write(alert)))
                    .build();
            status = client.send(post, HttpResponse.BodyHandlers.discarding()).statusCode();
        } catch (IOException e) {
            throw Code.ALERT_NOT_SENT.exception(
                    "The webhook could not be reached (%s)."
                            .formatted(e.getClass().getSimpleName()),
                    "Check its address, and that its server is up.");
        }
        if (status / 100 != 2) {
            throw Code.ALERT_NOT_SENT.exception(
                    "The webhook answered with HTTP status %d.".formatted(status),
                    "Check its address, and that it takes a POST of JSON.");
        }
    }
}
