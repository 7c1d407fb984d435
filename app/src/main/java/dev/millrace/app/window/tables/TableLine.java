package dev.millrace.app.window.tables;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Health;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableStatus;
import dev.millrace.api.TableStatus.State;
import dev.millrace.app.window.support.Formats;
import dev.millrace.change.Problem;
import java.util.ArrayList;
import java.util.List;

/**
 * One table in words. It is no better than its subscription, which is what brings it its changes.
 *
 * @param suspect whether the subscription knows of differences that no compare has placed in a table
 */
record TableLine(TableStatus table, SubscriptionStatus subscription, boolean suspect) {
    Health health() {
        return switch (table.state()) {
            case HELD, SET_ASIDE -> Health.HELD;
            case UNKNOWN -> table.differs() ? Health.DIFFERS : Health.UNKNOWN;
            case LOADING, COMPARING, REPAIRING -> isHalted() ? halted() : Health.LOADING;
            case FOLLOWING, CHANGES_ONLY -> table.differs() ? Health.DIFFERS : isHalted() ? halted() : following();
        };
    }

    String state() {
        return switch (health()) {
            case HELD, LOADING, KEEPING_UP -> text(table.state());
            case CAUGHT_UP -> table.state() == State.FOLLOWING ? text(Health.CAUGHT_UP) : text(table.state());
            case STOPPED, DIFFERS, WAITING, UNKNOWN, PAUSED, BEHIND, INCOMPLETE -> text(health());
        };
    }

    boolean needsAttention() {
        return table.problem() != null || table.differs();
    }

    String lastCompare() {
        TableStatus.Compared compared = table.lastCompare();
        return compared == null ? text("tables.neverCompared") : Formats.time(compared.time());
    }

    /** Why it is held, how far its load has come, or how it differs. */
    String detail() {
        Problem problem = table.problem();
        TableStatus.Compared compared = table.lastCompare();
        if (problem != null) {
            return problem.message();
        } else if (table.state() == State.LOADING || table.state() == State.REPAIRING) {
            return table.total() == 0 ? text("tables.inLine") : text("tables.done", table.done(), table.total());
        }
        List<String> parts = new ArrayList<>();
        if (table.skipped() > 0) {
            parts.add(text("state.skipped", table.skipped()));
        }
        if (compared != null && compared.differenceCount() > 0) {
            parts.add(text("tables.found", compared.missing(), compared.extra(), compared.different()));
        }
        if (!notCopied().isEmpty()) {
            parts.add(text("tables.lacks", String.join(", ", notCopied())));
        }
        return parts.isEmpty() && compared != null ? text("tables.wasEqual") : String.join("; ", parts);
    }

    private List<String> notCopied() {
        return subscription.notCopied().stream()
                .filter(item -> item.table().equalsIgnoreCase(table.sourceTable()))
                .map(item -> item.name())
                .toList();
    }

    private boolean isHalted() {
        return switch (subscription.health()) {
            case STOPPED, WAITING, PAUSED -> true;
            default -> subscription.state() == SubscriptionStatus.State.UNKNOWN;
        };
    }

    private Health halted() {
        return subscription.state() == SubscriptionStatus.State.UNKNOWN ? Health.UNKNOWN : subscription.health();
    }

    // The queue does not say by table what waits in it, so no table is green unless nothing waits.
    private Health following() {
        if (!notCopied().isEmpty()) {
            return Health.INCOMPLETE;
        }
        return subscription.state() == SubscriptionStatus.State.CAUGHT_UP && !subscription.keepingUp() && !suspect
                ? Health.CAUGHT_UP
                : Health.KEEPING_UP;
    }
}
