package dev.millrace.app.window.alerts;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.MailSettings;
import dev.millrace.api.Monitor;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextField;

public final class AlertsController {
    private final Workspace workspace;
    private final OpenDictionary dictionary;
    private final Lifetime life;
    private final AlertsViewModel viewModel;

    @FXML
    private Label verdict;

    @FXML
    private TableView<Monitor.Alert> alerts;

    @FXML
    private Label message;

    @FXML
    private CheckBox enabled;

    @FXML
    private TextField lagSeconds;

    @FXML
    private TextField silenceSeconds;

    @FXML
    private TextField freeMegabytes;

    @FXML
    private TextField webhook;

    @FXML
    private TextArea command;

    @FXML
    private Banner problem;

    @FXML
    private TextField mailTo;

    @FXML
    private TextField mailServer;

    @FXML
    private TextField mailUser;

    @FXML
    private TextField mailPassword;

    @FXML
    private TextField mailFrom;

    @FXML
    private TextField mailAuthority;

    @FXML
    private ComboBox<MailSettings.Security> mailSecurity;

    @FXML
    private Button testAlert;

    @FXML
    private Label tested;

    @FXML
    private Button revertAlerts;

    @FXML
    private Button saveAlerts;

    public AlertsController(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        this.dictionary = dictionary;
        this.life = life;
        viewModel = new AlertsViewModel(dictionary);
    }

    @FXML
    private void initialize() {
        alerts.setItems(dictionary.alerts());
        Grid<Monitor.Alert> grid = new Grid<>(alerts, workspace, "alerts");
        grid.column("column.time", 120, Monitor.Alert::time).shown(alert -> Formats.time(alert.time()));
        grid.column("subscription.state", 90, alert -> text(alert.cleared() ? "alerts.cleared" : "alerts.raised"))
                .fixed()
                .toned(alert -> alert.cleared() ? Tone.SUCCESS : Tone.DANGER);
        grid.column("alerts.kind", 110, Monitor.Alert::kind);
        grid.column("Item.Kind.SUBSCRIPTION", 110, Monitor.Alert::subscription);
        grid.column("alerts.message", 520, Monitor.Alert::message);
        Views.say(
                message,
                alerts.getSelectionModel()
                        .selectedItemProperty()
                        .map(Monitor.Alert::message)
                        .orElse(""));
        alerts.getSelectionModel().selectFirst();
        Views.onOpen(
                alerts,
                () -> Optional.ofNullable(alerts.getSelectionModel().getSelectedItem())
                        .ifPresent(alert -> workspace.show(Page.about(dictionary, alert))));
        life.watch(dictionary.status(), _ -> viewModel.check());
        viewModel.standing.subscribe(now -> Views.verdict(verdict, now.tone(), now.words()));
        enabled.selectedProperty().bindBidirectional(viewModel.enabled);
        lagSeconds.textProperty().bindBidirectional(viewModel.lagSeconds);
        silenceSeconds.textProperty().bindBidirectional(viewModel.silenceSeconds);
        freeMegabytes.textProperty().bindBidirectional(viewModel.freeMegabytes);
        webhook.textProperty().bindBidirectional(viewModel.webhook);
        command.textProperty().bindBidirectional(viewModel.command);
        mailTo.textProperty().bindBidirectional(viewModel.mailTo);
        mailServer.textProperty().bindBidirectional(viewModel.mailServer);
        mailUser.textProperty().bindBidirectional(viewModel.mailUser);
        mailPassword.textProperty().bindBidirectional(viewModel.mailPassword);
        mailFrom.textProperty().bindBidirectional(viewModel.mailFrom);
        mailAuthority.textProperty().bindBidirectional(viewModel.mailAuthority);
        mailPassword
                .promptTextProperty()
                .bind(viewModel.hasMailPassword.map(has -> has ? text("alerts.mailPassword.stored") : ""));
        Views.choose(mailSecurity, List.of(MailSettings.Security.values()), Words::text, viewModel.mailSecurity);
        testAlert.disableProperty().bind(viewModel.testing);
        tested.textProperty().bind(viewModel.tested);
        problem.bind(viewModel.problem);
        life.unsaved().bind(viewModel.dirty);
        Stream.of(revertAlerts, saveAlerts)
                .forEach(button -> button.disableProperty().bind(viewModel.dirty.not()));
    }

    @FXML
    private void test() {
        viewModel.test();
    }

    @FXML
    private void revert() {
        viewModel.revert();
    }

    @FXML
    private void save() {
        viewModel.save();
    }
}
