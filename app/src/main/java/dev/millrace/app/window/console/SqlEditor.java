package dev.millrace.app.window.console;

import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.ui.Views;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javafx.scene.TraversalDirection;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;
import org.fxmisc.richtext.CodeArea;
import org.fxmisc.richtext.LineNumberFactory;
import org.fxmisc.richtext.model.StyleSpans;
import org.fxmisc.richtext.model.StyleSpansBuilder;

/** A text area that colours statements. */
final class SqlEditor {
    static final List<String> KEYWORDS = List.of(
            "EXECUTE",
            "PROCEDURE",
            "SELECT",
            "TOP",
            "FROM",
            "WHERE",
            "ORDER",
            "BY",
            "ASC",
            "DESC",
            "LIMIT",
            "COUNT",
            "INSERT",
            "INTO",
            "VALUES",
            "UPDATE",
            "SET",
            "DELETE",
            "BEGIN",
            "TRANSACTION",
            "COMMIT",
            "ROLLBACK",
            "WORK",
            "AND",
            "OR",
            "NOT",
            "IN",
            "IS",
            "LIKE",
            "BETWEEN",
            "NULL",
            "TRUE",
            "FALSE");
    private static final List<String> STYLES = List.of("comment", "string", "keyword", "routine", "digits");
    private static final Pattern TOKEN = Pattern.compile(
            "(?<comment>--[^\\n]*|/\\*.*?\\*/)|(?<string>'[^']*'?)|\\b(?<keyword>" + String.join("|", KEYWORDS)
                    + ")\\b|\\b(?<routine>sp_\\w+|system\\.\\w+)|\\b(?<digits>\\d+(\\.\\d+)?)\\b",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    private SqlEditor() {}

    static CodeArea create(String accessibleName) {
        CodeArea area = new CodeArea();
        area.setAccessibleText(accessibleName);
        area.setParagraphGraphicFactory(LineNumberFactory.get(area));
        Latest colouring = Latest.answerOnly();
        area.textProperty()
                .subscribe((_, script) ->
                        colouring.run(() -> styles(script), spans -> area.setStyleSpans(0, spans), _ -> {}));
        // Tab leaves the editor, as it leaves every other field.
        Views.onKey(
                area, new KeyCodeCombination(KeyCode.TAB), () -> area.requestFocusTraversal(TraversalDirection.NEXT));
        Views.onKey(
                area,
                new KeyCodeCombination(KeyCode.TAB, KeyCombination.SHIFT_DOWN),
                () -> area.requestFocusTraversal(TraversalDirection.PREVIOUS));

        return area;
    }

    private static StyleSpans<Collection<String>> styles(String script) {
        StyleSpansBuilder<Collection<String>> spans = new StyleSpansBuilder<>();
        int end = 0;
        for (Matcher token = TOKEN.matcher(script); token.find(); end = token.end()) {
            spans.add(List.of(), token.start() - end);
            spans.add(
                    STYLES.stream().filter(style -> token.group(style) != null).toList(), token.end() - token.start());
        }
        return spans.add(List.of(), script.length() - end).create();
    }
}
