package dev.millrace.app.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.Engine;
import dev.millrace.api.Health;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.report.StatusReport;
import dev.millrace.change.Code;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;

/** Serves {@code /metrics} and {@code /health}. */
public final class MetricsServer implements AutoCloseable {
    private static final Set<Health> UNHEALTHY = Set.of(Health.STOPPED, Health.HELD, Health.WAITING, Health.UNKNOWN);

    private final HttpServer server;
    private final List<Engine> engines;

    private MetricsServer(HttpServer server, List<Engine> engines) {
        this.server = server;
        this.engines = engines;
    }

    public static MetricsServer start(InetSocketAddress address, List<Engine> engines) {
        try {
            HttpServer server = HttpServer.create(address, 0);
            MetricsServer metrics = new MetricsServer(server, List.copyOf(engines));
            server.createContext("/", metrics::answer);
            // A client that stalls then holds up no other.
            server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
            server.start();
            return metrics;
        } catch (IOException e) {
            throw Code.INVALID_ARGUMENT.exception(
                    "Cannot serve metrics on %s:%d: %s."
                            .formatted(address.getHostString(), address.getPort(), e.getMessage()),
                    "Choose a free port, and an address of this machine.");
        }
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        Map<Path, Status> statuses = new LinkedHashMap<>();
        engines.forEach(
                engine -> statuses.put(engine.dictionary(), engine.replication().status()));
        switch (exchange.getRequestURI().getPath()) {
            case "/metrics" -> reply(exchange, 200, Metrics.of(statuses));
            case "/health" -> health(exchange, statuses);
            default -> reply(exchange, 404, "Ask for /metrics or /health.\n");
        }
    }

    private static void health(HttpExchange exchange, Map<Path, Status> statuses) throws IOException {
        StringBuilder unwell = new StringBuilder();
        StringBuilder remarks = new StringBuilder();
        statuses.forEach((dictionary, status) -> {
            for (SubscriptionStatus one : status.subscriptions()) {
                String line = "%s: %s\n".formatted(one.name(), StatusReport.state(one));
                if (one.differs() || UNHEALTHY.contains(one.health())) {
                    unwell.append(line);
                } else if (!one.notCopied().isEmpty()) {
                    remarks.append(line);
                }
            }
            // Capture may be held up where no subscription runs, as for a history alone.
            if (status.needsAttention()
                    && status.subscriptions().stream().noneMatch(SubscriptionStatus::needsAttention)) {
                unwell.append("%s: the source needs attention\n".formatted(dictionary.getFileName()));
            }
        });
        reply(exchange, unwell.isEmpty() ? 200 : 503, (unwell.isEmpty() ? "ok\n" : unwell.toString()) + remarks);
    }

    private static void reply(HttpExchange exchange, int code, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(code, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
