package dev.millrace.schema;

import dev.millrace.api.CutoverReport.Acceptance;
import dev.millrace.api.Decision;
import dev.millrace.api.DecisionRecord;
import dev.millrace.api.NotCopied;
import dev.millrace.disk.Disk;
import dev.millrace.state.Actor;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;
import org.jspecify.annotations.Nullable;

/**
 * The tables and columns that one subscription's target does not get, as last seen, and the record of every absence that
 * someone has accepted. An acceptance covers the item that was open then, and no later one that its pattern matches. Any
 * thread may use it.
 */
public final class Coverage {
    /**
     * @param madeUpFor how many decisions there were when all tables were last known to equal the source's
     * @param madeUpForIn the same for single source tables, by lower-case name
     */
    private record Stored(
            List<NotCopied> lacking,
            List<Acceptance> accepted,
            int madeUpFor,
            @Nullable Map<String, Integer> madeUpForIn) {
        Stored with(List<NotCopied> nowLacking, List<Acceptance> nowAccepted) {
            return new Stored(nowLacking, nowAccepted, madeUpFor, madeUpForIn);
        }

        /** Those of the counts by table, for the decision at this place in the log, that nothing has made up for. */
        Map<String, Long> stillOpen(int place, Map<String, Long> byTable) {
            Map<String, Long> open = new HashMap<>(place < madeUpFor ? Map.of() : byTable);
            open.keySet()
                    .removeIf(table ->
                            madeUpForIn != null && place < madeUpForIn.getOrDefault(table.toLowerCase(Locale.ROOT), 0));
            return open;
        }
    }

    private record Skip(DecisionRecord record, Map<String, Long> byTable) {}

    private final InstantSource clock;
    private final StateFile<Stored> file;
    private volatile Stored now;
    private Map<List<String>, Acceptance> acceptances = Map.of();
    private volatile List<NotCopied> open = List.of();

    public Coverage(Disk disk, InstantSource clock, Path folder) {
        this.clock = clock;
        file = new StateFile<>(disk, folder.resolve("coverage.json"), Stored.class);
        now = file.read().orElse(new Stored(List.of(), List.of(), 0, null));
        index();
    }

    /** The tables and columns that are lacking, and not accepted. It never waits. */
    public List<NotCopied> open() {
        return open;
    }

    /** The tables and columns that are lacking, accepted or not. */
    public synchronized List<NotCopied> lacking() {
        return now.lacking();
    }

    /** By LSN, the changes that decisions have left out, and that no replay, repair or reload has made up for. */
    public Map<Long, NotCopied> skipped(List<DecisionRecord> decisions) {
        Map<Long, NotCopied> items = new TreeMap<>();
        openSkips(decisions).forEach((lsn, skip) -> {
            long count =
                    skip.byTable().values().stream().mapToLong(Long::longValue).sum();
            String reason = "Changes that %s left out: %,d. Replay the decision, or repair the subscription."
                    .formatted(skip.record().user(), count);
            items.put(lsn, new NotCopied(NotCopied.SKIPPED_CHANGE, skip.record().table(), "lsn-" + lsn, reason));
        });
        return items;
    }

    /** How many of those changes each source table has, whatever the case of its name. It never waits. */
    public Map<String, Long> skippedByTable(List<DecisionRecord> decisions) {
        Map<String, Long> counts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        openSkips(decisions)
                .values()
                .forEach(skip -> skip.byTable().forEach((table, count) -> counts.merge(table, count, Long::sum)));
        return counts;
    }

    /** As {@link #skippedByTable}, for the changes that were applied with other values than the source's. */
    public Map<String, Long> editedByTable(List<DecisionRecord> decisions) {
        Stored stored = now;
        Map<String, Long> counts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        // A change may be edited again, or skipped in the end.
        Set<Long> decided = new HashSet<>();
        for (int place = decisions.size() - 1; place >= 0; place--) {
            Decision decision = decisions.get(place).decision();
            if (decision.kind() != Decision.Kind.RETRY
                    && decided.add(decision.lsn())
                    && decision.kind() == Decision.Kind.EDIT) {
                stored.stillOpen(place, Map.of(decisions.get(place).table(), 1L))
                        .forEach((table, count) -> counts.merge(table, count, Long::sum));
            }
        }
        return counts;
    }

    private Map<Long, Skip> openSkips(List<DecisionRecord> decisions) {
        Stored stored = now;
        Map<Long, Skip> skips = new HashMap<>();
        for (int place = 0; place < decisions.size(); place++) {
            DecisionRecord record = decisions.get(place);
            Map<String, Long> byTable = stored.stillOpen(place, record.skippedByTable());
            if (record.replayedAt() != null) {
                skips.remove(record.decision().lsn());
            } else if (!byTable.isEmpty()) {
                skips.put(record.decision().lsn(), new Skip(record, byTable));
            }
        }
        return skips;
    }

    /** All tables have been made, or found, equal to the source's since the first so many decisions. */
    public synchronized void noteMadeUpFor(int decisions) {
        save(new Stored(now.lacking(), now.accepted(), Math.max(decisions, now.madeUpFor()), now.madeUpForIn()));
    }

    /** As {@link #noteMadeUpFor(int)}, for some source tables. */
    public synchronized void noteMadeUpFor(int decisions, Collection<String> tables) {
        if (decisions > now.madeUpFor()) {
            Map<String, Integer> byTable = new HashMap<>(Objects.requireNonNullElse(now.madeUpForIn(), Map.of()));
            tables.forEach(table -> byTable.merge(table.toLowerCase(Locale.ROOT), decisions, Math::max));
            save(new Stored(now.lacking(), now.accepted(), now.madeUpFor(), byTable));
        }
    }

    public synchronized Optional<Acceptance> acceptanceOf(NotCopied item) {
        return Optional.ofNullable(acceptances.get(identity(item)));
    }

    /** Records that the absence of those items is accepted which one of the patterns matches. */
    public synchronized void accept(List<NotCopied> items, List<String> patterns) {
        List<Acceptance> all = new ArrayList<>(now.accepted());
        String user = Actor.current();
        for (NotCopied item : items) {
            if (acceptanceOf(item).isEmpty()) {
                patterns.stream()
                        .filter(pattern -> matches(pattern, item))
                        .findFirst()
                        .ifPresent(pattern -> all.add(new Acceptance(item, pattern, user, clock.instant())));
            }
        }
        save(now.with(now.lacking(), all));
    }

    /** Records that an item is absent because of another, whose acceptance covers it. */
    public synchronized void acceptWith(NotCopied item, Acceptance cause) {
        if (acceptanceOf(item).isEmpty()) {
            List<Acceptance> all = new ArrayList<>(now.accepted());
            all.add(new Acceptance(item, cause.pattern(), cause.user(), cause.time()));
            save(now.with(now.lacking(), all));
        }
    }

    /** A pattern is for the item's name, its {@code TABLE.NAME}, or either after {@code KIND:}, in any letter case. */
    private static boolean matches(String pattern, NotCopied item) {
        return Stream.of(item.name(), item.label(), item.table() + "." + item.name())
                .flatMap(name -> pattern.contains(":") ? Stream.of(name, item.kind() + ":" + name) : Stream.of(name))
                .anyMatch(name -> FilenameUtils.wildcardMatch(name, pattern, IOCase.INSENSITIVE));
    }

    synchronized void note(List<NotCopied> lacking) {
        save(now.with(List.copyOf(lacking), now.accepted()));
    }

    /** What was accepted of one target says nothing of the next. */
    synchronized void forgetAcceptances() {
        save(now.with(now.lacking(), List.of()));
    }

    private void save(Stored next) {
        if (!next.equals(now)) {
            file.write(next);
            now = next;
            index();
        }
    }

    private void index() {
        acceptances = new HashMap<>();
        now.accepted().forEach(acceptance -> acceptances.put(identity(acceptance.item()), acceptance));
        open = now.lacking().stream()
                .filter(item -> acceptanceOf(item).isEmpty())
                .toList();
    }

    private static List<String> identity(NotCopied item) {
        return List.of(item.kind(), item.table(), item.name());
    }
}
