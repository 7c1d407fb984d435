package dev.millrace.app.window.properties;

import dev.millrace.app.window.support.CodePages;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;

final class TableController {
    private final TableForm form;

    @FXML
    private TextField name;

    @FXML
    private TextField path;

    @FXML
    private ComboBox<String> encoding;

    @FXML
    private Label facts;

    TableController(TableForm form) {
        this.form = form;
    }

    @FXML
    private void initialize() {
        name.textProperty().bindBidirectional(form.name);
        path.textProperty().bindBidirectional(form.path);
        Views.choose(encoding, CodePages.NAMES, CodePages::label, form.encoding);
        Views.say(facts, form.facts);
    }
}
