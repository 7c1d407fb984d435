package dev.millrace.app.window.ui;

import javafx.scene.Node;
import javafx.scene.Parent;

/** Moves the keyboard's focus. */
public final class Focus {
    private Focus() {}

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
