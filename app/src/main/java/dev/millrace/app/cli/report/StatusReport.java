package dev.millrace.app.cli.report;

import dev.millrace.api.Health;
import dev.millrace.api.Hold;
import dev.millrace.api.LoadProgress;
import dev.millrace.api.NotCopied;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.SubscriptionStatus.State;
import dev.millrace.api.TableStatus;
import dev.millrace.app.cli.output.Grid;
import dev.millrace.app.cli.output.JsonValues;
import dev.millrace.app.cli.output.Output;
import dev.millrace.app.cli.output.Wording;
import dev.millrace.app.window.support.ShellWords;
import dev.millrace.change.Code;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints a status, and judges it. */
public final class StatusReport {
    private static final int MAX_NOT_COPIED_SHOWN = 20;

    private StatusReport() {}

    public static void print(Output output, Status status, Path dictionary) {
        print(output, status, Map.of(), dictionary);
    }

    /** {@code tables} is by subscription, and goes into the JSON of those that it has. */
    public static void print(Output output, Status status, Map<String, List<TableStatus>> tables, Path dictionary) {
        if (output.isJson()) {
            for (SubscriptionStatus one : status.subscriptions()) {
                Map<String, @Nullable Object> fields = fields(status, one);
                List<TableStatus> own = tables.get(one.name());
                if (own != null) {
                    fields.put("tables", own.stream().map(TableReport::fields).toList());
                }
                output.record(fields);
            }
        } else if (status.subscriptions().isEmpty()) {
            output.text(
                    status.recordsHistory()
                            ? "History only: changes are recorded, and sent nowhere."
                            : "There is no subscription.");
        } else {
            try (Grid grid =
                    new Grid(output, List.of("name", "state", "lsn", "behind", "lag", "last contact", "verified"))) {
                status.subscriptions()
                        .forEach(one -> grid.add(
                                one.name(),
                                state(one),
                                one.lsn(),
                                one.measured() ? one.behind() : one.behind() == 0 ? "?" : one.behind() + "+",
                                one.measured() || one.lag().isPositive() ? Wording.of(one.lag()) : "?",
                                Wording.ago(one.contactAt(), status.time()),
                                one.guarantee() == null || one.guarantee().isComparable()
                                        ? one.verifiedAt() == null ? "no" : Wording.ago(one.verifiedAt(), status.time())
                                        : "cannot compare"));
            }
        }
        output.text("Source checked: %s. Queue at LSN %d."
                .formatted(Wording.ago(status.source().checkedAt(), status.time()), status.lsn()));
        if (status.historyFrom() != null) {
            output.text("History goes back to %s.".formatted(Wording.of(status.historyFrom())));
        }
        SourceHealth.Retention kept = status.source().retention();
        if (kept != null) {
            output.text(String.format(
                    Locale.ROOT,
                    "Slot %s retains %,.1f MB of WAL.%s",
                    kept.slot(),
                    kept.bytes() / (double) (1 << 20),
                    status.subscriptions().isEmpty() && !status.recordsHistory()
                            ? " No subscription needs it: millrace drop-slot frees it."
                            : ""));
        }
        status.subscriptions().forEach(one -> {
            printDifferences(output, one, dictionary);
            printNotCopied(output, one);
        });
        if (status.source().failures() > 0) {
            output.note("%s through the table API could not be queued, and were left to the sweep."
                    .formatted(Wording.count(status.source().failures(), "write")));
        }
        new ProblemReport(output, dictionary).print(status, () -> {});
    }

    public static Map<String, @Nullable Object> fields(Status status, SubscriptionStatus one) {
        return JsonValues.object(
                "name",
                one.name(),
                "state",
                Wording.of(one.state()),
                "health",
                Wording.of(one.health()),
                "lsn",
                one.lsn(),
                "behind",
                one.behind(),
                "lag",
                one.lag(),
                "measured",
                one.measured(),
                "skipped",
                one.skipped(),
                "differences",
                one.differences(),
                "conflicts",
                one.conflicts(),
                "load",
                Optional.ofNullable(one.load())
                        .map(load -> JsonValues.object(
                                "tablesDone", load.tablesDone(), "tables", load.tables(), "percent", percent(load)))
                        .orElse(null),
                "sourceCheckedAt",
                status.source().checkedAt(),
                "historyFrom",
                status.historyFrom(),
                "retainedWalBytes",
                Optional.ofNullable(status.source().retention())
                        .map(SourceHealth.Retention::bytes)
                        .orElse(null),
                "contactAt",
                one.contactAt(),
                "verifiedAt",
                one.verifiedAt(),
                "problem",
                one.problem(),
                "holds",
                one.holds().stream().map(StatusReport::fields).toList(),
                "notCopied",
                one.notCopied().stream().map(NotCopiedReport::fields).toList());
    }

    static void printNotCopied(Output output, SubscriptionStatus one) {
        NotCopiedReport.print(output, one.name() + " does not copy", one.notCopied(), MAX_NOT_COPIED_SHOWN);
        if (one.notCopied().stream().anyMatch(item -> item.kind().equals(NotCopied.TABLE))) {
            output.text(
                    "  Run mirror again with --table NAME to take a table in, or with --exclude NAME to leave it out.");
        }
    }

    static void printDifferences(Output output, SubscriptionStatus one, Path dictionary) {
        if (one.differs()) {
            output.text("%s differs from the source. To see how: %s"
                    .formatted(
                            one.name(),
                            ShellWords.line(List.of("millrace", "compare", dictionary.toString(), one.name()))));
        }
    }

    /** Such as "differs, 1 skipped" or "caught up, 2 not copied": what is known to be wrong stands beside the state. */
    public static String state(SubscriptionStatus one) {
        List<String> parts = new ArrayList<>();
        if (one.state() != State.CAUGHT_UP || !one.differs()) {
            parts.add(one.health() == Health.HELD ? "table held" : Wording.of(one.state()));
        }
        LoadProgress load = one.load();
        if (load != null && one.state() == State.LOADING) {
            parts.add("%d%%, %,d of %s done"
                    .formatted(percent(load), load.tablesDone(), Wording.count(load.tables(), "table")));
        }
        if (one.differs()) {
            parts.add(one.differences() == 0 ? "differs" : "differs in " + Wording.count(one.differences(), "row"));
        }
        if (one.skipped() > 0) {
            parts.add("%,d skipped".formatted(one.skipped()));
        }
        if (!one.notCopied().isEmpty()) {
            parts.add("%,d not copied".formatted(one.notCopied().size()));
        }
        if (one.conflicts() > 0) {
            parts.add(Wording.count(one.conflicts(), "conflict"));
        }
        return String.join(", ", parts);
    }

    private static int percent(LoadProgress load) {
        return (int) (100 * load.share());
    }

    /** Whether nothing needs a person, nothing is known to differ, and no server is out of reach. */
    public static boolean allWell(Status status) {
        return !status.needsAttention()
                && status.subscriptions().stream().noneMatch(one -> one.differs() || isCutOff(one));
    }

    private static boolean isCutOff(SubscriptionStatus one) {
        return one.state() == State.WAITING
                && one.problem() != null
                && Set.of(Code.TARGET_UNREACHABLE, Code.SOURCE_UNAVAILABLE)
                        .contains(one.problem().code());
    }

    private static Map<String, @Nullable Object> fields(Hold hold) {
        return JsonValues.object(
                "table", hold.table(),
                "site", hold.site().name().toLowerCase(Locale.ROOT),
                "question", hold.question(),
                "answers", hold.answers().stream().map(Wording::hyphenated).toList());
    }

    /** Whether a run that was to deliver everything has done so. */
    public static boolean allDelivered(Status status) {
        return status.subscriptions().stream().noneMatch(StatusReport::isHeldUp)
                && status.source().troubles().isEmpty();
    }

    private static boolean isHeldUp(SubscriptionStatus one) {
        return switch (one.state()) {
            case CAUGHT_UP, BEHIND -> false;
            case LOADING, WAITING, STOPPED, UNKNOWN -> true;
            case PAUSED -> one.problem() != null && one.problem().code() == Code.STATE_MOVED;
        };
    }
}
