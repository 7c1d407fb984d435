package dev.millrace.app.window.ui;

import java.util.Objects;
import java.util.Optional;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;
import javafx.scene.input.KeyCombination;

/** Moves the keyboard's focus. */
public final class Focus {
    private Focus() {}

    /** Only on Windows do the menu key and Shift+F10 ask for a context menu by themselves. */
    public static void offerMenusByKey(Node root) {
        Runnable ask =
                () -> Optional.ofNullable(root.getScene().getFocusOwner()).ifPresent(owner -> {
                    Node anchor = Objects.requireNonNullElse(owner.lookup(".indexed-cell:selected"), owner);
                    Point2D corner = anchor.localToScreen(24, 24);
                    owner.fireEvent(new ContextMenuEvent(
                            ContextMenuEvent.CONTEXT_MENU_REQUESTED, 0, 0, corner.getX(), corner.getY(), true, null));
                });
        Views.onKey(root, new KeyCodeCombination(KeyCode.CONTEXT_MENU), ask);
        Views.onKey(root, new KeyCodeCombination(KeyCode.F10, KeyCombination.SHIFT_DOWN), ask);
    }

    /** Gives it to the first control in a node that can take it. */
    public static boolean first(Node node) {
        if (!node.isVisible() || node.isDisabled()) {
            return false;
        } else if (node.isFocusTraversable()) {
            node.requestFocus();
            return true;
        }
        return node instanceof Parent parent
                && parent.getChildrenUnmodifiable().stream().anyMatch(Focus::first);
    }
}
