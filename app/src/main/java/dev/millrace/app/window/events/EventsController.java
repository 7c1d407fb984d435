package dev.millrace.app.window.events;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.LoggedEvent;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Grid;
import dev.millrace.app.window.ui.LiveRows;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.fxml.FXML;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TableView;
import javafx.scene.control.TextField;

public final class EventsController {
    private final Workspace workspace;
    private final EventsViewModel viewModel;

    @FXML
    private ComboBox<Optional<LoggedEvent.Kind>> eventKind;

    @FXML
    private TextField eventSearch;

    @FXML
    private Label count;

    @FXML
    private Banner problem;

    @FXML
    private TableView<LoggedEvent> events;

    @FXML
    private Label whole;

    public EventsController(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        this.workspace = workspace;
        viewModel = new EventsViewModel(dictionary, life);
    }

    @FXML
    private void initialize() {
        Views.choose(
                eventKind,
                EventsViewModel.KINDS,
                kind -> kind.isPresent() ? text(kind.get()) : text("events.allKinds"),
                viewModel.kind);
        eventSearch.textProperty().bindBidirectional(viewModel.search);
        count.textProperty().bind(viewModel.count);
        problem.bind(viewModel.problem);
        Grid<LoggedEvent> grid = new Grid<>(events, workspace, "events");
        grid.column("column.time", 124, LoggedEvent::time).fixed().shown(event -> Formats.time(event.time()));
        grid.column("events.kind", 112, event -> text(event.kind())).fixed().toned(event -> switch (event.kind()) {
            case ALERT -> Tone.DANGER;
            case HOLD, RESTORE -> Tone.WARNING;
            default -> Tone.PLAIN;
        });
        grid.column("events.who", 72, EventsViewModel::whoDid).fixed();
        grid.column("events.about", 130, EventsController::subject);
        grid.column("events.message", 420, LoggedEvent::message);
        viewModel.shown.subscribe(shown -> LiveRows.show(events, shown));
        whole.textProperty()
                .bind(events.getSelectionModel()
                        .selectedItemProperty()
                        .map(event -> (subject(event) + "\n" + event.message()).strip())
                        .orElse(text("events.choose")));
    }

    private static String subject(LoggedEvent event) {
        return Stream.of(event.subscription(), event.table(), event.key())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
    }
}
