package dev.millrace.app.window.history;

import dev.millrace.api.Flashback;
import java.time.Instant;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What is selected on the timeline.
 *
 * @param from with {@code until}, where it is drawn. The span itself goes by LSN, and so stays put while the view moves
 */
record Selection(Flashback.Span span, Instant from, Instant until) {
    /** The bars of some lanes in some slots, both ends included. Empty if there are none. */
    static Optional<Selection> of(
            Flashback.Timeline timeline, List<Flashback.Lane> lanes, int firstSlot, int lastSlot) {
        List<String> tables = new ArrayList<>();
        List<Flashback.Bar> bars = new ArrayList<>();
        for (Flashback.Lane lane : lanes) {
            if (bars.addAll(lane.bars().stream()
                    .filter(bar -> bar.slot() >= firstSlot && bar.slot() <= lastSlot)
                    .toList())) {
                tables.add(lane.table());
            }
        }
        if (bars.isEmpty()) {
            return Optional.empty();
        }
        IntSummaryStatistics slots = bars.stream().mapToInt(Flashback.Bar::slot).summaryStatistics();
        return Optional.of(new Selection(
                Flashback.Span.of(
                        bars.stream().mapToLong(Flashback.Bar::afterLsn).min().orElseThrow(),
                        bars.stream().mapToLong(Flashback.Bar::toLsn).max().orElseThrow(),
                        tables),
                startOf(timeline, slots.getMin()),
                startOf(timeline, slots.getMax() + 1).minusMillis(1)));
    }

    static Selection of(Flashback.MassChange change) {
        return new Selection(change.span(), change.after().time(), change.to().time());
    }

    static Instant startOf(Flashback.Timeline timeline, int slot) {
        return timeline.start().plus(timeline.slotLength().multipliedBy(slot));
    }

    /** It may lie outside the timeline. */
    static long slotOf(Flashback.Timeline timeline, Instant time) {
        return Math.floorDiv(
                time.toEpochMilli() - timeline.start().toEpochMilli(),
                timeline.slotLength().toMillis());
    }

    boolean covers(String table) {
        return span.tables().isEmpty() || span.tables().contains(table);
    }

    Selection withKinds(Set<Flashback.Kind> kinds) {
        return new Selection(new Flashback.Span(span.after(), span.to(), span.tables(), kinds), from, until);
    }
}
