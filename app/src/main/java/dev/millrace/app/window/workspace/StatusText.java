package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.api.LoadProgress;
import dev.millrace.api.Progress;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.change.Problem;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** States and changes in words. */
public final class StatusText {
    private static final double NEARLY_DONE = 0.99;

    private StatusText() {}

    /** What goes with the word for its health: how it differs, for what it waits, or since when nothing is known. */
    public static String detail(SubscriptionStatus status) {
        Problem problem = status.problem();
        Progress progress = status.progress();
        LoadProgress load = status.load();
        if (problem != null) {
            return problem.message();
        } else if (load != null && load.tables() > 1) {
            return of(load);
        } else if (progress != null) {
            return status.state() == SubscriptionStatus.State.LOADING && progress.work() == Progress.Work.LOAD
                    ? text("state.loading", progress.table(), share(progress))
                    : of(progress);
        } else if (status.differs()) {
            return differences(status);
        }
        return switch (status.health()) {
            case BEHIND -> text("state.behind", status.behind(), Formats.duration(status.lag()));
            case CAUGHT_UP, KEEPING_UP -> proof(status);
            case INCOMPLETE -> text("state.lacks", status.notCopied().size());
            case LOADING -> text("state.finishing");
            case UNKNOWN ->
                status.contactAt() == null
                        ? text("state.neverRun")
                        : text("state.lastContact", Formats.time(status.contactAt()));
            case WAITING, PAUSED, STOPPED, HELD, DIFFERS ->
                status.measured() || status.behind() > 0
                        ? text("state.queued", status.behind())
                        : text("state.queuedUnknown");
        };
    }

    /** The changes that these subscriptions lack in all. What has not been measured is never shown as none. */
    public static String behind(List<SubscriptionStatus> all) {
        long sum = all.stream().mapToLong(SubscriptionStatus::behind).sum();
        return figure(all, Formats.count(sum), sum == 0);
    }

    /** The worst of their lags. */
    public static String lag(List<SubscriptionStatus> all) {
        Duration worst = all.stream()
                .map(SubscriptionStatus::lag)
                .max(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
        return figure(all, Formats.duration(worst), worst.isZero());
    }

    private static String figure(List<SubscriptionStatus> all, String known, boolean isZero) {
        if (all.stream().allMatch(SubscriptionStatus::measured)) {
            return known;
        }
        return isZero ? text("overview.unknown") : text("overview.atLeast", known);
    }

    private static String differences(SubscriptionStatus status) {
        return Stream.of(
                        status.skipped() == 0 ? "" : text("state.skipped", status.skipped()),
                        status.differences() == 0 ? "" : text("state.differences", status.differences()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    private static String proof(SubscriptionStatus status) {
        if (!isComparable(status)) {
            return text("state.incomparable");
        }
        return status.verifiedAt() == null
                ? text("state.unverified")
                : text("state.verified", Formats.time(status.verifiedAt()));
    }

    public static String of(LoadProgress load) {
        return text("state.loadingAll", load.tablesDone(), load.tables(), load.share());
    }

    /** False for a target that takes events, and cannot be read back. */
    public static boolean isComparable(SubscriptionStatus status) {
        return status.guarantee() == null || status.guarantee().isComparable();
    }

    public static String of(Progress progress) {
        return text("state.progress", text(progress.work()), progress.table(), share(progress));
    }

    /** The columns that differ, on one line. */
    public static String of(List<CellView> cells) {
        return cells.stream()
                .filter(cell -> cell.changed() && !Objects.equals(cell.before(), cell.after()))
                .map(cell -> cell.column() + " "
                        + Stream.of(cell.before(), cell.after())
                                .filter(Objects::nonNull)
                                .map(value -> value.isEmpty() ? text("cells.blank") : value)
                                .collect(Collectors.joining(" → ")))
                .collect(Collectors.joining(",  "));
    }

    public static String resent(CompareReport repair) {
        return text(
                "compare.resent",
                repair.tables().stream()
                        .mapToLong(CompareReport.TableCounts::rows)
                        .sum(),
                Formats.time(repair.time()));
    }

    /** Work that is still shown is not over, however many rows it has been through. */
    public static double share(Progress progress) {
        return Math.min(NEARLY_DONE, progress.done() / (double) Math.max(1, progress.total()));
    }
}
