package dev.millrace.app.window.console;

import dev.millrace.app.window.ui.Cells;
import dev.millrace.app.window.ui.Views;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javafx.application.Platform;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import javafx.scene.input.KeyEvent;
import javafx.stage.Popup;
import org.fxmisc.richtext.CodeArea;

/** Offers the words that go on from the one at the caret, while one types and on Ctrl+Space. */
final class Completion {
    private static final Pattern WORD_AT_END = Pattern.compile("(?<![\\w.])[\\w.]*\\z");
    private static final int LETTERS_NEEDED = 2;
    private static final int ROWS_IN_SIGHT = 8;

    private final CodeArea area;
    private final Function<String, List<String>> words;
    private final Popup popup = new Popup();
    private final ListView<String> list = new ListView<>();

    Completion(CodeArea area, Function<String, List<String>> words) {
        this.area = area;
        this.words = words;
    }

    void bind() {
        list.getStyleClass().addAll("completion", "quiet");
        list.setFixedCellSize(24);
        list.setPrefWidth(320);
        list.setFocusTraversable(false);
        list.setOnMouseClicked(_ -> accept());
        Cells.draw(list, ListCell::setText);
        popup.getContent().add(list);
        popup.setAutoHide(true);
        // A popup sees its owner's keys first. It takes only these, and the rest go to the editor and not the list.
        popup.getScene()
                .setEventDispatcher((event, tail) ->
                        event instanceof KeyEvent key ? (takes(key) ? null : event) : tail.dispatchEvent(event));
        Views.onKey(area, new KeyCodeCombination(KeyCode.SPACE, KeyCombination.CONTROL_DOWN), () -> offer(0));
        area.addEventHandler(KeyEvent.KEY_TYPED, typed -> {
            if (!typed.isShortcutDown()
                    && (popup.isShowing() || typed.getCharacter().matches("[\\w.]"))) {
                Platform.runLater(() -> offer(LETTERS_NEEDED));
            }
        });
    }

    private boolean takes(KeyEvent key) {
        if (!KeyEvent.KEY_PRESSED.equals(key.getEventType())) {
            return false;
        }
        switch (key.isShortcutDown() ? KeyCode.ESCAPE : key.getCode()) {
            case UP -> list.getSelectionModel().selectPrevious();
            case DOWN -> list.getSelectionModel().selectNext();
            case ENTER, TAB -> accept();
            case ESCAPE, LEFT, RIGHT, HOME, END -> {
                popup.hide();
                return key.getCode() == KeyCode.ESCAPE;
            }
            default -> {
                return false;
            }
        }
        list.scrollTo(Math.max(0, list.getSelectionModel().getSelectedIndex() - ROWS_IN_SIGHT + 1));
        return true;
    }

    private void offer(int lettersNeeded) {
        String start = wordAtCaret();
        List<String> found = start.length() < lettersNeeded ? List.of() : words.apply(start);
        if (found.isEmpty() || found.stream().anyMatch(start::equalsIgnoreCase)) {
            popup.hide();
            return;
        }
        list.getItems().setAll(found);
        list.getSelectionModel().selectFirst();
        list.setPrefHeight(Math.min(ROWS_IN_SIGHT, found.size()) * list.getFixedCellSize() + 10);
        area.getCaretBounds().ifPresent(caret -> popup.show(area, caret.getMinX(), caret.getMaxY()));
    }

    private void accept() {
        popup.hide();
        Optional.ofNullable(list.getSelectionModel().getSelectedItem())
                .ifPresent(word -> area.replaceText(
                        area.getCaretPosition() - wordAtCaret().length(), area.getCaretPosition(), word));
    }

    private String wordAtCaret() {
        Matcher word =
                WORD_AT_END.matcher(area.getText(area.getCurrentParagraph()).substring(0, area.getCaretColumn()));
        return word.find() ? word.group() : "";
    }
}
