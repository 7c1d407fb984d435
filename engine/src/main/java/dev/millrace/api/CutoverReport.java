package dev.millrace.api;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * The checklist of a cutover. The target may take over if every step passed.
 *
 * @param source with {@code target}, an address without its password, or a folder
 * @param lsn how far the target had got when it was checked
 * @param tables what the compare counted, if it ran
 * @param open what the target lacks, and nobody has accepted
 * @param accepted what the target lacks, and someone has accepted in this cutover or an earlier one
 * @param excluded the tables and columns that the definitions leave out on purpose
 */
public record CutoverReport(
        String subscription,
        String source,
        String target,
        Instant time,
        long lsn,
        List<Step> steps,
        List<CompareReport.TableCounts> tables,
        List<NotCopied> open,
        List<Acceptance> accepted,
        List<NotCopied> excluded) {
    /** One check or action. Its detail may have several lines. */
    public record Step(String name, boolean passed, String detail) {}

    /** The record of who accepted that the target lacks something, when, and by which pattern. */
    public record Acceptance(NotCopied item, String pattern, String user, Instant time) {}

    public boolean go() {
        return steps.stream().allMatch(Step::passed);
    }

    /** The whole report as a document for someone who was not there. It holds no row values. */
    public String markdown() {
        return new ReportText(
                        "Cutover of " + subscription,
                        go() ? "Go." : "No-go.",
                        go() ? "The target may take over." : "The target must not take over yet.")
                .facts(
                        "Source: " + source,
                        "Target: " + target,
                        "Checked: " + time.truncatedTo(ChronoUnit.SECONDS),
                        "Tables compared: %,d, with %,d rows"
                                .formatted(
                                        tables.size(),
                                        tables.stream()
                                                .mapToLong(CompareReport.TableCounts::rows)
                                                .sum()),
                        "Open: %,d. Accepted as absent: %,d".formatted(open.size(), accepted.size()))
                .table(
                        "Checks",
                        List.of("Check", "Result", "Detail"),
                        steps,
                        step -> List.of(step.name(), step.passed() ? "passed" : "FAILED", step.detail()))
                .table("Open", List.of("Kind", "Name", "Why"), open, CutoverReport::cells)
                .table(
                        "Accepted as absent",
                        List.of("Kind", "Name", "Why", "Accepted by", "On"),
                        accepted,
                        each -> List.of(
                                each.item().kind(),
                                each.item().label(),
                                each.item().reason(),
                                each.user(),
                                each.time().truncatedTo(ChronoUnit.SECONDS)))
                .table("Excluded", List.of("Kind", "Name", "Why"), excluded, CutoverReport::cells)
                .counts(tables)
                .markdown();
    }

    private static List<?> cells(NotCopied item) {
        return List.of(item.kind(), item.label(), item.reason());
    }
}
