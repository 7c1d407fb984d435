package dev.millrace.runtime.monitor;

import dev.millrace.api.Monitor.Alert;
import dev.millrace.change.Code;
import dev.millrace.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Runs a program for each alert, with no shell, and gives it the alert as JSON. Its arguments may be secrets. */
record AlertProgram(List<String> command) implements AlertRecipient {
    @Override
    public void take(Alert alert) throws InterruptedException {
        Process process = start();
        try {
            try (OutputStream input = process.getOutputStream()) {
                input.write(Json.write(alert));
                input.write('\n');
            } catch (IOException unread) {
                // A command need not read its input. Its exit code decides.
            }
            if (!process.waitFor(PATIENCE)) {
                throw Code.ALERT_NOT_SENT.exception(
                        "The alert's program did not end within %d s.".formatted(PATIENCE.toSeconds()),
                        "Make it end sooner.");
            }
            if (process.exitValue() != 0) {
                throw Code.ALERT_NOT_SENT.exception(
                        "The alert's program ended with exit code %d.".formatted(process.exitValue()),
                        "Run it by hand to see why. It must end with 0.");
            }
        } finally {
            process.destroyForcibly();
        }
    }

    private Process start() {
        try {
            return new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw Code.ALERT_NOT_SENT.exception(
                    "The alert's program could not be started.",
                    "Give its full path, with each argument apart from it, and check that it may be run.");
        }
    }
}
