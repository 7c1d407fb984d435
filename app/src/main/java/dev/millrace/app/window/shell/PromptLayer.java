package dev.millrace.app.window.shell;

import dev.millrace.app.window.console.ScriptController;
import dev.millrace.app.window.palette.Command;
import dev.millrace.app.window.palette.PaletteController;
import dev.millrace.app.window.palette.PaletteViewModel;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Focus;
import dev.millrace.app.window.ui.HelpRequest;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.wizard.WizardController;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import javafx.application.Platform;
import javafx.collections.ListChangeListener;
import javafx.scene.AccessibleRole;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.Pane;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;

/** Shows prompts above the dimmed window, and keeps the keyboard inside the one on top. */
final class PromptLayer {
    private record Shown(Node scrim, @Nullable Node focusBefore, Lifetime life) {}

    private final Workspace workspace;
    private final Pane layer;
    private final Supplier<List<Command>> menuCommands;
    private final Map<Prompt, Shown> shown = new HashMap<>();

    PromptLayer(Workspace workspace, Pane layer, Supplier<List<Command>> menuCommands) {
        this.workspace = workspace;
        this.layer = layer;
        this.menuCommands = menuCommands;
    }

    void bind() {
        workspace.feedback().prompts().addListener((ListChangeListener<Prompt>) change -> {
            while (change.next()) {
                change.getRemoved().forEach(this::hide);
                change.getAddedSubList().forEach(this::show);
            }
        });
        layer.sceneProperty().flatMap(Scene::focusOwnerProperty).subscribe(_ -> Platform.runLater(this::keepFocus));
    }

    private void show(Prompt prompt) {
        Runnable dismiss = () -> workspace.feedback().dismiss(prompt);
        Lifetime life = new Lifetime();
        Parent card = switch (prompt) {
            case Prompt.Question question -> Views.load("question", new QuestionController(question, dismiss));
            case Prompt.Script script -> Views.load("script", new ScriptController(workspace, script, dismiss));
            case Prompt.NewReplication(var folder) ->
                Views.load("wizard", new WizardController(workspace, folder, dismiss, life));
            case Prompt.Card(var view) -> view.apply(dismiss, life);
            case Prompt.Palette _ ->
                Views.load(
                        "palette", new PaletteController(new PaletteViewModel(workspace, menuCommands.get(), dismiss)));
        };
        StackPane scrim = new StackPane(card);
        scrim.getStyleClass().add("scrim");
        card.setAccessibleRole(AccessibleRole.DIALOG);
        scrim.setOnMousePressed(press -> {
            if (prompt instanceof Prompt.Palette && scrim.equals(press.getTarget())) {
                dismiss.run();
            }
        });
        scrim.setOnKeyPressed(press -> {
            if (press.getCode() == KeyCode.ESCAPE) {
                dismiss.run();
            }
            if (press.getCode() == KeyCode.F1) {
                HelpRequest.send(
                        scrim,
                        prompt instanceof Prompt.NewReplication
                                ? "window.md"
                                : Pages.helpTopic(workspace.activePage().getValue()));
            }
            // Otherwise the menu's accelerators would act behind the prompt.
            if (press.isShortcutDown() || press.getCode().isFunctionKey() || press.getCode() == KeyCode.ESCAPE) {
                press.consume();
            }
        });
        shown.put(prompt, new Shown(scrim, layer.getScene().getFocusOwner(), life));
        layer.getChildren().add(scrim);
        keepFocus();
    }

    private void hide(Prompt prompt) {
        Shown gone = Objects.requireNonNull(shown.remove(prompt));
        gone.life().end();
        layer.getChildren().remove(gone.scrim());
        Optional.ofNullable(gone.focusBefore()).ifPresent(Node::requestFocus);
    }

    private void keepFocus() {
        if (!layer.getChildren().isEmpty() && !layer.getChildren().getLast().isFocusWithin()) {
            Focus.first(layer.getChildren().getLast());
        }
    }
}
