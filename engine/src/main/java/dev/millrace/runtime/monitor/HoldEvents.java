package dev.millrace.runtime.monitor;

import dev.millrace.api.Hold;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.Status;
import dev.millrace.change.Code;
import dev.millrace.state.EventLog;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Records each question as it comes up, once however many subscriptions it holds, and not again after a restart. */
final class HoldEvents {
    /** A question about the source belongs to no one subscription. Its counts may move while it waits. */
    private record Topic(String subscription, String table, Code code) {}

    private final EventLog events;
    private Set<Topic> open;

    HoldEvents(EventLog events, Status atOpen) {
        this.events = events;
        open = holdsOf(atOpen).keySet();
    }

    synchronized void review(Status status) {
        Map<Topic, Hold> holds = holdsOf(status);
        holds.forEach((topic, hold) -> {
            // Whoever sets a table aside records that.
            if (!open.contains(topic) && topic.code() != Code.TABLE_SET_ASIDE) {
                events.byEngine(
                        kindOf(topic.code()),
                        topic.subscription(),
                        topic.table(),
                        hold.question().message());
            }
        });
        open = holds.keySet();
    }

    private static Map<Topic, Hold> holdsOf(Status status) {
        Map<Topic, Hold> holds = new LinkedHashMap<>();
        status.subscriptions()
                .forEach(subscription -> subscription
                        .holds()
                        .forEach(hold -> holds.put(
                                new Topic(
                                        hold.site() == Hold.Site.SOURCE ? "" : subscription.name(),
                                        hold.table(),
                                        hold.question().code()),
                                hold)));
        return holds;
    }

    private static Kind kindOf(Code question) {
        return switch (question) {
            case TABLE_RESTORED, QUEUE_REWRITTEN -> Kind.RESTORE;
            case SCHEMA_CHANGED -> Kind.SCHEMA_CHANGE;
            default -> Kind.HOLD;
        };
    }
}
