package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Observables.whenPresent;
import static dev.millrace.app.window.support.Words.text;

import atlantafx.base.controls.ToggleSwitch;
import dev.millrace.app.window.help.ManualWindow;
import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Focus;
import dev.millrace.app.window.ui.HelpRequest;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.welcome.WelcomeController;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Opener;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.time.Duration;
import java.util.stream.Stream;
import javafx.css.PseudoClass;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuItem;
import javafx.scene.control.RadioMenuItem;
import javafx.scene.control.ToggleGroup;
import javafx.scene.input.DragEvent;
import javafx.scene.input.TransferMode;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import javafx.stage.WindowEvent;
import org.jspecify.annotations.Nullable;

/** Binds the menu and the toolbar, and shows the welcome screen or the workbench beneath them. */
public final class ShellController {
    private static final double WIDTH_FOR_ALL_WORDS = 1240;
    private static final double NOTICE_WIDTH = 256;

    private final Workspace workspace;
    private final ShellViewModel viewModel;
    private final Opener opener;
    private @Nullable WorkbenchController workbench;
    private @Nullable ManualWindow manual;

    @FXML
    private Node topBar;

    @FXML
    private StackPane root;

    @FXML
    private MenuBar menus;

    @FXML
    private Menu recent;

    @FXML
    private Menu edit;

    @FXML
    private Menu appearance;

    @FXML
    private MenuItem export;

    @FXML
    private MenuItem closeTab;

    @FXML
    private MenuItem closeDictionary;

    @FXML
    private MenuItem processItem;

    @FXML
    private CheckMenuItem timedItem;

    @FXML
    private CheckMenuItem keepRunning;

    @FXML
    private MenuItem overview;

    @FXML
    private MenuItem queue;

    @FXML
    private MenuItem console;

    @FXML
    private MenuItem alerts;

    @FXML
    private MenuItem events;

    @FXML
    private MenuItem timeline;

    @FXML
    private MenuItem nextPane;

    @FXML
    private Node running;

    @FXML
    private Button process;

    @FXML
    private ToggleSwitch timed;

    @FXML
    private ComboBox<Duration> interval;

    @FXML
    private Button bell;

    @FXML
    private StackPane body;

    @FXML
    private StackPane footer;

    @FXML
    private StackPane prompts;

    @FXML
    private VBox notices;

    public ShellController(Workspace workspace) {
        this.workspace = workspace;
        viewModel = new ShellViewModel(workspace);
        opener = new Opener(workspace);
    }

    @FXML
    private void initialize() {
        bindMenus();
        Focus.offerMenusByKey(root);
        Views.showWhen(running, viewModel.noDictionary.map(none -> !none));
        Views.showWhen(bell, viewModel.noDictionary.map(none -> !none));
        process.disableProperty().bind(viewModel.cannotProcess);
        timed.selectedProperty().bindBidirectional(viewModel.timed);
        Views.choose(
                interval,
                ShellViewModel.INTERVALS,
                period -> text("toolbar.every", Formats.duration(period)),
                viewModel.interval);
        viewModel.openAlerts.subscribe(count -> {
            Views.tone(bell, count.intValue() > 0 ? Tone.DANGER : Tone.PLAIN);
            bell.setAccessibleText(text("toolbar.alerts", count));
        });
        Parent welcome = Views.load("welcome", new WelcomeController(workspace));
        workspace
                .activePage()
                .map(_ -> true)
                .orElse(false)
                .subscribe(working ->
                        body.getChildren().setAll(working ? workbench().view() : welcome));
        footer.getChildren().add(Views.load("status-bar", new StatusBarController(new StatusBarViewModel(workspace))));
        new PromptLayer(workspace, prompts, () -> MenuCommands.of(menus.getMenus())).bind();
        new NoticeLayer(workspace.feedback().notices(), notices).bind();
        notices.setMaxWidth(NOTICE_WIDTH);
        notices.translateYProperty().bind(footer.heightProperty().negate());
        root.widthProperty()
                .subscribe(width -> topBar.pseudoClassStateChanged(
                        PseudoClass.getPseudoClass("narrow"), width.doubleValue() < WIDTH_FOR_ALL_WORDS));
        root.addEventHandler(HelpRequest.TYPE, request -> manual().show(request.place()));
    }

    private void bindMenus() {
        Stream.of(
                        export,
                        closeDictionary,
                        timedItem,
                        keepRunning,
                        overview,
                        queue,
                        console,
                        alerts,
                        events,
                        timeline,
                        nextPane,
                        edit)
                .forEach(item -> item.disableProperty().bind(viewModel.noDictionary));
        closeTab.disableProperty()
                .bind(workspace
                        .activePage()
                        .map(page -> page instanceof Page.Overview)
                        .orElse(true));
        processItem.disableProperty().bind(viewModel.cannotProcess);
        timedItem.selectedProperty().bindBidirectional(viewModel.timed);
        viewModel.keptRunning.subscribe(keepRunning::setSelected);
        workspace.selection().subscribe(_ -> fillEdit());
        whenPresent(workspace.current()).flatMap(OpenDictionary::finishedJobs).subscribe(_ -> fillEdit());
        edit.setOnShowing(_ -> fillEdit());
        workspace.preferences().recent().subscribe(this::fillRecent);
        fillRecent();
        ToggleGroup themes = new ToggleGroup();
        for (Preferences.Appearance choice : Preferences.Appearance.values()) {
            RadioMenuItem item = new RadioMenuItem(text(choice));
            item.setToggleGroup(themes);
            item.setOnAction(_ -> workspace.preferences().appearance().set(choice));
            workspace.preferences().appearance().subscribe(chosen -> item.setSelected(chosen == choice));
            appearance.getItems().add(item);
        }
    }

    private void fillEdit() {
        edit.getItems()
                .setAll(viewModel.editActions().stream().map(Views::menuItem).toList());
    }

    private void fillRecent() {
        recent.getItems()
                .setAll(workspace.preferences().recent().stream()
                        .map(path -> Views.menuItem(new Action(path.toString(), Tone.PLAIN, () -> opener.open(path))))
                        .toList());
        recent.setDisable(recent.getItems().isEmpty());
    }

    private WorkbenchController workbench() {
        if (workbench == null) {
            workbench = new WorkbenchController(workspace);
            workbench.placeBelowTree(notices);
        }
        return workbench;
    }

    private ManualWindow manual() {
        if (manual == null) {
            manual = new ManualWindow(root.getScene());
        }
        return manual;
    }

    @FXML
    private void help() {
        HelpRequest.send(root, Pages.helpTopic(workspace.activePage().getValue()));
    }

    @FXML
    private void dragOver(DragEvent drag) {
        if (drag.getDragboard().hasFiles() && workspace.feedback().prompts().isEmpty()) {
            drag.acceptTransferModes(TransferMode.COPY, TransferMode.LINK);
        }
    }

    @FXML
    private void dropped(DragEvent drop) {
        drop.getDragboard().getFiles().forEach(file -> opener.open(file.toPath()));
        drop.setDropCompleted(true);
    }

    @FXML
    private void quit() {
        Window window = root.getScene().getWindow();
        window.fireEvent(new WindowEvent(window, WindowEvent.WINDOW_CLOSE_REQUEST));
    }

    @FXML
    private void open() {
        opener.chooseFile();
    }

    @FXML
    private void openFolder() {
        opener.chooseFolder();
    }

    @FXML
    private void demo() {
        opener.demo();
    }

    @FXML
    private void newReplication() {
        opener.newReplication();
    }

    @FXML
    private void export() {
        viewModel.withRoot(ItemActions::export);
    }

    @FXML
    private void closeDictionary() {
        viewModel.withRoot(ItemActions::close);
    }

    @FXML
    private void closeTab() {
        viewModel.closeTab();
    }

    @FXML
    private void process() {
        viewModel.withDictionary(OpenDictionary::process);
    }

    @FXML
    private void keepRunning() {
        // The tick follows the service, and not the click.
        keepRunning.setSelected(viewModel.keptRunning.get());
        viewModel.toggleKeepRunning();
    }

    @FXML
    private void palette() {
        workspace.feedback().show(new Prompt.Palette());
    }

    @FXML
    private void overview() {
        viewModel.show(Page.Overview::new);
    }

    @FXML
    private void queue() {
        viewModel.show(Page.Queue::new);
    }

    @FXML
    private void console() {
        viewModel.show(Page.Console::new);
    }

    @FXML
    private void alerts() {
        viewModel.show(Page.Alerts::new);
    }

    @FXML
    private void events() {
        viewModel.show(Page.Events::new);
    }

    @FXML
    private void home() {
        // With nothing open, the welcome screen shows the same list.
        if (workspace.activePage().getValue() != null) {
            workspace.show(new Page.Home());
        }
    }

    @FXML
    private void timeline() {
        viewModel.show(Page.Timeline::new);
    }

    @FXML
    private void nextPane() {
        workbench().focusNextPane();
    }

    @FXML
    private void keys() {
        viewModel.keys();
    }

    @FXML
    private void about() {
        viewModel.about();
    }
}
