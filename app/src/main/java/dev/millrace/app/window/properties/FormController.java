package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.ui.Banner;
import dev.millrace.app.window.ui.Views;
import javafx.fxml.FXML;
import javafx.scene.Parent;
import javafx.scene.control.Button;
import javafx.scene.control.ScrollPane;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;

/** What surrounds the fields of every form. */
final class FormController {
    private final Form<?> form;
    private final Parent content;

    @FXML
    private ScrollPane fields;

    @FXML
    private Banner problem;

    @FXML
    private Button revert;

    @FXML
    private Button save;

    FormController(Form<?> form, Parent content) {
        this.form = form;
        this.content = content;
    }

    @FXML
    private void initialize() {
        content.getStyleClass().add("padded");
        fields.setContent(content);
        problem.bind(form.problem);
        revert.disableProperty().bind(form.dirty.not());
        save.disableProperty().bind(form.dirty.not().or(form.saving));
        if (form.item.isNew()) {
            revert.setText(text("action.cancel"));
            save.setText(text("form.create"));
        }
        Views.onKey(fields.getParent(), new KeyCodeCombination(KeyCode.S, KeyCombination.SHORTCUT_DOWN), form::save);
    }

    @FXML
    private void revert() {
        form.revert();
    }

    @FXML
    private void showSql() {
        form.showSql();
    }

    @FXML
    private void save() {
        form.save();
    }
}
