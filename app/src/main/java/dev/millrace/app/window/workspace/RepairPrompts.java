package dev.millrace.app.window.workspace;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CompareReport;
import dev.millrace.api.Engine;
import dev.millrace.api.ReloadPreview;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Tone;
import dev.millrace.change.Code;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Asks before a repair or a reload, with the counts of what it would destroy.
 *
 * @param tables none means all
 */
record RepairPrompts(SubscriptionActions actions, List<String> tables) {
    private static final int MAX_LINES = 6;

    void countAndConfirmRepair() {
        if (actions.dictionary()
                .status()
                .get()
                .subscription(actions.name())
                .filter(status -> !StatusText.isComparable(status))
                .isPresent()) {
            confirmRepair(text("repair.events", actions.target()));
            return;
        }
        actions.dictionary()
                .ask(
                        text("repair.counting"),
                        engine -> engine.repairs().compare(actions.name(), tables),
                        this::confirmRepair,
                        failure -> {
                            // Only a repair gets past a gap in the source's changes, so it cannot be counted
                            // beforehand.
                            if (failure.code() == Code.SOURCE_GAP) {
                                confirmRepair(text("repair.uncounted", actions.target(), failure.message()));
                            } else if (failure.code() != Code.CANCELLED) {
                                feedback().fail(failure);
                            }
                        });
    }

    void confirmRepair(CompareReport found) {
        List<CompareReport.TableCounts> differing = found.tables().stream()
                .filter(table -> table.differenceCount() > 0 && (tables.isEmpty() || tables.contains(table.table())))
                .sorted(Comparator.comparingLong(CompareReport.TableCounts::extra)
                        .reversed())
                .toList();
        List<CompareReport.TableCounts> written = differing.stream()
                .filter(table -> !found.inward().contains(table.table()))
                .toList();
        String lines = lines(
                differing,
                table -> found.inward().contains(table.table())
                        ? text("repair.line.inward", table.table(), table.differenceCount())
                        : text("repair.line", table.table(), table.missing(), table.different(), table.extra()));
        confirmRepair(
                differing.isEmpty()
                        ? text("repair.nothing", Formats.time(found.time()))
                        : text(
                                "repair.counts",
                                sum(written, CompareReport.TableCounts::missing),
                                sum(written, CompareReport.TableCounts::different),
                                sum(written, CompareReport.TableCounts::extra),
                                differing.size() == 1 && written.size() == 1 && !tables.isEmpty() ? "" : lines + "\n\n",
                                Formats.time(found.time())));
    }

    void countAndConfirmReload() {
        actions.dictionary()
                .ask(
                        text("repair.counting"),
                        engine -> engine.repairs().previewReload(actions.name(), tables),
                        this::confirmReload);
    }

    private void confirmReload(ReloadPreview preview) {
        List<CompareReport.TableCounts> inPlace = preview.tables().stream()
                .flatMap(table -> Stream.ofNullable(table.repair()))
                .toList();
        List<ReloadPreview.Table> emptied = preview.tables().stream()
                .filter(ReloadPreview.Table::emptied)
                .sorted(Comparator.comparingLong(ReloadPreview.Table::rows).reversed())
                .toList();
        List<String> paragraphs = new ArrayList<>();
        if (!emptied.isEmpty()) {
            boolean counted = emptied.stream().allMatch(table -> table.rows() >= 0);
            paragraphs.add(
                    counted
                            ? text(
                                    "reload.counts",
                                    emptied.stream()
                                            .mapToLong(ReloadPreview.Table::rows)
                                            .sum(),
                                    actions.target())
                            : text("reload.uncounted", actions.target()));
            paragraphs.add(lines(
                    emptied,
                    table -> table.rows() < 0 ? table.table() : text("reload.line", table.table(), table.rows())));
        }
        if (inPlace.size() + emptied.size() < preview.tables().size()) {
            paragraphs.add(text("reload.inPlace.uncounted"));
        } else if (!inPlace.isEmpty()) {
            paragraphs.add(text(
                    "reload.inPlace",
                    inPlace.size(),
                    inPlace.getFirst().table(),
                    sum(inPlace, CompareReport.TableCounts::missing),
                    sum(inPlace, CompareReport.TableCounts::different),
                    sum(inPlace, CompareReport.TableCounts::extra)));
        }
        feedback()
                .confirm(
                        text("reload.title", actions.subject(tables)),
                        String.join("\n\n", paragraphs),
                        Action.destructive(
                                emptied.isEmpty() ? "reload.confirm.inPlace" : "reload.confirm",
                                () -> actions.goOn(engine -> {
                                    engine.repairs().reload(actions.name(), tables);
                                    actions.log("resolve", tables, "--reload");
                                })));
    }

    private void confirmRepair(String consequences) {
        feedback()
                .confirm(
                        text("repair.title", actions.subject(tables)),
                        consequences,
                        Action.destructive(
                                "repair.confirm",
                                () -> actions.dictionary()
                                        .ask(
                                                text("job.repairing", actions.name()),
                                                this::repairAndProve,
                                                outcome -> feedback().tell(outcome.tone(), outcome.message()))));
    }

    private Feedback.Notice repairAndProve(Engine engine) {
        actions.log("compare", tables, "--repair");
        CompareReport repair = engine.repairs().repair(actions.name(), tables);
        if (repair.resent()) {
            return new Feedback.Notice(Tone.ACCENT, StatusText.resent(repair), List.of());
        }
        CompareReport proof = engine.repairs().compare(actions.name(), tables);
        long left = proof.differenceCount();
        if (left == 0 && tables.isEmpty() && !proof.leftOut().isEmpty()) {
            return new Feedback.Notice(
                    Tone.WARNING,
                    text(
                            "repair.done.partly",
                            repair.differenceCount(),
                            proof.leftOut().size()),
                    List.of());
        }
        return new Feedback.Notice(
                left == 0 ? Tone.SUCCESS : Tone.WARNING,
                tables.size() > 1
                        ? text("repair.done.tables", repair.differenceCount(), left)
                        : text("notice.repaired", actions.subject(tables), repair.differenceCount(), left),
                List.of());
    }

    private Feedback feedback() {
        return actions.workspace().feedback();
    }

    private static <T> String lines(List<T> tables, Function<T, String> line) {
        return tables.stream().limit(MAX_LINES).map(line).collect(Collectors.joining("\n"))
                + (tables.size() > MAX_LINES ? "\n" + text("tables.more", tables.size() - MAX_LINES) : "");
    }

    private static long sum(List<CompareReport.TableCounts> tables, ToLongFunction<CompareReport.TableCounts> count) {
        return tables.stream().mapToLong(count).sum();
    }
}
