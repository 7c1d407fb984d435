package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Tone;
import dev.millrace.app.window.ui.HelpRequest;
import dev.millrace.app.window.ui.Icons;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Prompt;
import javafx.fxml.FXML;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.layout.Pane;
import org.kordamp.ikonli.javafx.FontIcon;

/** The harmless button comes first, so that it has the focus and a stray Enter destroys nothing. */
final class QuestionController {
    private final Prompt.Question question;
    private final Runnable closing;

    @FXML
    private Node card;

    @FXML
    private Label icon;

    @FXML
    private Label title;

    @FXML
    private Label message;

    @FXML
    private Pane answers;

    @FXML
    private Button dismiss;

    QuestionController(Prompt.Question question, Runnable closing) {
        this.question = question;
        this.closing = closing;
    }

    @FXML
    private void initialize() {
        icon.setGraphic(new FontIcon(Icons.of(question.tone())));
        Views.tone(icon, question.tone());
        title.setText(question.title());
        message.setText(question.message());
        card.setAccessibleText(question.title() + " " + question.message());
        if (question.answers().isEmpty() || question.tone() == Tone.DANGER) {
            dismiss.setText(text("action.close"));
        }
        if (question.code() != null) {
            answers.getChildren().add(HelpRequest.buttonFor(question.code()));
        }
        question.answers().forEach(answer -> answers.getChildren().add(Views.button(answer.after(closing))));
    }

    @FXML
    private void dismiss() {
        closing.run();
    }
}
