package dev.millrace.app.window.queue;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.ToggleSwitch;
import dev.millrace.api.CellView;
import dev.millrace.api.QueueReader;
import dev.millrace.api.QueueRecord;
import dev.millrace.app.window.history.HistoryPrompts;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.GridColumn;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javafx.beans.binding.Bindings;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;
import javafx.scene.control.TextFormatter;

public final class QueueController {
    private final Workspace workspace;
    private final QueueViewModel viewModel;

    @FXML
    private ComboBox<String> queueTable;

    @FXML
    private TextField tableName;

    @FXML
    private ComboBox<String> type;

    @FXML
    private TextField key;

    @FXML
    private TextField since;

    @FXML
    private TextField until;

    @FXML
    private CheckBox damagedOnly;

    @FXML
    private Banner problem;

    @FXML
    private TableView<QueueRecord> records;

    @FXML
    private ScrollBar scroll;

    @FXML
    private ComboBox<QueueReader> queues;

    @FXML
    private Label count;

    @FXML
    private Label whyEmpty;

    @FXML
    private TextField lsnField;

    @FXML
    private ToggleSwitch follow;

    @FXML
    private TableView<CellView> cells;

    @FXML
    private TableView<QueueReader.Field> fields;

    @FXML
    private ListView<Integer> hex;

    @FXML
    private Label delivered;

    @FXML
    private CheckBox changedOnly;

    @FXML
    private Button undo;

    public QueueController(Workspace workspace, QueueViewModel viewModel) {
        this.workspace = workspace;
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        bindFilter();
        bindRecords();
        bindDetail();
        problem.bind(viewModel.problem);
        queues.setItems(viewModel.queues);
        Views.label(queues, reader -> text(reader.isOpenAds() ? "queue.openAds" : "queue.own"));
        viewModel.queue.subscribe(reader -> queues.setValue(reader));
        queues.valueProperty().subscribe((_, reader) -> viewModel.queue.set(reader));
        Views.showWhen(queues, Bindings.size(viewModel.queues).greaterThan(1));
        Views.show(undo, viewModel.dictionary != null);
        undo.disableProperty()
                .bind(viewModel.detail.map(_ -> viewModel.undoable().isEmpty()).orElse(true));
        count.textProperty().bind(viewModel.count);
        whyEmpty.textProperty().bind(viewModel.whyEmpty);
        follow.selectedProperty().bindBidirectional(viewModel.records.following());
    }

    private void bindFilter() {
        QueueFilter filter = viewModel.filter;
        Views.show(queueTable, viewModel.dictionary != null);
        Views.show(tableName, viewModel.dictionary == null);
        Views.choose(
                queueTable, viewModel.tables, name -> name.isEmpty() ? text("queue.allTables") : name, filter.table);
        tableName.textProperty().bindBidirectional(filter.table);
        Views.choose(type, QueueFilter.TYPES, name -> name.isEmpty() ? text("queue.allTypes") : name, filter.type);
        key.textProperty().bindBidirectional(filter.key);
        damagedOnly.selectedProperty().bindBidirectional(filter.damagedOnly);
        // Half a time is no time, so these two count only on Enter or on leaving the field.
        Map.of(since, filter.since, until, filter.until).forEach((field, value) -> {
            TextFormatter<String> committed = new TextFormatter<>(TextFormatter.IDENTITY_STRING_CONVERTER, "");
            committed.valueProperty().bindBidirectional(value);
            field.setTextFormatter(committed);
            Views.showWhen(field, whenPresent(viewModel.queue).map(reader -> !reader.isOpenAds()));
        });
    }

    private void bindRecords() {
        Grid<QueueRecord> grid = new Grid<>(records, workspace, "queue");
        grid.column("column.lsn", 94, QueueRecord::lsn).counted().fixed();
        grid.column("column.time", 104, QueueRecord::time)
                .fixed()
                .visibleProperty()
                .bind(since.visibleProperty());
        grid.column("queue.tx", 84, QueueRecord::tx).right();
        grid.column("column.type", 96, QueueRecord::type)
                .fixed()
                .toned(record -> Tone.ofChange(record.type()))
                .getStyleClass()
                .add("gutter");
        grid.column("column.table", 110, QueueRecord::table);
        grid.column("column.key", 170, QueueRecord::key).setMinWidth(80);
        grid.column("queue.bytes", 56, QueueRecord::bytes).counted();
        grid.column(
                        "queue.crc",
                        90,
                        record -> text(
                                !record.crcOk()
                                        ? "queue.crc.bad"
                                        : record.beyondDamage() ? "queue.crc.beyond" : "queue.crc.ok"))
                .toned(record -> !record.crcOk() ? Tone.DANGER : record.beyondDamage() ? Tone.WARNING : Tone.PLAIN);
        GridColumn<QueueRecord> delivery = grid.column(
                        "queue.delivered",
                        80,
                        record -> viewModel.delivery(record).brief())
                .right()
                .fixed();
        delivery.live(viewModel.positions).setVisible(viewModel.dictionary != null);
        grid.scroll(viewModel.records, scroll);
    }

    private void bindDetail() {
        Grid.ofCells(cells, workspace, "column.before", "column.after");
        Grid<QueueReader.Field> grid = new Grid<>(fields, workspace, "fields");
        grid.column("queue.field", 120, QueueReader.Field::name);
        grid.column("queue.offset", 44, QueueReader.Field::start).counted();
        grid.column("queue.bytes", 52, QueueReader.Field::length).counted();
        HexView bytes = new HexView(hex);
        fields.getSelectionModel().selectedItemProperty().subscribe((_, field) -> bytes.mark(field));
        viewModel.detail.subscribe(detail -> {
            fields.getItems().setAll(detail == null ? List.of() : detail.fields());
            bytes.show(detail);
            showCells();
        });
        changedOnly.selectedProperty().subscribe(_ -> showCells());
        delivered
                .textProperty()
                .bind(viewModel.positions.flatMap(_ -> whenPresent(viewModel.detail)
                        .map(detail -> viewModel.delivery(detail.record()).inFull())));
    }

    private void showCells() {
        cells.getItems()
                .setAll(
                        whenPresent(viewModel.detail)
                                .map(QueueReader.Detail::cells)
                                .orElse(List.of())
                                .getValue()
                                .stream()
                                .filter(cell -> cell.changed() || !changedOnly.isSelected())
                                .toList());
    }

    @FXML
    private void jump() {
        viewModel.jumpTo(lsnField.getText());
    }

    @FXML
    private void undo() {
        HistoryPrompts prompts = new HistoryPrompts(workspace, Objects.requireNonNull(viewModel.dictionary));
        viewModel.undoable().ifPresent(record -> {
            if (record.table().isEmpty()) {
                prompts.undoTransaction(record.lsn());
            } else {
                prompts.undoChange(record.lsn(), record.table());
            }
        });
    }

    @FXML
    private void salvage() {
        viewModel.salvage();
    }
}
