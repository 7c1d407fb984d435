package dev.millrace.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.OneWayConflictHandler;
import dev.millrace.spi.Source;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.twoway.inflight.InFlightRows;
import dev.millrace.twoway.inflight.UplinkPosition;
import dev.millrace.twoway.inflight.UplinkPosition.Member;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the tables that are captured at the branch in line with the articles. A table joins once it is loaded, so that
 * the load is no echo, and is compared then and after every gap, so that no edit of that time goes unnoticed.
 */
final class BranchTables {
    private final Branch branch;
    private final ApplyContext context;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final Directions directions;
    private final InwardTables inward;
    private @Nullable List<Source.Published> published;
    private boolean countersChecked;

    BranchTables(
            Branch branch,
            ApplyContext context,
            InFlightRows inFlight,
            SiteAccess sites,
            Directions directions,
            InwardTables inward) {
        this.branch = branch;
        this.context = context;
        this.inFlight = inFlight;
        this.sites = sites;
        this.directions = directions;
        this.inward = inward;
    }

    static ProblemException restored() {
        return Code.CHECKPOINT_MISMATCH.exception(
                "The branch has gone back in time, as after a restore, and its old rows must not be taken for edits.",
                "Repair the subscription. That gives it the hub's rows, and keeps its own among the conflicts.");
    }

    /** A connection's first capture is thorough, so that a request finds all that was written before it. */
    void update() {
        List<ApplyContext.Table> tables = context.tables();
        leave(tables);
        if (inFlight.uplinkPosition().restored()) {
            throw restored();
        }
        publish();
        inFlight.uplinkPosition().members().forEach(this::turn);
        for (ApplyContext.Table table : tables) {
            if (awaitsJoining(table)) {
                join(table);
            }
        }
        publish();
        inFlight.uplinkPosition().members().forEach(this::follow);
        inFlight.save();
        if (!countersChecked) {
            checkCounters(tables.stream()
                    .filter(table -> !table.loading() && !directions.isOutward(table.name()))
                    .toList());
        }
    }

    boolean areAllIn() {
        return context.tables().stream().noneMatch(this::awaitsJoining)
                && inFlight.uplinkPosition().members().values().stream().allMatch(Member::verified);
    }

    /** Has the source's rows read as they are, for a compare, which may come while nothing may be written. */
    void publish() {
        List<Source.Published> wanted = inFlight.uplinkPosition().tables();
        if (!wanted.equals(published)) {
            branch.publish(wanted);
            branch.capture(true);
            published = wanted;
        }
    }

    /** Forgets all that the branch has not sent. Its tables join again as they are. */
    void startAfresh() {
        inFlight.uplinkPosition().members().keySet().forEach(inFlight::drop);
        startOver();
        inFlight.save();
        branch.source().release();
        publish();
    }

    private void leave(List<ApplyContext.Table> tables) {
        boolean sameQueue = inFlight.uplinkPosition().queueId().equals(queueId());
        inFlight.uplinkPosition().members().forEach((name, member) -> {
            boolean remade = tables.stream()
                    .anyMatch(table -> table.name().equals(name)
                            && (table.loading() || !table.source().keyNames().equals(member.hubIdentity())));
            if (!sameQueue || remade || !directions.isServed(name)) {
                inFlight.drop(name);
            }
        });
        if (inFlight.uplinkPosition().members().isEmpty()) {
            startOver();
        }
        inFlight.save();
    }

    /** Takes up a direction that was edited. */
    private void turn(String name, Member member) {
        if (directions.isOutward(name)) {
            branch.capture(true);
            if (UnsentRows.count(branch, inFlight, name::equals) > 0) {
                throw Code.TARGET_UNFIT.exception(
                        "Table %s now goes outward only, but the branch has unsent edits in it.".formatted(name),
                        "Undo the edit, and make it again once the subscription has caught up. Or reload, which keeps those rows among the conflicts.");
            }
        }
        Member next = member.inward(directions.isInward(name));
        if (member.wasInward() && !next.wasInward()) {
            // The branch lacks what has passed it by, and may have rows that the hub has since changed.
            context.refresh(name);
            next = next.verified(false);
        }
        if (directions.isOutward(name)) {
            inFlight.drop(name);
        } else if (member.wasInward() != next.wasInward()) {
            inFlight.set(inFlight.uplinkPosition().with(name, next));
        }
        inFlight.save();
    }

    private String queueId() {
        return branch.queue().id() + " "
                + Integer.toHexString(branch.sites().place().hashCode());
    }

    private void startOver() {
        inFlight.set(new UplinkPosition(queueId(), branch.queue().head().lsn(), 0, false, Map.of()));
    }

    private boolean awaitsJoining(ApplyContext.Table table) {
        return !table.loading()
                && !directions.isOutward(table.name())
                && !inFlight.uplinkPosition().members().containsKey(table.name());
    }

    private void join(ApplyContext.Table table) {
        OneWayConflictHandler.requireOldRows(table.source(), "hub");
        branch.sites().requireReachable(sites.target(Side.SOURCE), table.source());
        TableSchema schema = table.mapping().get().target();
        context.write(() -> {
            context.target().finishLoad(schema);
            TwoWayTarget.of(context.target()).logOldRows(schema);
        });
        TableEntry entry = TwoWayTarget.of(context.target()).entryOf(schema);
        Source.Published own =
                new Source.Published(new TableEntry(table.name(), entry.path(), entry.encoding()), schema.keyNames());
        inFlight.set(inFlight.uplinkPosition()
                .with(
                        table.name(),
                        new Member(
                                own,
                                table.source().keyNames(),
                                null,
                                Long.MAX_VALUE,
                                false,
                                directions.isInward(table.name())))
                .seenAt(context.serial()));
        inFlight.save();
        inward.forgetLoad(table.name());
        countersChecked = false;
    }

    private void follow(String name, Member member) {
        TableSchema schema = branch.source()
                .schema(name)
                .orElseThrow(() -> new ProblemException(branch.trouble()
                        .orElse(Code.TABLE_UNAVAILABLE.problem(
                                "Table %s has not been captured at the branch yet.".formatted(name),
                                "This goes on by itself."))));
        OneWayConflictHandler.requireOldRows(schema, "branch");
        String epoch = schema.traits().getOrDefault("epoch", "");
        if (!epoch.equals(member.epoch()) || !member.verified()) {
            long since = Math.min(member.sinceLsn(), branch.queue().head().lsn());
            inFlight.set(inFlight.uplinkPosition().with(name, member.in(epoch, since)));
            inFlight.save();
            if (context.isRefreshing(name) || inward.isLoading(name)) {
                return;
            }
            context.verify(name);
            inFlight.set(
                    inFlight.uplinkPosition().with(name, member.in(epoch, since).verified(true)));
            inFlight.save();
            inward.forgetLoad(name);
        }
    }

    private void checkCounters(List<ApplyContext.Table> tables) {
        branch.counters().check(sites, tables);
        tables.stream()
                .filter(branch.counters()::areShared)
                .forEach(table ->
                        context.target().advanceCounters(table.mapping().get().target()));
        countersChecked = true;
    }
}
