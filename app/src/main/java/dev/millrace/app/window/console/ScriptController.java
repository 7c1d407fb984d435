package dev.millrace.app.window.console;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import javafx.fxml.FXML;
import javafx.scene.control.Label;
import javafx.scene.layout.Pane;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;

public final class ScriptController {
    private final Workspace workspace;
    private final Prompt.Script script;
    private final Runnable closing;

    @FXML
    private Label title;

    @FXML
    private Pane editor;

    public ScriptController(Workspace workspace, Prompt.Script script, Runnable closing) {
        this.workspace = workspace;
        this.script = script;
        this.closing = closing;
    }

    @FXML
    private void initialize() {
        title.setText(script.title());
        CodeArea area = SqlEditor.create(script.title());
        area.replaceText(script.statements());
        area.moveTo(0);
        area.setEditable(false);
        area.setWrapText(true);
        editor.getChildren().add(new VirtualizedScrollPane<>(area));
    }

    @FXML
    private void copy() {
        Views.copy(script.statements());
        closing.run();
        workspace.feedback().tell(Tone.SUCCESS, text("notice.copied"));
    }

    @FXML
    private void save() {
        workspace
                .files()
                .save(script.title(), Path.of("millrace.sql"))
                .ifPresent(file -> workspace.feedback().write(file, _ -> writer -> writer.write(script.statements())));
    }

    @FXML
    private void dismiss() {
        closing.run();
    }
}
