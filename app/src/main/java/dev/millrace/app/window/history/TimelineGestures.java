package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Flashback;
import dev.millrace.app.window.support.Formats;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import javafx.geometry.Point2D;
import javafx.geometry.Rectangle2D;
import javafx.scene.Cursor;
import javafx.scene.control.Label;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Pane;

/** Selects and zooms on the timeline, by mouse and by keyboard. */
final class TimelineGestures {
    private static final double DRAG_PIXELS = 4;

    private final Pane pane;
    private final TimelineChart chart;
    private final TimelineViewModel viewModel;
    private final Label readout;
    private Point2D pressed = Point2D.ZERO;
    // Where a selection by keyboard began, and where it is now.
    private TimelineChart.Spot anchor = new TimelineChart.Spot(0, Integer.MAX_VALUE);
    private TimelineChart.Spot caret = anchor;

    /** {@code readout} tells of the bar under the pointer. */
    TimelineGestures(Pane pane, TimelineChart chart, TimelineViewModel viewModel, Label readout) {
        this.pane = pane;
        this.chart = chart;
        this.viewModel = viewModel;
        this.readout = readout;
    }

    void bind() {
        readout.setText(text("flashback.gestures"));
        pane.setOnMousePressed(press -> {
            pane.requestFocus();
            pressed = new Point2D(press.getX(), press.getY());
            viewModel.dragging.set(true);
        });
        pane.setOnMouseDragged(drag -> chart.showBand(areaTo(drag)));
        pane.setOnMouseReleased(this::released);
        pane.setOnMouseMoved(this::hover);
        pane.setOnMouseExited(_ -> readout.setText(text("flashback.gestures")));
        pane.setOnScroll(wheel -> {
            if (wheel.getDeltaY() != 0 && wheel.isShortcutDown()) {
                viewModel.zoom(wheel.getDeltaY() > 0 ? 0.5 : 2, chart.shareAt(wheel.getX()));
            } else {
                chart.scrollBy(-(int) Math.signum(wheel.getDeltaY()));
            }
        });
        pane.setOnKeyPressed(this::keyPressed);
    }

    private Rectangle2D areaTo(MouseEvent event) {
        return new Rectangle2D(
                Math.min(pressed.getX(), event.getX()),
                Math.min(pressed.getY(), event.getY()),
                Math.abs(pressed.getX() - event.getX()),
                Math.abs(pressed.getY() - event.getY()));
    }

    private void released(MouseEvent release) {
        viewModel.dragging.set(false);
        chart.showBand(null);
        TimelineChart.Spot from = chart.spotAt(pressed.getX(), pressed.getY());
        TimelineChart.Spot to = chart.spotAt(release.getX(), release.getY());
        if (pressed.distance(release.getX(), release.getY()) > DRAG_PIXELS) {
            // A drag along the axis takes every table.
            boolean all = from.lane() < 0 && to.lane() < 0;
            viewModel.select(from.lane(), all ? Integer.MAX_VALUE : to.lane(), from.slot(), to.slot());
            anchor = from;
            caret = to;
        } else if (release.getClickCount() == 2) {
            viewModel.zoom(0.1, chart.shareAt(release.getX()));
        } else if (chart.isOnNames(release.getX())
                && to.lane() >= 0
                && to.lane() < viewModel.lanes.get().size()) {
            viewModel.select(to.lane(), to.lane(), 0, Integer.MAX_VALUE);
        } else {
            chart.barNear(to).ifPresentOrElse(bar -> pick(to.lane(), bar), () -> viewModel.select(0, 0, -1, -1));
        }
    }

    private void pick(int lane, Flashback.Bar bar) {
        anchor = new TimelineChart.Spot(lane, bar.slot());
        caret = anchor;
        viewModel.pick(lane, bar);
    }

    private void hover(MouseEvent move) {
        TimelineChart.Spot spot = chart.spotAt(move.getX(), move.getY());
        Optional<Flashback.Bar> bar = chart.isOnNames(move.getX()) ? Optional.empty() : chart.barNear(spot);
        pane.setCursor(bar.isPresent() ? Cursor.HAND : Cursor.DEFAULT);
        readout.setText(bar.map(found -> describe(spot.lane(), found)).orElse(text("flashback.gestures")));
    }

    private String describe(int lane, Flashback.Bar bar) {
        Flashback.Timeline timeline = Objects.requireNonNull(viewModel.timeline.get());
        return text(
                "flashback.bar",
                viewModel.lanes.get().get(lane).table(),
                Formats.time(Selection.startOf(timeline, bar.slot())),
                Formats.duration(timeline.slotLength()),
                ChangeWords.counts(bar.inserts(), bar.updates(), bar.deletes(), bar.others()));
    }

    private void keyPressed(KeyEvent press) {
        List<Flashback.Lane> lanes = viewModel.lanes.get();
        if (lanes.isEmpty() || press.isShortcutDown() || press.isAltDown()) {
            return;
        }
        int lane = Math.clamp(caret.lane(), 0, lanes.size() - 1);
        int slot = caret.slot();
        switch (press.getCode()) {
            case LEFT -> moveTo(lane, bar -> bar.slot() < slot, press);
            case RIGHT -> moveTo(lane, bar -> bar.slot() > slot, press);
            case UP -> moveTo(Math.max(0, lane - 1), _ -> true, press);
            case DOWN -> moveTo(Math.min(lanes.size() - 1, lane + 1), _ -> true, press);
            case ENTER, PLUS, ADD, EQUALS -> viewModel.zoomToSelection();
            case MINUS, SUBTRACT -> viewModel.zoom(4, 0.5);
            case ESCAPE -> viewModel.select(0, 0, -1, -1);
            default -> {
                return;
            }
        }
        press.consume();
    }

    /** Goes to the lane's nearest bar of those allowed. With Shift the selection grows. */
    private void moveTo(int lane, Predicate<Flashback.Bar> allowed, KeyEvent press) {
        viewModel.lanes.get().get(lane).bars().stream()
                .filter(allowed)
                .min(Comparator.comparingLong(bar -> Math.abs((long) bar.slot() - caret.slot())))
                .ifPresent(bar -> {
                    if (press.isShiftDown()) {
                        caret = new TimelineChart.Spot(lane, bar.slot());
                        viewModel.select(anchor.lane(), lane, anchor.slot(), bar.slot());
                    } else {
                        pick(lane, bar);
                    }
                    chart.reveal(lane);
                    readout.setText(describe(lane, bar));
                    pane.setAccessibleHelp(readout.getText());
                });
    }
}
