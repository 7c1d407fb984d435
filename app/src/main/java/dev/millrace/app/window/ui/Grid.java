package dev.millrace.app.window.ui;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.CellView;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.RowSource;
import dev.millrace.app.window.support.RowWindow;
import dev.millrace.app.window.support.Sheet;
import dev.millrace.app.window.support.TextFiles;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.workspace.Job;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Column;
import dev.millrace.change.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.ScrollBar;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TableView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.jspecify.annotations.Nullable;

/** Makes a table one of ours: columns from functions, and copy and export on its menu. */
public final class Grid<T> {
    private static final int ROW_HEIGHT = 28;

    private final TableView<T> table;
    private final List<GridColumn<T>> columns = new ArrayList<>();
    private final Workspace workspace;
    private final String fileName;
    private Supplier<RowSource<T>> everything;

    /** {@code fileName} is the one proposed for an export. */
    public Grid(TableView<T> table, Workspace workspace, String fileName) {
        this.table = table;
        this.workspace = workspace;
        this.fileName = fileName.replaceAll("[^\\p{L}\\p{N}_-]", "_");
        everything = () -> RowSource.of(table.getItems());
        table.setFixedCellSize(ROW_HEIGHT);
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
        table.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        table.setContextMenu(new ContextMenu(
                Views.menuItem(Action.of("grid.copy", this::copy)),
                Views.menuItem(Action.of(
                        "grid.asCsv",
                        () -> export("csv", (sheet, job) -> writer -> sheet.writeCsv(writer, job::reached)))),
                Views.menuItem(Action.of(
                        "grid.asJson",
                        () -> export("json", (sheet, job) -> writer -> sheet.writeJson(writer, job::reached))))));
        table.addEventHandler(KeyEvent.KEY_PRESSED, press -> {
            if (press.isShortcutDown() && press.getCode() == KeyCode.C) {
                copy();
                press.consume();
            }
        });
    }

    public GridColumn<T> column(String key, double width, Function<T, @Nullable Object> value) {
        return titled(text(key), width, value);
    }

    public GridColumn<T> titled(String title, double width, Function<T, @Nullable Object> value) {
        GridColumn<T> column = new GridColumn<>(title, width, value);
        if (table.getColumns().isEmpty()) {
            columns.clear();
        }
        columns.add(column);
        table.getColumns().add(column);
        return column;
    }

    /** A column of a user's table, as wide as its type suggests. */
    public GridColumn<T> data(Column column, Function<T, @Nullable Object> value) {
        int characters = switch (column.type()) {
            case TEXT, BINARY -> Math.min(column.length(), 24);
            case MEMO, BLOB, UUID -> 34;
            case TIMESTAMP -> 22;
            case INTEGER, BOOLEAN -> 7;
            case DECIMAL -> Math.clamp(column.length(), 5, 14);
            case DOUBLE, DATE, TIME -> 10;
        };
        GridColumn<T> made = titled(
                        column.name(),
                        26
                                + Math.max(
                                        7.5 * Math.max(4, characters),
                                        9.5 * column.name().length()),
                        value)
                .markingNull();
        return EnumSet.of(ColumnType.INTEGER, ColumnType.DECIMAL, ColumnType.DOUBLE)
                        .contains(column.type())
                ? made.right()
                : made;
    }

    /** Gives a table that is in sight other columns. Were they added while it fits them, the first would take all the room. */
    public void replaceColumns(Runnable adding) {
        table.setColumnResizePolicy(TableView.UNCONSTRAINED_RESIZE_POLICY);
        table.getColumns().clear();
        adding.run();
        table.setColumnResizePolicy(TableView.CONSTRAINED_RESIZE_POLICY_ALL_COLUMNS);
    }

    /** For a table whose columns are the data's own, and may be many. */
    public void scrollSideways() {
        table.setColumnResizePolicy(TableView.UNCONSTRAINED_RESIZE_POLICY);
    }

    /** Shows a list that is too long to hold, with a scroll bar that spans all of it. An export takes all of it too. */
    public void scroll(RowWindow<T> window, ScrollBar bar) {
        everything = window::source;
        new Scroller<>(table, window, bar).bind();
    }

    /** The columns of a row in two states, with what differs marked. */
    public static void ofCells(TableView<CellView> table, Workspace workspace, String beforeKey, String afterKey) {
        Grid<CellView> grid = new Grid<>(table, workspace, "row");
        grid.column("column.column", 120, CellView::column);
        grid.column(beforeKey, 200, CellView::before)
                .toned(cell -> cell.changed() && cell.before() != null ? Tone.DANGER : Tone.PLAIN)
                .getStyleClass()
                .add("diff");
        grid.column(afterKey, 200, CellView::after)
                .toned(cell -> cell.changed() && cell.after() != null ? Tone.SUCCESS : Tone.PLAIN)
                .getStyleClass()
                .add("diff");
    }

    private void copy() {
        List<T> chosen = table.getSelectionModel().getSelectedItems();
        Sheet<T> sheet = sheet(RowSource.of(chosen.isEmpty() ? table.getItems() : chosen));
        Background.run(sheet::tabSeparated, Views::copy, workspace.feedback()::fail);
    }

    private void export(String extension, BiFunction<Sheet<T>, Job, TextFiles.Content> format) {
        Sheet<T> sheet = sheet(everything.get());
        workspace
                .files()
                .save(text("grid.export"), Path.of(fileName + "." + extension))
                .ifPresent(file -> workspace.feedback().write(file, job -> format.apply(sheet, job)));
    }

    private Sheet<T> sheet(RowSource<T> rows) {
        return new Sheet<>(
                columns.stream()
                        .filter(GridColumn::isVisible)
                        .map(GridColumn::field)
                        .toList(),
                rows);
    }
}
