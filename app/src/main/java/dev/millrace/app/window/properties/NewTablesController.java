package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ticks.TickBar;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;

final class NewTablesController {
    private final NewTablesViewModel viewModel;

    @FXML
    private ComboBox<String> publication;

    @FXML
    private TickBar bar;

    @FXML
    private TableView<NewTablesViewModel.Offer> offers;

    @FXML
    private Label nothing;

    @FXML
    private Label consequence;

    @FXML
    private Banner problem;

    @FXML
    private Button add;

    NewTablesController(NewTablesViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        Views.choose(
                publication,
                viewModel.publications(),
                name -> name.isEmpty() ? text("newTables.none") : name,
                viewModel.publication);
        Grid<NewTablesViewModel.Offer> grid = new Grid<>(offers, viewModel.workspace, "tables");
        grid.column("newTables.tick", 46, offer -> offer.ticked().get())
                .checks(NewTablesViewModel.Offer::ticked, offer -> offer.table().name());
        grid.column("column.table", 220, offer -> offer.table().name());
        bar.bind(viewModel.offers, offers);
        nothing.textProperty()
                .bind(viewModel.listing.map(listing -> text(listing ? "newTables.listing" : "newTables.nothing")));
        consequence.textProperty().bind(viewModel.publication.map(_ -> viewModel.consequence()));
        problem.bind(viewModel.problem);
        ObservableValue<Integer> ticked =
                viewModel.offers.changes().map(_ -> viewModel.offers.ticked().size());
        add.textProperty().bind(ticked.map(count -> text("newTables.add", count)));
        add.disableProperty().bind(ticked.flatMap(count -> viewModel.saving.map(saving -> saving || count == 0)));
    }

    @FXML
    private void add() {
        viewModel.add();
    }

    @FXML
    private void cancel() {
        viewModel.workspace.select(null);
    }
}
