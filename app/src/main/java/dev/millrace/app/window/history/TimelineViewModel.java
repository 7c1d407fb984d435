package dev.millrace.app.window.history;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Flashback;
import dev.millrace.api.HistoryLimit;
import dev.millrace.api.PointInTime;
import dev.millrace.api.SourceHealth;
import dev.millrace.api.Status;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Latest;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.collections.FXCollections;
import javafx.collections.ObservableList;
import org.jspecify.annotations.Nullable;

/** The timeline of a dictionary, what is selected on it, and what that changed. */
final class TimelineViewModel {
    /** How far back the timeline looks from now. {@link #ZOOMED} is a stretch that stands still. */
    enum Range {
        ALL(null),
        DAY(Duration.ofDays(1)),
        HOUR(Duration.ofHours(1)),
        MINUTES(Duration.ofMinutes(10)),
        ZOOMED(null);

        private final @Nullable Duration length;

        Range(@Nullable Duration length) {
            this.length = length;
        }
    }

    static final int CHANGES_SHOWN = 200;
    private static final int SLOTS = 160;
    private static final Duration SHORTEST_VIEW = Duration.ofMinutes(1);
    private static final int TICKS_PER_REFRESH = 4;

    private record View(Instant from, Instant to) {}

    private record Look(
            Flashback.Timeline timeline,
            Optional<Flashback.Moment> oldest,
            HistoryLimit limit,
            List<Flashback.MassChange> massChanges) {}

    final ObjectProperty<Range> range = new SimpleObjectProperty<>(Range.ALL);
    final StringProperty tableFilter = new SimpleStringProperty("");
    final ObjectProperty<Flashback.@Nullable Timeline> timeline = new SimpleObjectProperty<>();
    final ObjectProperty<List<Flashback.Lane>> lanes = new SimpleObjectProperty<>(List.of());
    final ObjectProperty<@Nullable Selection> selection = new SimpleObjectProperty<>();
    final Map<Flashback.Kind, BooleanProperty> kinds = new EnumMap<>(Flashback.Kind.class);
    final ObservableList<Flashback.Version> changes = FXCollections.observableArrayList();
    final ObservableList<Flashback.TableEffect> tables = FXCollections.observableArrayList();
    final StringProperty summary = new SimpleStringProperty(text("flashback.select"));
    final StringProperty whyEmpty = new SimpleStringProperty("");
    final StringProperty reach = new SimpleStringProperty("");
    final StringProperty limit = new SimpleStringProperty(text("flashback.limit"));
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Advice> massChange = new SimpleObjectProperty<>();
    final ObjectProperty<@Nullable Advice> held = new SimpleObjectProperty<>();
    /** While the pointer is down, the bars keep still. */
    final BooleanProperty dragging = new SimpleBooleanProperty();

    private final Flashback flashback;
    private final Latest looks = Latest.answerOnly();
    private final Latest effects = Latest.answerOnly();
    private @Nullable View zoomed;
    private Flashback.@Nullable MassChange noticed;
    private @Nullable Problem lookFailure;
    private boolean settingKinds;

    TimelineViewModel(Workspace workspace, OpenDictionary dictionary, Lifetime life) {
        flashback = dictionary.engine().flashback();
        for (Flashback.Kind kind : Flashback.Kind.values()) {
            BooleanProperty wanted = new SimpleBooleanProperty(true);
            wanted.subscribe((_, _) -> kindsChosen());
            kinds.put(kind, wanted);
        }
        range.subscribe((_, _) -> look());
        tableFilter.subscribe((_, _) -> showLanes());
        selection.subscribe((_, now) -> describe(now));
        life.watch(dictionary.status(), this::showHeld);
        life.watch(dictionary.finishedJobs(), _ -> look());
        life.watch(workspace.ticks(), tick -> {
            if (tick.longValue() % TICKS_PER_REFRESH == 0
                    && !dragging.get()
                    && !looks.busy().get()) {
                look();
            }
        });
    }

    /** Selects the bars of some lanes in some slots, each with both ends included and in either order. */
    void select(int lane, int otherLane, int slot, int otherSlot) {
        Flashback.Timeline shown = timeline.get();
        List<Flashback.Lane> all = lanes.get();
        if (shown != null && !all.isEmpty()) {
            select(Selection.of(
                            shown,
                            all.subList(
                                    Math.clamp(Math.min(lane, otherLane), 0, all.size() - 1),
                                    Math.clamp(Math.max(lane, otherLane), 0, all.size() - 1) + 1),
                            Math.min(slot, otherSlot),
                            Math.max(slot, otherSlot))
                    .orElse(null));
        }
    }

    /** As {@link #select} for one bar. If a mass change is most of it, that alone is selected, and whole. */
    void pick(int lane, Flashback.Bar bar) {
        Flashback.MassChange change = noticed;
        if (change != null
                && change.table().equals(lanes.get().get(lane).table())
                && change.after().lsn() < bar.toLsn()
                && change.to().lsn() > bar.afterLsn()) {
            select(Selection.of(change));
        } else {
            select(lane, lane, bar.slot(), bar.slot());
        }
    }

    /** Takes the ends of a span as they were typed. It keeps the tables that are selected. */
    void selectTyped(String after, String to) {
        Selection old = selection.get();
        try {
            Flashback.Span span = new Flashback.Span(
                    PointInTime.parse(after),
                    PointInTime.parse(to.isBlank() ? "now" : to),
                    old == null ? List.of() : old.span().tables(),
                    chosenKinds());
            problem.set(null);
            effects.run(
                    () -> flashback.effects(new Flashback.Span(span.after(), span.to(), span.tables(), Set.of()), 0),
                    ends -> select(new Selection(
                            new Flashback.Span(
                                    new PointInTime.Lsn(ends.after().lsn()),
                                    new PointInTime.Lsn(ends.to().lsn()),
                                    span.tables(),
                                    span.kinds()),
                            span.after() instanceof PointInTime.Time(Instant time)
                                    ? time
                                    : ends.after().time(),
                            ends.to().time())),
                    this::fail);
        } catch (ProblemException unclear) {
            fail(unclear.problem());
        }
    }

    void zoomToSelection() {
        Selection selected = selection.get();
        if (selected != null) {
            Duration margin =
                    Duration.between(selected.from(), selected.until()).abs().dividedBy(4);
            zoomTo(selected.from().minus(margin), selected.until().plus(margin));
        }
    }

    /** Makes the view so many times as long, keeping the time at a share of its width in place. */
    void zoom(double factor, double share) {
        Flashback.Timeline shown = timeline.get();
        if (shown != null) {
            long millis = shown.slotLength().toMillis() * shown.slots();
            Instant from = shown.start().plusMillis(Math.round(millis * share * (1 - factor)));
            zoomTo(from, from.plusMillis(Math.round(millis * Math.min(factor, 4))));
        }
    }

    private void zoomTo(Instant from, Instant to) {
        Duration lacking = SHORTEST_VIEW.minus(Duration.between(from, to));
        Duration margin = lacking.isNegative() ? Duration.ZERO : lacking.dividedBy(2);
        Duration ahead = Duration.between(Instant.now(), to.plus(margin));
        Duration shift = ahead.isNegative() ? Duration.ZERO : ahead;
        zoomed = new View(from.minus(margin).minus(shift), to.plus(margin).minus(shift));
        range.set(Range.ZOOMED);
        look();
    }

    private void select(@Nullable Selection next) {
        settingKinds = true;
        kinds.forEach(
                (kind, wanted) -> wanted.set(next == null || next.span().kinds().contains(kind)));
        settingKinds = false;
        selection.set(next);
    }

    private void kindsChosen() {
        Selection selected = selection.get();
        if (!settingKinds && selected != null) {
            selection.set(selected.withKinds(chosenKinds()));
        }
    }

    private Set<Flashback.Kind> chosenKinds() {
        return kinds.entrySet().stream()
                .filter(kind -> kind.getValue().get())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private void look() {
        View still = range.get() == Range.ZOOMED ? zoomed : null;
        Duration length = range.get().length;
        looks.run(
                () -> new Look(
                        timelineOf(still, length), flashback.oldest(), flashback.limit(), flashback.massChanges()),
                this::show,
                failure -> {
                    lookFailure = failure;
                    fail(failure);
                });
    }

    private Flashback.Timeline timelineOf(@Nullable View still, @Nullable Duration length) {
        if (still != null) {
            return flashback.timeline(still.from(), still.to(), SLOTS);
        }
        Instant now = Instant.now();
        Flashback.Timeline found = flashback.timeline(length == null ? null : now.minus(length), null, SLOTS);
        return found.start().isAfter(now.minus(SHORTEST_VIEW))
                ? flashback.timeline(now.minus(SHORTEST_VIEW), null, SLOTS)
                : found;
    }

    private void show(Look look) {
        Advice shown = problem.get();
        if (shown != null && shown.problem().equals(lookFailure)) {
            problem.set(null);
        }
        if (!dragging.get()) {
            timeline.set(look.timeline());
            showLanes();
        }
        reach.set(look.oldest()
                .map(oldest -> text("flashback.reach", Formats.time(oldest.time())))
                .orElse(""));
        limit.set(text("flashback.limit.is", Formats.duration(look.limit().age())));
        notice(look.massChanges().isEmpty() ? null : look.massChanges().getLast());
    }

    /** The newest mass change is selected for whoever has selected nothing else. */
    private void notice(Flashback.@Nullable MassChange change) {
        Flashback.MassChange old = noticed;
        if (Objects.equals(change, old)) {
            return;
        }
        noticed = change;
        Selection selected = selection.get();
        boolean wasSelected = old != null && Selection.of(old).equals(selected);
        if (selected == null || wasSelected) {
            select(change == null ? null : Selection.of(change));
        }
        massChange.set(
                change == null
                        ? null
                        : Advice.of(Code.MASS_CHANGE.problem(
                                text(
                                        "flashback.mass",
                                        change.changedRows(),
                                        change.rows(),
                                        change.table(),
                                        Formats.time(change.after().time())),
                                text("flashback.mass.remedy"))));
    }

    /** What a question holds back is on no bar, though it may be the very accident. */
    private void showHeld(Status status) {
        held.set(status.source().troubles().stream()
                .map(SourceHealth.Trouble::problem)
                .filter(trouble -> trouble.code().effect() == Code.Effect.ASKS)
                .findFirst()
                .map(question -> Advice.of(question.code().problem(question.message(), text("flashback.held"))))
                .orElse(null));
    }

    private void showLanes() {
        Flashback.Timeline shown = timeline.get();
        List<Flashback.Lane> all = shown == null ? List.of() : shown.lanes();
        lanes.set(all.stream()
                .filter(lane -> Formats.matches(lane.table(), tableFilter.get()))
                .toList());
        whyEmpty.set(
                !lanes.get().isEmpty()
                        ? ""
                        : text(
                                !all.isEmpty()
                                        ? "flashback.noMatch"
                                        : range.get() == Range.ALL ? "flashback.empty" : "flashback.quiet"));
    }

    private void describe(@Nullable Selection selected) {
        changes.clear();
        tables.clear();
        problem.set(null);
        summary.set(text(selected == null ? "flashback.select" : "flashback.reading"));
        effects.run(
                () -> Optional.ofNullable(selected).map(some -> flashback.effects(some.span(), CHANGES_SHOWN)),
                found -> found.ifPresent(this::show),
                failure -> {
                    summary.set("");
                    fail(failure);
                });
    }

    private void show(Flashback.Effects found) {
        List<Flashback.TableEffect> all = found.tables();
        changes.setAll(found.changes());
        tables.setAll(all);
        String counts = ChangeWords.counts(
                all.stream().mapToLong(Flashback.TableEffect::inserts).sum(),
                all.stream().mapToLong(Flashback.TableEffect::updates).sum(),
                all.stream().mapToLong(Flashback.TableEffect::deletes).sum(),
                all.stream().mapToLong(Flashback.TableEffect::others).sum());
        String names =
                ChangeWords.names(all.stream().map(Flashback.TableEffect::table).toList());
        summary.set(
                all.isEmpty()
                        ? text("flashback.nothing")
                        : all.size() == 1 && !all.getFirst().columns().isEmpty()
                                ? text(
                                        "flashback.summary.columns",
                                        counts,
                                        names,
                                        ChangeWords.names(all.getFirst().columns()))
                                : text("flashback.summary", counts, names));
    }

    private void fail(Problem failure) {
        problem.set(Advice.of(failure));
    }
}
