package dev.millrace.app.window.properties;

import javafx.fxml.FXML;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;

final class PublicationController {
    private final PublicationForm form;

    @FXML
    private TextField name;

    @FXML
    private TextField comment;

    @FXML
    private CheckBox enabled;

    @FXML
    private CheckBox keepsHistory;

    PublicationController(PublicationForm form) {
        this.form = form;
    }

    @FXML
    private void initialize() {
        name.textProperty().bindBidirectional(form.name);
        comment.textProperty().bindBidirectional(form.comment);
        enabled.selectedProperty().bindBidirectional(form.enabled);
        keepsHistory.selectedProperty().bindBidirectional(form.keepsHistory);
    }
}
