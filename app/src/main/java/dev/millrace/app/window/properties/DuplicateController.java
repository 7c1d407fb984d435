package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;

final class DuplicateController {
    private final DuplicateForm form;

    @FXML
    private Label about;

    @FXML
    private TextField address;

    @FXML
    private Button browseTarget;

    @FXML
    private Node login;

    @FXML
    private PasswordField password;

    @FXML
    private Pane values;

    @FXML
    private TextField copyName;

    DuplicateController(DuplicateForm form) {
        this.form = form;
    }

    @FXML
    private void initialize() {
        about.setText(text("duplicate.about", form.item.name()));
        address.textProperty().bindBidirectional(form.target.address);
        password.textProperty().bindBidirectional(form.target.password);
        copyName.textProperty().bindBidirectional(form.name);
        Views.showWhen(browseTarget, form.target.kind.map(kind -> !kind.takesLogin()));
        Views.showWhen(login, form.needsPassword);
        form.values.showIn(values, slot -> text("values.of", slot.name()));
    }

    @FXML
    private void browse() {
        form.target.browse();
    }
}
