package dev.millrace.hold;

import dev.millrace.api.Article;
import dev.millrace.api.Hold;
import dev.millrace.api.HoldAnswer;
import dev.millrace.api.TableStatus;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.Problem;
import dev.millrace.disk.Disk;
import dev.millrace.state.StateFile;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One subscription's held tables, which outlast a restart. The subscription's thread changes them, and any thread may
 * read. The checkpoint notes by itself that a table has missed changes, so no loss of this file passes a stale table off
 * as current.
 */
public final class TableHolds {
    /** @param stop the question of the last schema change that stopped the whole subscription */
    private record Stored(
            Map<String, HeldTable> tables, @Nullable Hold stop) {}

    private final StateFile<Stored> file;
    private volatile Stored now;

    public TableHolds(Disk disk, Path folder) {
        file = new StateFile<>(disk, folder.resolve("holds.json"), Stored.class);
        now = file.read().orElse(new Stored(Map.of(), null));
    }

    /** The open questions about these articles' tables. */
    public List<Hold> questions(List<Article> articles) {
        Map<String, HeldTable> tables = now.tables();
        return tables.isEmpty()
                ? List.of()
                : articles.stream()
                        .flatMap(article -> Stream.ofNullable(tables.get(TableRoute.nameOf(article))))
                        .flatMap(table -> Stream.ofNullable(table.question()))
                        .toList();
    }

    /** The last commit whose changes the table of an open question got. */
    public OptionalLong heldAfter(Hold question) {
        HeldTable table = get(question.table().toLowerCase(Locale.ROOT));
        return table == null ? OptionalLong.empty() : OptionalLong.of(table.afterLsn());
    }

    /** The hold that goes with a stop at a schema change. */
    public Hold questionOf(Problem stop) {
        Hold known = now.stop();
        return known != null && known.question().equals(stop)
                ? known
                : new Hold("", Hold.Site.TARGET, stop, List.of(HoldAnswer.APPROVE));
    }

    /** Whether a table, named as by {@link TableRoute#name}, gets no changes. */
    public boolean waits(String name) {
        HeldTable table = now.tables().get(name);
        return table != null && table.waits();
    }

    /** Whether a table waits for nothing but the subscription's next step. */
    public boolean isAnyDue() {
        Set<String> asking = groupsWithQuestions();
        return all().stream().anyMatch(table -> table.waits() && !asking.contains(table.group()));
    }

    /** The question that a table waits for: its own, or that of a table to which it is tied. */
    public Optional<Hold> awaitedBy(String name) {
        HeldTable table = now.tables().get(name);
        if (table == null || !table.waits()) {
            return Optional.empty();
        }
        return Optional.ofNullable(table.question())
                .or(() -> all().stream()
                        .filter(other -> other.group().equals(table.group()))
                        .flatMap(other -> Stream.ofNullable(other.question()))
                        .findFirst());
    }

    /** Puts a held table's state and question in place of what its phase says. */
    public TableStatus shownOn(TableStatus status) {
        String name = status.table().toLowerCase(Locale.ROOT);
        HeldTable table = now.tables().get(name);
        if (table == null || !table.waits()) {
            return status;
        }
        TableStatus.Compared compared = status.lastCompare();
        return new TableStatus(
                status.table(),
                status.sourceTable(),
                table.stage() == HeldTable.Stage.SET_ASIDE ? TableStatus.State.SET_ASIDE : TableStatus.State.HELD,
                status.rows(),
                status.changes(),
                0,
                0,
                status.skipped(),

                // It misses changes, so an earlier clean compare no longer holds.
                compared != null && compared.differenceCount() > 0 ? compared : null,
                awaitedBy(name).map(Hold::question).orElse(null));
    }

    Collection<HeldTable> all() {
        return now.tables().values();
    }

    @Nullable
    HeldTable get(String name) {
        return now.tables().get(name);
    }

    Set<String> groupsWithQuestions() {
        return all().stream()
                .filter(table -> table.question() != null)
                .map(HeldTable::group)
                .collect(Collectors.toSet());
    }

    void put(Collection<HeldTable> changed) {
        Map<String, HeldTable> tables = new TreeMap<>(now.tables());
        changed.forEach(table -> tables.put(table.name(), table));
        save(new Stored(tables, now.stop()));
    }

    void removeIf(Predicate<HeldTable> gone) {
        Map<String, HeldTable> tables = new TreeMap<>(now.tables());
        tables.values().removeIf(gone);
        save(new Stored(tables, now.stop()));
    }

    void noteStop(Hold question) {
        save(new Stored(now.tables(), question));
    }

    private void save(Stored next) {
        if (!next.equals(now)) {
            file.write(next);
            now = next;
        }
    }
}
