package dev.millrace.app.cli.setup;

import dev.millrace.api.DictionarySummary;
import dev.millrace.api.Health;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.cli.command.Subcommand;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.cli.report.NotCopiedReport;
import dev.millrace.app.cli.report.StatusReport;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(name = "list", description = "List your dictionaries, with source, targets and state.")
public final class ListCommand extends Subcommand {
    @Override
    protected boolean run() {
        List<DictionarySummary> all = millrace().dictionaries().list();
        if (all.isEmpty()) {
            output().text("No dictionary is known. To make one: millrace mirror SOURCE TARGET");
        }
        all.forEach(this::print);
        return all.stream().allMatch(one -> one.problem() == null);
    }

    private void print(DictionarySummary one) {
        Status status = one.status();
        boolean running = status != null && status.interval() != null;
        output().text("%s%s"
                .formatted(one.dictionary(), status == null ? "" : running ? "  (running)" : "  (not running)"));
        if (!one.source().isEmpty()) {
            output().text("  from " + one.source());
        }
        for (Subscription subscription : one.subscriptions()) {
            output().text("  %s %s  %s: %s"
                    .formatted(
                            subscription.twoWay() ? "with" : "to  ",
                            subscription.target(),
                            subscription.name(),
                            statusOf(one, subscription).map(StatusReport::state).orElse("unknown")));
        }
        if (status != null && one.subscriptions().isEmpty() && status.recordsHistory()) {
            output().text("  history only");
        } else if (status != null && one.subscriptions().isEmpty()) {
            SourceHealth.Retention kept = status.source().retention();
            output().text("  no subscription"
                    + (kept == null
                            ? ""
                            : ", but slot %s still keeps WAL: millrace drop frees it".formatted(kept.slot())));
        }
        if (one.problem() != null) {
            output().problem("", one.problem());
        }
        output().record(
                        "dictionary", one.dictionary(),
                        "source", one.source(),
                        "running", running,
                        "subscriptions",
                                one.subscriptions().stream()
                                        .map(subscription -> fields(one, subscription))
                                        .toList(),
                        "problem", one.problem());
    }

    private static Map<String, @Nullable Object> fields(DictionarySummary one, Subscription subscription) {
        Optional<SubscriptionStatus> status = statusOf(one, subscription);
        return JsonValues.object(
                "name", subscription.name(),
                "target", subscription.target(),
                "twoWay", subscription.twoWay(),
                "state", Wording.of(status.map(SubscriptionStatus::state).orElse(SubscriptionStatus.State.UNKNOWN)),
                "health", Wording.of(status.map(SubscriptionStatus::health).orElse(Health.UNKNOWN)),
                "notCopied",
                        status.map(known -> known.notCopied().stream()
                                        .map(NotCopiedReport::fields)
                                        .toList())
                                .orElse(List.of()));
    }

    private static Optional<SubscriptionStatus> statusOf(DictionarySummary one, Subscription subscription) {
        return Optional.ofNullable(one.status()).flatMap(status -> status.subscription(subscription.name()));
    }
}
