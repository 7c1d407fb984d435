package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSurvey;
import dev.millrace.app.window.connection.AddressSettings;
import dev.millrace.app.window.connection.TypedAddress;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.ticks.Ticks;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.IntegerProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** The folder, its tables, and the code page in which to read them. */
final class SourceStep {
    private static final int PREVIEW_ROWS = 6;
    private static final int ROWS_SEARCHED = 2000;

    final StringProperty folder = new SimpleStringProperty("");
    final StringProperty password = new SimpleStringProperty("");
    final StringProperty user = new SimpleStringProperty("");
    final ObjectProperty<AddressKind> kind;
    final AddressSettings settings = new AddressSettings();
    final BooleanProperty readsFiles = new SimpleBooleanProperty(true);
    final BooleanProperty changesOnly = new SimpleBooleanProperty();
    final StringProperty found = new SimpleStringProperty("");
    final StringProperty encoding = new SimpleStringProperty("");

    /** Whether the previewed table is overridden. */
    final BooleanProperty overriding = new SimpleBooleanProperty();

    /** The offer to override what the previewed table states, or empty where that would change nothing. */
    final StringProperty overrideOffer = new SimpleStringProperty("");

    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final Ticks<TableChoice> ticks = new Ticks<>(TableChoice::name, TableChoice::copied, table -> !table.unfit());
    final ObservableList<TableChoice> tables = ticks.all;
    /** Goes up whenever a table is ticked or given another key. */
    final IntegerProperty choices = new SimpleIntegerProperty();

    final ObjectProperty<@Nullable TableChoice> previewed = new SimpleObjectProperty<>();
    final ObjectProperty<List<TableReader.Entry>> preview = new SimpleObjectProperty<>(List.of());
    final Latest surveys = Latest.answerOnly();
    private final Workspace workspace;
    private final Latest previews = Latest.answerOnly();
    private String surveyed = "";

    SourceStep(Workspace workspace) {
        this.workspace = workspace;
        kind = new SimpleObjectProperty<>(workspace.millrace().sourceKindOf(""));
        ticks.changes().subscribe((_, _) -> choices.set(choices.get() + 1));
        previewed.subscribe((_, table) -> {
            overriding.set(table != null && table.overridden().get());
            readPreview();
        });
        overriding.subscribe((_, ticked) -> {
            TableChoice table = previewed.get();
            if (table != null && table.overridden().get() != ticked) {
                table.overridden().set(ticked);
                readPreview();
            }
        });
        encoding.subscribe((_, _) -> readPreview());
        folder.subscribe((_, typed) -> {
            found.set("");
            // Any address begins like a folder's while it is being typed.
            AddressKind typedKind = workspace.millrace().sourceKindOf(typed);
            if (typedKind.takesLogin() || TypedAddress.isPath(typed)) {
                kind.set(typedKind);
            }
        });
        kind.subscribe((_, chosen) -> {
            readsFiles.set(chosen.holdsFiles());
            if (!workspace.millrace().sourceKindOf(folder.get()).equals(chosen)) {
                folder.set(chosen.start());
            }
        });
    }

    /** The folder, or the server with its user and settings. */
    String address() {
        String typed = TypedAddress.of(folder.get());
        return kind.get().takesLogin() ? TypedAddress.withUser(settings.applyTo(typed, kind.get()), user.get()) : typed;
    }

    String withPassword() {
        return MirrorPlan.withPassword(address(), password.get());
    }

    List<TableChoice> copied() {
        return ticks.ticked();
    }

    /** The code pages that override what tables state, by table. */
    Map<String, String> overrides() {
        return copied().stream()
                .filter(table -> table.overridden().get() && disagrees(table))
                .collect(Collectors.toMap(TableChoice::name, _ -> encoding.get()));
    }

    /** The columns that every ticked table has. */
    List<String> sharedColumns() {
        return copied().stream()
                .flatMap(table -> Stream.ofNullable(table.survey().schema()))
                .map(TableSchema::columnNames)
                .reduce((shared, next) -> shared.stream()
                        .filter(name -> next.stream().anyMatch(name::equalsIgnoreCase))
                        .toList())
                .orElse(List.of());
    }

    void browse() {
        workspace.files().folder(text("open.folder")).ifPresent(this::take);
    }

    void take(Path chosen) {
        folder.set(chosen.toString());
        survey(() -> {});
    }

    /** Goes on if the folder has tables. Choices already made about the same folder are kept. */
    void survey(Runnable passed) {
        String typed = withPassword();
        if (typed.equals(surveyed) && !tables.isEmpty()) {
            passed.run();
            return;
        }
        problem.set(null);
        found.set(text("wizard.surveying"));
        surveys.run(
                () -> surveyOf(typed),
                all -> {
                    if (!typed.equals(withPassword())) {
                        return;
                    }
                    surveyed = typed;
                    ticks.filter.set("");
                    ticks.load(all.stream().map(TableChoice::of).toList());
                    tables.forEach(table -> table.key().subscribe((_, _) -> choices.set(choices.get() + 1)));
                    found.set(text(
                            all.stream().anyMatch(TableSurvey::rowsEstimated) ? "wizard.foundAbout" : "wizard.found",
                            all.size(),
                            all.stream().mapToLong(TableSurvey::rows).sum()));
                    previewed.set(tables.stream()
                            .filter(table -> table.survey().needsEncoding())
                            .findFirst()
                            .orElse(tables.getFirst()));
                    passed.run();
                },
                failure -> {
                    found.set("");
                    problem.set(Advice.of(
                            failure,
                            kind.get().takesLogin()
                                    ? Action.of("action.tryAgain", () -> survey(passed))
                                    : Action.of("action.browseFor", this::browse)));
                });
    }

    /** What keeps the tables from being copied as they are ticked. */
    Optional<Advice> objection() {
        List<TableChoice> unready =
                copied().stream().filter(TableChoice::unready).toList();
        if (copied().isEmpty()) {
            return Optional.of(Advice.of(
                    Code.INVALID_ARGUMENT.problem(text("wizard.noneTicked"), text("wizard.noneTicked.remedy"))));
        }
        Optional<TableChoice> unfit =
                unready.stream().filter(TableChoice::unfit).findFirst();
        Action leaveOut = Action.of("wizard.leaveOut", () -> ticks.set(unready, false));
        if (unfit.isPresent()) {
            return unfit.map(table -> table.survey().problem()).map(why -> Advice.of(why, leaveOut));
        }
        return unready.stream()
                .findFirst()
                .map(first -> Advice.of(
                        Code.NO_IDENTITY.problem(
                                text("wizard.keyless", unready.size(), first.name()), text("wizard.keyless.remedy")),
                        Action.of(
                                "wizard.byRecordNumber",
                                () -> unready.forEach(table -> table.setInKey(Column.RECORD_NUMBER.name(), true))),
                        leaveOut));
    }

    private List<TableSurvey> surveyOf(String typed) {
        workspace.millrace().sourceKindOf(typed).pathIn(typed).ifPresent(WizardViewModel::requireFullPath);
        List<TableSurvey> all = workspace.millrace().survey(typed);
        if (all.isEmpty()) {
            throw Code.NO_SUCH_TABLE.exception(
                    text("wizard.noTables", Formats.address(typed)), text("wizard.noTables.remedy"));
        }
        return all;
    }

    private boolean disagrees(TableChoice table) {
        return table.isFile()
                && !encoding.get().isEmpty()
                && !table.statedCodePage().isEmpty()
                && !table.statedCodePage().equals(encoding.get());
    }

    // Rows with bytes above 127 come first, since only they tell one code page from another.
    private void readPreview() {
        TableChoice table = previewed.get();
        overrideOffer.set(
                table != null && disagrees(table) ? text("wizard.override", table.name(), table.statedCodePage()) : "");
        if (table != null && table.isFile()) {
            String codePage =
                    table.statedCodePage().isEmpty() || table.overridden().get() ? encoding.get() : "";
            String source = surveyed;
            previews.run(
                    () ->
                            workspace
                                    .millrace()
                                    .openTable(source, table.survey().file(), codePage)
                                    .read(1, ROWS_SEARCHED)
                                    .stream()
                                    .filter(entry -> !entry.deleted())
                                    .sorted(Comparator.comparing(entry -> !hasNationalText(entry.row())))
                                    .limit(PREVIEW_ROWS)
                                    .toList(),
                    preview::set,
                    _ -> preview.set(List.of()));
        }
    }

    private static boolean hasNationalText(Row row) {
        return IntStream.range(0, row.schema().columns().size())
                .filter(i -> row.schema().column(i).type() == ColumnType.TEXT
                        || row.schema().column(i).type() == ColumnType.MEMO)
                .anyMatch(i -> IntStream.range(row.start(i), row.start(i) + row.length(i))
                        .anyMatch(at -> row.bytes()[at] < 0));
    }
}
