package dev.millrace.app.window.wizard;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.TableReader;
import dev.millrace.app.window.support.CodePages;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ticks.TickBar;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Values;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.CheckBox;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.TableView;

final class TablesController {
    private final Workspace workspace;
    private final SourceStep step;

    @FXML
    private TableView<TableChoice> tables;

    @FXML
    private TickBar bar;

    @FXML
    private Label whyNot;

    @FXML
    private Label previewOf;

    @FXML
    private ComboBox<String> encoding;

    @FXML
    private CheckBox override;

    @FXML
    private TableView<TableReader.Entry> preview;

    TablesController(Workspace workspace, SourceStep step) {
        this.workspace = workspace;
        this.step = step;
    }

    @FXML
    private void initialize() {
        Grid<TableChoice> grid = new Grid<>(tables, workspace, "tables");
        grid.column("wizard.copy", 50, table -> table.copied().get()).checks(TableChoice::copied, TableChoice::name);
        grid.column("column.table", 150, TableChoice::name);
        grid.column("column.rows", 80, table -> table.survey().rows()).counted().shown(TableChoice::rows);
        grid.column("column.key", 190, table -> String.join(", ", table.key().get()))
                .control(TablesController::keyPicker);
        grid.column("wizard.note", 280, TableChoice::note)
                .toned(table -> table.unready() ? Tone.WARNING : Tone.PLAIN)
                .live(step.choices);
        bar.bind(step.ticks, tables);
        Views.say(
                whyNot,
                whenPresent(step.previewed)
                        .map(table -> table.unfit() ? table.note() : "")
                        .orElse(""));
        tables.getSelectionModel().select(step.previewed.get());
        tables.getSelectionModel()
                .selectedItemProperty()
                .subscribe((_, table) -> Optional.ofNullable(table).ifPresent(step.previewed::set));
        previewOf.textProperty().bind(whenPresent(step.previewed).map(table -> text("wizard.previewOf", table.name())));
        Stream.of(previewOf, encoding, preview).forEach(node -> Views.showWhen(node, step.readsFiles));
        Views.choose(encoding, CodePages.NAMES, CodePages::label, step.encoding);
        override.textProperty().bind(step.overrideOffer);
        override.selectedProperty().bindBidirectional(step.overriding);
        Views.showWhen(override, step.overrideOffer.isNotEmpty());
        Grid<TableReader.Entry> rows = new Grid<>(preview, workspace, "preview");
        rows.scrollSideways();
        step.preview.subscribe(entries -> {
            preview.getItems().clear();
            preview.getColumns().clear();
            entries.stream()
                    .findFirst()
                    .ifPresent(first -> first.row()
                            .schema()
                            .columns()
                            .forEach(column -> rows.data(
                                    column,
                                    entry -> Values.display(
                                            entry.row(), entry.row().schema().require(column.name())))));
            preview.getItems().setAll(entries);
        });
    }

    private static Node keyPicker(TableChoice table) {
        MenuButton picker = new MenuButton();
        picker.setMnemonicParsing(false);
        picker.setMaxWidth(Double.MAX_VALUE);
        picker.setAccessibleText(text("wizard.keyOf", table.name()));
        picker.textProperty()
                .bind(table.key().map(key -> key.isEmpty() ? text("wizard.chooseKey") : String.join(", ", key)));
        picker.setOnShowing(_ -> picker.getItems()
                .setAll(table.keyCandidates().stream()
                        .map(column -> {
                            CheckMenuItem item = new CheckMenuItem(column);
                            item.setMnemonicParsing(false);
                            item.setSelected(table.key().get().contains(column));
                            item.setOnAction(_ -> table.setInKey(column, item.isSelected()));
                            return item;
                        })
                        .toList()));
        return picker;
    }
}
