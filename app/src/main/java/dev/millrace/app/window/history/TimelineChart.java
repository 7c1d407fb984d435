package dev.millrace.app.window.history;

import dev.millrace.api.Flashback;
import dev.millrace.app.window.ui.Views;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javafx.geometry.Pos;
import javafx.geometry.Rectangle2D;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollBar;
import javafx.scene.layout.Pane;
import javafx.scene.shape.ClosePath;
import javafx.scene.shape.HLineTo;
import javafx.scene.shape.MoveTo;
import javafx.scene.shape.Path;
import javafx.scene.shape.Rectangle;
import javafx.scene.shape.VLineTo;
import org.jspecify.annotations.Nullable;

/**
 * Draws the lanes that are in sight. All share one scale, the cube root of the count, so that an accident towers over
 * the day's work and that work still shows.
 */
final class TimelineChart {
    /** A lane, or -1 for the axis, and a slot. */
    record Spot(int lane, int slot) {}

    private static final double NAME_WIDTH = 150;
    private static final double RIGHT_MARGIN = 14;
    private static final double AXIS_HEIGHT = 24;
    private static final double MIN_LANE_HEIGHT = 30;
    private static final double MAX_LANE_HEIGHT = 72;
    private static final double LANE_PADDING = 4;
    private static final double MIN_BAR_HEIGHT = 2;
    private static final double TICK_SPACING = 90;
    private static final List<Duration> TICKS = LongStream.of(
                    5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400)
            .mapToObj(Duration::ofSeconds)
            .toList();

    private final Pane pane;
    private final ScrollBar scroll;
    private final TimelineViewModel viewModel;
    private final Rectangle band = styled(new Rectangle(), "band");
    private final Pane drawing = new Pane();

    TimelineChart(Pane pane, ScrollBar scroll, TimelineViewModel viewModel) {
        this.pane = pane;
        this.scroll = scroll;
        this.viewModel = viewModel;
        Rectangle clip = new Rectangle();
        clip.widthProperty().bind(pane.widthProperty());
        clip.heightProperty().bind(pane.heightProperty());
        pane.setClip(clip);
        drawing.setManaged(false);
        drawing.setMouseTransparent(true);
        band.setManaged(false);
        band.setVisible(false);
        pane.getChildren().addAll(drawing, band);
        Stream.of(
                        pane.widthProperty(),
                        pane.heightProperty(),
                        scroll.valueProperty(),
                        viewModel.timeline,
                        viewModel.lanes,
                        viewModel.selection)
                .forEach(cause -> cause.subscribe(this::draw));
    }

    Spot spotAt(double x, double y) {
        Flashback.Timeline timeline = viewModel.timeline.get();
        int slots = timeline == null ? 1 : timeline.slots();
        return new Spot(
                y < AXIS_HEIGHT ? -1 : firstLane() + (int) ((y - AXIS_HEIGHT) / laneHeight()),
                Math.clamp((long) Math.floor(shareAt(x) * slots), 0, slots - 1));
    }

    /** How far along the time axis a place is, from 0 to 1. */
    double shareAt(double x) {
        return Math.clamp((x - NAME_WIDTH) / plotWidth(), 0, 1);
    }

    boolean isOnNames(double x) {
        return x < NAME_WIDTH;
    }

    /** The bar at a spot or, since bars are thin, the tallest that is a few pixels from it. */
    Optional<Flashback.Bar> barNear(Spot spot) {
        List<Flashback.Lane> lanes = viewModel.lanes.get();
        Flashback.Timeline timeline = viewModel.timeline.get();
        if (timeline == null || spot.lane() < 0 || spot.lane() >= lanes.size()) {
            return Optional.empty();
        }
        int reach = (int) (6 / slotWidth(timeline));
        return lanes.get(spot.lane()).bars().stream()
                .filter(bar -> Math.abs(bar.slot() - spot.slot()) <= reach)
                .max(Comparator.comparingLong(Flashback.Bar::total));
    }

    /** Shows the rectangle that is being dragged, or with null none. */
    void showBand(@Nullable Rectangle2D area) {
        band.setVisible(area != null);
        if (area != null) {
            place(band, area.getMinX(), area.getMinY(), area.getWidth(), area.getHeight());
        }
    }

    void reveal(int lane) {
        scroll.setValue(Math.clamp(firstLane(), Math.max(0, lane - lanesInSight() + 1), Math.max(0, lane)));
    }

    void scrollBy(int lanes) {
        scroll.setValue(Math.clamp(firstLane() + lanes, 0, scroll.getMax()));
    }

    private void draw() {
        Flashback.Timeline timeline = viewModel.timeline.get();
        List<Flashback.Lane> lanes = viewModel.lanes.get();
        int hidden = Math.max(0, lanes.size() - lanesInSight());
        Views.show(scroll, hidden > 0);
        scroll.setMax(hidden);
        scroll.setVisibleAmount(lanes.isEmpty() ? 0 : (double) hidden * lanesInSight() / lanes.size());
        scroll.setBlockIncrement(lanesInSight());
        List<Node> nodes = new ArrayList<>();
        if (timeline != null && !lanes.isEmpty() && plotWidth() > 1) {
            drawAxis(timeline, nodes);
            long tallest = lanes.stream()
                    .flatMap(lane -> lane.bars().stream())
                    .mapToLong(Flashback.Bar::total)
                    .max()
                    .orElse(1);
            int end = Math.min(lanes.size(), firstLane() + lanesInSight() + 1);
            for (int lane = firstLane(); lane < end; lane++) {
                drawLane(timeline, lanes.get(lane), AXIS_HEIGHT + (lane - firstLane()) * laneHeight(), tallest, nodes);
            }
        }
        drawing.getChildren().setAll(nodes);
    }

    private void drawAxis(Flashback.Timeline timeline, List<Node> nodes) {
        Instant end = Selection.startOf(timeline, timeline.slots());
        long millis = Duration.between(timeline.start(), end).toMillis();
        long least = (long) (millis * TICK_SPACING / plotWidth());
        Duration step = TICKS.stream()
                .filter(tick -> tick.toMillis() >= least)
                .findFirst()
                .orElse(Duration.ofDays(Duration.ofMillis(least).toDays() + 1));
        ZoneId zone = ZoneId.systemDefault();
        LocalDateTime start = LocalDateTime.ofInstant(timeline.start(), zone);
        LocalDateTime tick = start.truncatedTo(ChronoUnit.DAYS);
        tick = tick.plus(step.multipliedBy(Duration.between(tick, start).dividedBy(step)));
        for (; tick.atZone(zone).toInstant().isBefore(end); tick = tick.plus(step)) {
            double share = (double) Duration.between(timeline.start(), tick.atZone(zone))
                            .toMillis()
                    / millis;
            if (share >= 0) {
                double x = Math.floor(NAME_WIDTH + share * plotWidth());
                nodes.add(place(styled(new Rectangle(), "rule"), x, AXIS_HEIGHT - 4, 1, pane.getHeight()));
                String pattern = tick.toLocalTime().equals(LocalTime.MIDNIGHT)
                        ? "EEE d MMM"
                        : step.toSeconds() < 60 ? "HH:mm:ss" : "HH:mm";
                if (x < pane.getWidth() - 30) {
                    nodes.add(label(
                            tick.format(DateTimeFormatter.ofPattern(pattern)),
                            "hint",
                            x - 40,
                            2,
                            80,
                            AXIS_HEIGHT - 6,
                            Pos.CENTER));
                }
            }
        }
        nodes.add(label(
                start.format(DateTimeFormatter.ofPattern("EEE d MMM")),
                "hint",
                10,
                2,
                NAME_WIDTH - 50,
                AXIS_HEIGHT - 6,
                Pos.CENTER_LEFT));
        nodes.add(place(styled(new Rectangle(), "rule"), 0, AXIS_HEIGHT - 1, pane.getWidth(), 1));
    }

    private void drawLane(
            Flashback.Timeline timeline, Flashback.Lane lane, double top, long tallest, List<Node> nodes) {
        double height = laneHeight();
        double floor = top + height - 1;
        double slotWidth = slotWidth(timeline);
        Selection selected = viewModel.selection.get();
        if (selected != null && selected.covers(lane.table())) {
            long first = Math.max(0, Selection.slotOf(timeline, selected.from()));
            long last = Math.min(timeline.slots() - 1, Selection.slotOf(timeline, selected.until()));
            if (first <= last) {
                nodes.add(place(
                        styled(new Rectangle(), "selected"),
                        Math.floor(NAME_WIDTH + first * slotWidth) - 3.5,
                        top + 0.5,
                        Math.rint((last - first + 1) * slotWidth) + 6,
                        height - 2));
            }
        }
        nodes.add(place(styled(new Rectangle(), "rule"), 0, floor, pane.getWidth(), 1));
        nodes.add(label(lane.table(), "lane-name", 10, top, NAME_WIDTH - 14, height, Pos.CENTER_LEFT));
        List<Path> kinds = Stream.of("inserts", "updates", "deletes", "others")
                .map(kind -> styled(new Path(), kind))
                .toList();
        double room = height - LANE_PADDING - 1;
        for (Flashback.Bar bar : lane.bars()) {
            double left = Math.floor(NAME_WIDTH + bar.slot() * slotWidth);
            double width = Math.max(1, Math.floor(NAME_WIDTH + (bar.slot() + 1) * slotWidth) - left - 1);
            double whole = Math.max(MIN_BAR_HEIGHT + 1, room * Math.cbrt((double) bar.total() / Math.max(tallest, 20)));
            long[] counts = {bar.inserts(), bar.updates(), bar.deletes(), bar.others()};
            double bottom = floor;
            for (int kind = 0; kind < counts.length; kind++) {
                if (counts[kind] > 0) {
                    double part = Math.max(MIN_BAR_HEIGHT, Math.floor(whole * counts[kind] / bar.total()));
                    kinds.get(kind)
                            .getElements()
                            .addAll(
                                    new MoveTo(left, bottom),
                                    new VLineTo(bottom - part),
                                    new HLineTo(left + width),
                                    new VLineTo(bottom),
                                    new ClosePath());
                    bottom -= part;
                }
            }
        }
        nodes.addAll(kinds);
        lane.bars().stream()
                .filter(bar -> bar.total() >= Math.max(100, tallest / 2))
                .max(Comparator.comparingLong(Flashback.Bar::total))
                .ifPresent(bar -> nodes.add(peakLabel(bar, NAME_WIDTH + bar.slot() * slotWidth, slotWidth, top)));
    }

    /** Names a lane's tallest bar, on the side that has room. */
    private Node peakLabel(Flashback.Bar bar, double left, double slotWidth, double top) {
        double width = 260;
        boolean toTheLeft = left > NAME_WIDTH + plotWidth() / 2;
        return label(
                ChangeWords.counts(bar.inserts(), bar.updates(), bar.deletes(), bar.others()),
                "peak",
                toTheLeft ? left - width - 9 : left + slotWidth + 9,
                top + 2,
                width,
                16,
                toTheLeft ? Pos.CENTER_RIGHT : Pos.CENTER_LEFT);
    }

    private int firstLane() {
        return Math.clamp(
                Math.round(scroll.getValue()),
                0,
                Math.max(0, viewModel.lanes.get().size() - 1));
    }

    private int lanesInSight() {
        return Math.max(1, (int) ((pane.getHeight() - AXIS_HEIGHT) / laneHeight()));
    }

    private double laneHeight() {
        return Math.floor(Math.clamp(
                (pane.getHeight() - AXIS_HEIGHT)
                        / Math.max(1, viewModel.lanes.get().size()),
                MIN_LANE_HEIGHT,
                MAX_LANE_HEIGHT));
    }

    private double plotWidth() {
        return Math.max(1, pane.getWidth() - NAME_WIDTH - RIGHT_MARGIN);
    }

    private double slotWidth(Flashback.Timeline timeline) {
        return plotWidth() / timeline.slots();
    }

    private static Label label(String words, String style, double x, double y, double width, double height, Pos where) {
        Label label = styled(new Label(words), style);
        label.setMnemonicParsing(false);
        label.setAlignment(where);
        label.setManaged(false);
        label.resizeRelocate(x, y, width, height);
        return label;
    }

    private static Rectangle place(Rectangle shape, double x, double y, double width, double height) {
        shape.setX(x);
        shape.setY(y);
        shape.setWidth(width);
        shape.setHeight(height);
        return shape;
    }

    private static <T extends Node> T styled(T node, String style) {
        node.getStyleClass().add(style);
        return node;
    }
}
