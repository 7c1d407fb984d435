package dev.millrace.app.window.home;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.DictionarySummary;
import dev.millrace.api.Health;
import dev.millrace.api.Status;
import dev.millrace.api.Subscription;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.workspace.StatusText;
import dev.millrace.change.Problem;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** One way from a source to a target in words, or a dictionary that has none. */
record HomeLine(
        Key key,
        Health health,
        String state,
        String source,
        String target,
        String behind,
        long conflicts,
        String detail) {
    static final Comparator<HomeLine> WORST_FIRST = Comparator.comparing(HomeLine::health)
            .thenComparing(HomeLine::source)
            .thenComparing(HomeLine::target);

    /** {@code subscription} is empty for a dictionary that has none, or cannot be read. */
    record Key(Path dictionary, String subscription) {}

    static List<HomeLine> of(DictionarySummary summary) {
        Status status = summary.status();
        Problem unreadable = summary.problem();
        if (status == null || unreadable != null) {
            return List.of(
                    bare(summary, Health.STOPPED, "home.unreadable", unreadable == null ? "" : unreadable.message()));
        }
        if (!summary.subscriptions().isEmpty()) {
            return summary.subscriptions().stream()
                    .map(subscription -> of(summary, status, subscription))
                    .toList();
        }
        String what = status.recordsHistory() ? "home.historyOnly" : "home.noTarget";
        if (!status.source().troubles().isEmpty()) {
            String trouble = status.source().troubles().getFirst().problem().message();
            return List.of(bare(summary, status.needsAttention() ? Health.STOPPED : Health.WAITING, what, trouble));
        }
        return List.of(
                status.source().retention() != null && status.interval() == null
                        ? bare(summary, Health.WAITING, what, text("home.idleSlot"))
                        : bare(
                                summary,
                                status.recordsHistory() && status.interval() != null
                                        ? Health.KEEPING_UP
                                        : Health.PAUSED,
                                what,
                                running(status)));
    }

    private static HomeLine of(DictionarySummary summary, Status status, Subscription subscription) {
        SubscriptionStatus one = status.subscription(subscription.name())
                .orElseGet(() -> SubscriptionStatus.builder(subscription.name()).build());
        String detail = StatusText.detail(one);
        return new HomeLine(
                new Key(summary.dictionary(), subscription.name()),
                one.health(),
                text(one.health()),
                sourceOf(summary),
                Formats.address(subscription.target()),
                StatusText.behind(List.of(one)),
                one.conflicts(),
                status.interval() == null && one.problem() == null && !one.differs()
                        ? running(status) + " " + detail
                        : detail);
    }

    private static HomeLine bare(DictionarySummary summary, Health health, String stateKey, String detail) {
        return new HomeLine(
                new Key(summary.dictionary(), ""), health, text(stateKey), sourceOf(summary), "", "", 0, detail);
    }

    private static String sourceOf(DictionarySummary summary) {
        return summary.source().isEmpty() ? summary.dictionary().toString() : Formats.address(summary.source());
    }

    private static String running(Status status) {
        return text(status.interval() != null ? "home.running" : status.owned() ? "home.timerOff" : "home.notRunning");
    }
}
