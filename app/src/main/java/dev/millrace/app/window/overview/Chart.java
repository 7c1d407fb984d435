package dev.millrace.app.window.overview;

import static dev.millrace.app.window.support.Words.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.layout.Region;
import javafx.scene.shape.LineTo;
import javafx.scene.shape.MoveTo;
import javafx.scene.shape.Path;
import javafx.scene.shape.PathElement;

/** One series as a filled line. It is two shapes however long the series, so redrawing it costs next to nothing. */
public final class Chart extends Region {
    private final Path area = new Path();
    private final Path line = new Path();
    private final Path rules = new Path();
    private final Label top = new Label();
    private List<Double> values = List.of();
    private double ceiling = 1;

    public Chart() {
        area.getStyleClass().add("area");
        line.getStyleClass().add("line");
        rules.getStyleClass().add("rules");
        top.getStyleClass().add("hint");
        Stream.of(rules, area, line).forEach(shape -> shape.setManaged(false));
        getChildren().addAll(rules, area, line, top);
        getStyleClass().add("history");
    }

    /** The scale reaches at least {@code least}, so that noise does not look like a mountain. */
    void show(List<Double> series, double least, DoubleFunction<String> unit) {
        if (series.equals(values)) {
            return;
        }
        values = series;
        double peak = series.stream()
                .filter(value -> !value.isNaN())
                .max(Comparator.naturalOrder())
                .orElse(0.0);
        ceiling = Math.max(least, peak * 1.1);
        top.setText(
                series.stream().allMatch(value -> value.isNaN())
                        ? text("overview.noHistory")
                        : text("overview.peak", unit.apply(peak)));
        setAccessibleText(top.getText());
        requestLayout();
    }

    @Override
    protected void layoutChildren() {
        top.autosize();
        top.relocate(getWidth() - top.getWidth(), -top.getHeight() - 6);
        double floor = Math.floor(getHeight()) - 0.5;
        rules.getElements()
                .setAll(Stream.of(0.5, Math.floor(floor / 2) + 0.5, floor)
                        .flatMap(y -> Stream.of(new MoveTo(0, y), new LineTo(getWidth(), y)))
                        .toList());
        List<PathElement> stroke = new ArrayList<>();
        List<PathElement> fill = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            if (!known(i)) {
                continue;
            }
            double x = getWidth() * i / (values.size() - 1);
            double y = floor * (1 - values.get(i) / ceiling);
            if (!breaksBefore(i)) {
                stroke.add(new LineTo(x, y));
            } else {
                stroke.addAll(List.of(new MoveTo(x, y), new LineTo(x + 0.1, y)));
                fill.add(new MoveTo(x, floor));
            }
            fill.add(new LineTo(x, y));
            if (!known(i + 1) && !known(i + 2)) {
                fill.add(new LineTo(x, floor));
            }
        }
        line.getElements().setAll(stroke);
        area.getElements().setAll(fill);
    }

    // One empty step is a sample that came a little late; two are a time when nothing ran.
    private boolean breaksBefore(int i) {
        return !known(i - 1) && !known(i - 2);
    }

    private boolean known(int i) {
        return i >= 0 && i < values.size() && !values.get(i).isNaN();
    }
}
