package dev.millrace.app.window.overview;

import java.util.ArrayList;
import java.util.List;
import javafx.scene.layout.Region;
import javafx.scene.shape.LineTo;
import javafx.scene.shape.MoveTo;
import javafx.scene.shape.Path;
import javafx.scene.shape.PathElement;
import javafx.scene.shape.QuadCurveTo;

/** One line's share of the pipes between two columns of the topology. */
public final class Junction extends Region {
    private static final double WIDTH = 30;
    private static final double BEND = 9;

    private final Path pipes = new Path();
    private boolean first;
    private boolean branch;
    private boolean goesOn;
    private boolean twoWay;

    public Junction() {
        pipes.setManaged(false);
        pipes.getStyleClass().add("pipes");
        getChildren().add(pipes);
        setMinWidth(WIDTH);
        setPrefWidth(WIDTH);
    }

    /**
     * @param isFirst whether the pipe comes from the box on the left, and not from above
     * @param hasBranch whether one leads to a box on the right
     * @param continues whether one leads to a line below
     */
    void show(boolean isFirst, boolean hasBranch, boolean continues) {
        first = isFirst;
        branch = hasBranch;
        goesOn = continues;
        requestLayout();
    }

    /** Gives the branch a second arrowhead, which points back. */
    void setTwoWay(boolean both) {
        twoWay = both;
        requestLayout();
    }

    @Override
    protected void layoutChildren() {
        double x = 12;
        double y = Math.floor(getHeight() / 2);
        double end = getWidth() - 2;
        List<PathElement> parts = new ArrayList<>();
        if (goesOn) {
            parts.addAll(List.of(new MoveTo(x, first ? y : 0), new LineTo(x, getHeight())));
        }
        if (branch) {
            parts.addAll(
                    first
                            ? List.of(new MoveTo(0, y))
                            : List.of(new MoveTo(x, 0), new LineTo(x, y - BEND), new QuadCurveTo(x, y, x + BEND, y)));
            parts.addAll(List.of(
                    new LineTo(end, y), new MoveTo(end - 4, y - 4), new LineTo(end, y), new LineTo(end - 4, y + 4)));
        }
        if (branch && twoWay) {
            parts.addAll(
                    List.of(new MoveTo(x + BEND + 4, y - 4), new LineTo(x + BEND, y), new LineTo(x + BEND + 4, y + 4)));
        }
        pipes.getElements().setAll(parts);
    }
}
