package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.app.window.connection.SettingsPane;
import dev.millrace.app.window.ui.Views;
import javafx.beans.value.ObservableValue;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;

final class SourceLoginController {
    private final SourceForm form;

    @FXML
    private Label kind;

    @FXML
    private TextField place;

    @FXML
    private Node noLogin;

    @FXML
    private Node login;

    @FXML
    private TextField user;

    @FXML
    private PasswordField password;

    @FXML
    private SettingsPane settings;

    @FXML
    private Pane trial;

    SourceLoginController(SourceForm form) {
        this.form = form;
    }

    @FXML
    private void initialize() {
        ObservableValue<Boolean> takesLogin = form.kind.map(AddressKind::takesLogin);
        kind.textProperty().bind(form.kind.map(AddressKind::name));
        place.textProperty().bind(form.place);
        Views.showWhen(place.getParent(), form.known);
        Views.showWhen(login, takesLogin);
        Views.showWhen(noLogin, form.known.flatMap(known -> takesLogin.map(takes -> known && !takes)));
        user.textProperty().bindBidirectional(form.user);
        password.textProperty().bindBidirectional(form.password);
        password.promptTextProperty().bind(form.passwordStored.map(stored -> stored ? text("target.stored") : ""));
        settings.bind(form.kind, form.settings);
        trial.getChildren().add(form.trial.view());
    }
}
