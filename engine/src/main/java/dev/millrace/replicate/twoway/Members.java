package dev.millrace.replicate.twoway;

import dev.millrace.api.Article;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.replicate.Source;
import dev.millrace.replicate.conflict.Lane;
import dev.millrace.replicate.conflict.OneWay;
import dev.millrace.replicate.twoway.WayBack.Member;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the tables that are captured at the branch in line with the articles. A table joins once it is loaded, so that
 * the load is no echo, and is compared then and after every gap, so that no edit of that time goes unnoticed.
 */
final class Members {
    private final Branch branch;
    private final Lane lane;
    private final Ledger ledger;
    private final Ends ends;
    private final Set<String> served;
    private @Nullable List<Source.Published> published;
    private boolean countersChecked;

    Members(Branch branch, Lane lane, Ledger ledger, Ends ends, List<Article> articles) {
        this.branch = branch;
        this.lane = lane;
        this.ledger = ledger;
        this.ends = ends;
        served = articles.stream()
                .map(article -> article.nameInTarget().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    static ProblemException restored() {
        return Code.CHECKPOINT_MISMATCH.exception(
                "The branch has gone back in time, as after a restore, and its old rows must not be taken for edits.",
                "Repair the subscription. That gives it the hub's rows, and keeps its own among the conflicts.");
    }

    /** A connection's first capture is thorough, so that a request finds all that was written before it. */
    void update() {
        List<Lane.Table> tables = lane.tables();
        leave(tables);
        if (ledger.wayBack().restored()) {
            throw restored();
        }
        publish();
        for (Lane.Table table : tables) {
            if (awaitsJoining(table)) {
                join(table);
            }
        }
        publish();
        ledger.wayBack().members().forEach(this::follow);
        ledger.save();
        if (!countersChecked) {
            checkCounters(tables.stream().filter(table -> !table.loading()).toList());
        }
    }

    boolean areAllIn() {
        return lane.tables().stream().noneMatch(this::awaitsJoining)
                && ledger.wayBack().members().values().stream().allMatch(Member::verified);
    }

    /** Has the source's rows read as they are, for a compare, which may come while nothing may be written. */
    void publish() {
        List<Source.Published> wanted = ledger.wayBack().tables();
        if (!wanted.equals(published)) {
            branch.publish(wanted);
            branch.capture(true);
            published = wanted;
        }
    }

    /** Forgets all that the branch has not sent. Its tables join again as they are. */
    void startAfresh() {
        ledger.wayBack().members().keySet().forEach(ledger::drop);
        startOver();
        ledger.save();
        branch.source().release();
        publish();
    }

    private void leave(List<Lane.Table> tables) {
        boolean sameQueue = ledger.wayBack().queueId().equals(queueId());
        ledger.wayBack().members().forEach((name, member) -> {
            boolean remade = tables.stream()
                    .anyMatch(table -> table.name().equals(name)
                            && (table.loading() || !table.source().keyNames().equals(member.hubIdentity())));
            if (!sameQueue || remade || !served.contains(name)) {
                ledger.drop(name);
            }
        });
        if (ledger.wayBack().members().isEmpty()) {
            startOver();
        }
        ledger.save();
    }

    private String queueId() {
        return branch.queue().id() + " "
                + Integer.toHexString(branch.sites().place().hashCode());
    }

    private void startOver() {
        ledger.set(new WayBack(queueId(), branch.queue().head().lsn(), 0, false, Map.of()));
    }

    private boolean awaitsJoining(Lane.Table table) {
        return !table.loading() && !ledger.wayBack().members().containsKey(table.name());
    }

    private void join(Lane.Table table) {
        OneWay.requireOldRows(table.source(), "hub");
        branch.sites().requireReachable(ends.target(Side.SOURCE), table.source());
        TableSchema shape = table.mapping().get().target();
        lane.write(() -> {
            lane.target().finishLoad(shape);
            lane.target().logOldRows(shape);
        });
        TableEntry entry = lane.target().entryOf(shape);
        Source.Published own =
                new Source.Published(new TableEntry(table.name(), entry.path(), entry.encoding()), shape.keyNames());
        ledger.set(ledger.wayBack()
                .with(table.name(), new Member(own, table.source().keyNames(), null, Long.MAX_VALUE, false))
                .seenAt(lane.serial()));
        ledger.save();
        countersChecked = false;
    }

    private void follow(String name, Member member) {
        TableSchema schema = branch.source()
                .schema(name)
                .orElseThrow(() -> new ProblemException(branch.trouble()
                        .orElse(Code.TABLE_UNAVAILABLE.problem(
                                "Table %s has not been captured at the branch yet.".formatted(name),
                                "This goes on by itself."))));
        OneWay.requireOldRows(schema, "branch");
        String epoch = schema.traits().getOrDefault("epoch", "");
        if (!epoch.equals(member.epoch()) || !member.verified()) {
            long since = Math.min(member.sinceLsn(), branch.queue().head().lsn());
            ledger.set(
                    ledger.wayBack().with(name, new Member(member.table(), member.hubIdentity(), epoch, since, false)));
            ledger.save();
            if (lane.isRefreshing(name)) {
                return;
            }
            lane.verify(name);
            ledger.set(
                    ledger.wayBack().with(name, new Member(member.table(), member.hubIdentity(), epoch, since, true)));
            ledger.save();
        }
    }

    private void checkCounters(List<Lane.Table> tables) {
        branch.counters().check(ends, tables);
        tables.stream()
                .filter(branch.counters()::areShared)
                .forEach(table ->
                        lane.target().advanceCounters(table.mapping().get().target()));
        countersChecked = true;
    }
}
