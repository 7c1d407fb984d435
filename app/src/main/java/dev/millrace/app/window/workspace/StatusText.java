package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.api.CompareReport;
import dev.millrace.api.Progress;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.app.window.support.Formats;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** States and changes in words. */
public final class StatusText {
    private StatusText() {}

    /** What goes with the state's own word: by how much it is behind, for what it waits, or since when nothing is known. */
    public static String detail(SubscriptionStatus status) {
        Problem problem = status.problem();
        Progress progress = status.progress();
        if (problem != null) {
            return problem.message();
        } else if (progress != null) {
            return status.state() == SubscriptionStatus.State.LOADING && progress.work() == Progress.Work.LOAD
                    ? text("state.loading", progress.table(), share(progress))
                    : of(progress);
        }
        return switch (status.state()) {
            case BEHIND -> text("state.behind", status.behind(), Formats.duration(status.lag()));
            case CAUGHT_UP ->
                !isComparable(status)
                        ? text("state.incomparable")
                        : status.verifiedAt() == null
                                ? text("state.unverified")
                                : text("state.verified", Formats.time(status.verifiedAt()));
            case UNKNOWN ->
                status.contactAt() == null
                        ? text("state.neverRun")
                        : text("state.lastContact", Formats.time(status.contactAt()));
            case LOADING, WAITING, PAUSED, STOPPED -> text("state.queued", status.behind());
        };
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

    public static double share(Progress progress) {
        return Math.min(1, progress.done() / (double) Math.max(1, progress.total()));
    }
}
