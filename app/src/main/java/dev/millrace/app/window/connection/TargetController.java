package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.PasswordField;
import javafx.scene.control.TextField;
import javafx.scene.layout.Pane;

public final class TargetController {
    private final TargetViewModel viewModel;

    @FXML
    private ComboBox<AddressKind> targetKind;

    @FXML
    private TextField address;

    @FXML
    private Button browseTarget;

    @FXML
    private Label example;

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

    public TargetController(TargetViewModel viewModel) {
        this.viewModel = viewModel;
    }

    @FXML
    private void initialize() {
        Views.choose(targetKind, viewModel.kinds(), AddressKind::name, viewModel.kind);
        address.textProperty().bindBidirectional(viewModel.address);
        user.textProperty().bindBidirectional(viewModel.user);
        password.textProperty().bindBidirectional(viewModel.password);
        password.promptTextProperty().bind(viewModel.passwordStored.map(stored -> stored ? text("target.stored") : ""));
        example.textProperty().bind(viewModel.kind.map(AddressKind::hint));
        Views.showWhen(login, viewModel.kind.map(AddressKind::takesLogin));
        Views.showWhen(browseTarget, viewModel.kind.map(kind -> !kind.takesLogin()));
        settings.bind(viewModel.kind, viewModel.settings);
        trial.getChildren().add(viewModel.trial.view());
        trial.disableProperty().bind(viewModel.address.isEmpty());
    }

    @FXML
    private void browse() {
        viewModel.browse();
    }
}
