package dev.millrace.twoway;

import dev.millrace.api.ConflictRecord;
import dev.millrace.api.Conflicts.Side;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Row;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.ResolvedWrites;
import dev.millrace.conflict.RowConflict;
import dev.millrace.conflict.RowImages;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.twoway.inflight.ExpectedEcho;
import dev.millrace.twoway.inflight.FamilyConflict;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides the open {@link FamilyConflict}s from the rows that the two sites hold, and puts each row that differs on
 * record. It then makes the loser's the agreed ones, so that the {@link IdleRowReconciler} sends the winner's as edits.
 */
final class FamilyResolver {
    /** A clerk may go on entering lines under a header that has already lost. */
    private static final Duration WATCH_TIME = Duration.ofMinutes(15);

    private static final Set<Side> EITHER = Set.of(Side.SOURCE, Side.TARGET);

    private final InstantSource clock;
    private final ApplyContext context;
    private final InFlightRows inFlight;
    private final SiteAccess sites;
    private final ConflictResolver resolver;
    private final SiteRelations relations;
    private final RelatedRows related;
    private final Directions directions;

    FamilyResolver(InstantSource clock, ApplyContext context, ConflictResolver resolver, FamilyGuard.Factory parts) {
        this.clock = clock;
        this.context = context;
        this.resolver = resolver;
        inFlight = parts.inFlight();
        sites = parts.sites();
        relations = parts.relations();
        related = parts.related();
        directions = parts.directions();
    }

    /** Both queues must have been read to their ends. */
    void resolve() {
        if (inFlight.families().isEmpty()) {
            return;
        }
        List<FamilyConflict> open = new ArrayList<>();
        for (FamilyConflict family : List.copyOf(inFlight.families().values())) {
            if (family.open()) {
                open.add(family);
            } else if (clock.instant().isAfter(Objects.requireNonNull(family.watchedUntil()))) {
                inFlight.forget(family);
            }
        }
        inFlight.save();
        if (!open.isEmpty()
                && inFlight.uplinkPosition().members().keySet().stream().noneMatch(sites::isHeld)) {
            Round round = new Round(open);
            context.write(round::decideAll);
        }
    }

    /** The open families as both sites hold them at one moment. */
    private final class Round {
        private final List<FamilyConflict> open;
        private final Map<RowId, List<RelatedRows.Descendant>> members = new HashMap<>();
        private final Set<RowId> decided = new HashSet<>();
        private final SiteRows atHub;
        private final SiteRows atBranch;
        private final SiteRows withinFilter;

        Round(List<FamilyConflict> open) {
            this.open = open;
            List<Row> parents = open.stream().map(FamilyConflict::parent).toList();
            Map<Boolean, List<Row>> byDelete = open.stream()
                    .collect(Collectors.partitioningBy(
                            family -> family.deleter() != null,
                            Collectors.mapping(FamilyConflict::parent, Collectors.toList())));
            for (Side side : Side.values()) {
                // The two sites' parents share their identity, but may differ in a column to which a foreign key leads.
                SiteRows own = related.at(side, parents);
                byDelete.forEach((delete, keys) -> related.descendants(
                                side,
                                keys.stream()
                                        .map(key -> Objects.requireNonNullElse(own.at(RowId.of(key)), key))
                                        .toList(),
                                delete ? relations::declaredChildrenOf : relations::childrenOf)
                        .forEach((parent, rows) -> members.computeIfAbsent(parent, _ -> new ArrayList<>())
                                .addAll(rows)));
            }
            List<Row> keys = new ArrayList<>(parents);
            members.values().forEach(rows -> rows.forEach(member -> keys.add(member.row())));
            open.forEach(family -> keys.addAll(family.unseen()));
            atHub = related.at(Side.SOURCE, keys).read();
            atBranch = related.at(Side.TARGET, keys).read();
            withinFilter = sites.present(Side.SOURCE, parents).read();
        }

        /** A family within another follows that one. */
        void decideAll() {
            Set<RowId> below = members.values().stream()
                    .flatMap(List::stream)
                    .map(member -> RowId.of(member.row()))
                    .collect(Collectors.toSet());
            open.stream()
                    .sorted(Comparator.comparing(family -> below.contains(RowId.of(family.parent()))))
                    .forEach(this::decide);
        }

        private void decide(FamilyConflict family) {
            RowId rowId = RowId.of(family.parent());
            Row hub = atHub.at(rowId);
            Row branch = atBranch.at(rowId);
            Side loser = family.loser();
            Side deleter = family.deleter();
            inFlight.forget(family);
            if (decided.contains(rowId)) {
                return;
            }
            if (loser != null) {
                decideLateRows(family, loser);
            } else if (deleter != null
                    && (deleter == Side.SOURCE ? branch : hub) != null
                    && !RowImages.same(hub, branch)) {
                decideDelete(family, deleter);
            } else if (hub != null && branch != null && !RowImages.same(hub, branch) && isNewAtBoth(rowId)) {
                decideInserts(family);
            }
        }

        private void decideInserts(FamilyConflict family) {
            RowId rowId = RowId.of(family.parent());
            RowConflict lead = disputeAbout(family.parent());
            List<Relation> children = relations.childrenOf(rowId.table());
            List<Relation> guessed = children.stream().anyMatch(Relation::isDeclared)
                    ? relationsIn(family)
                            .filter(relation -> !relation.isDeclared())
                            .toList()
                    : children;
            Set<Side> byRule = EITHER;
            String note = "The rows that refer to it win or lose with it.";
            if (withinFilter.at(rowId) == null) {
                lead = lead.as(ConflictRecord.Kind.REFUSED);
                byRule = Set.of();
                note = "Its row with that key is outside the branch's filter. " + note;
            } else if (directions.isInward(rowId.table())) {
                byRule = Set.of();
                note = "The source's row may be another branch's. To keep both, give one another key. " + note;
            } else if (children.stream().map(Relation::child).anyMatch(directions::isInward)) {
                byRule = Set.of();
                note =
                        "Rows that go inward only stay, and would refer to the winner. To keep both, give one another key.";
            } else if (!guessed.isEmpty()) {
                byRule = Set.of();
                note =
                        "Rows of %s seem to refer to it, and would win or lose with it. To keep both, give one another key."
                                .formatted(guessed.stream()
                                        .map(Relation::child)
                                        .distinct()
                                        .collect(Collectors.joining(", ")));
            }
            ConflictResolver.FamilyRuling ruling = resolver.decideFamily(lead, tableOf(family), byRule, note);
            follow(lead, ruling, differingIn(family));
            watch(family, ConflictResolver.opposite(ruling.winner()));
        }

        private void decideDelete(FamilyConflict family, Side deleter) {
            Side keeper = ConflictResolver.opposite(deleter);
            SiteRows kept = keeper == Side.SOURCE ? atHub : atBranch;
            List<RowConflict> disputes = new ArrayList<>();
            for (Row key : family.unseen()) {
                Row row = kept.at(RowId.of(key));
                if (row != null) {
                    disputes.add(RowConflict.of(
                            key, baseOf(key), keeper == Side.SOURCE ? row : null, keeper == Side.SOURCE ? null : row));
                }
            }
            if (disputes.isEmpty()) {
                return;
            }
            // A foreign key that does not cascade is there to keep its rows from going with their parent.
            boolean cascades = relationsIn(family)
                    .filter(Relation::isDeclared)
                    .allMatch(relation -> relation.kind() == Relation.Kind.CASCADING);
            ConflictResolver.FamilyRuling ruling = resolver.decideFamily(
                    disputes.getFirst(),
                    tableOf(family),
                    cascades && disputes.stream().noneMatch(each -> isInward(each.key())) ? EITHER : Set.of(keeper),
                    "It refers to the deleted row of %s, which stays or goes with it."
                            .formatted(family.parent().schema().name()));
            disputes.addAll(differingIn(family));
            follow(disputes.getFirst(), ruling, disputes);
            RowId parent = RowId.of(family.parent());
            if (ruling.winner() == deleter) {
                deleteIfCrossed(family.unseen());
                watch(family, keeper);
            } else if (atHub.at(parent) != null && atBranch.at(parent) != null) {
                watch(family, deleter);
            }
        }

        /** A losing row that both sites have by now is deleted at the branch, and goes to the hub as any edit there. */
        private void deleteIfCrossed(List<Row> unseen) {
            ResolvedWrites writes = new ResolvedWrites(sites.heldAtBranch(unseen));
            unseen.reversed().stream()
                    .filter(key -> !isInward(key))
                    .map(RowId::of)
                    .filter(rowId -> RowImages.same(atHub.at(rowId), atBranch.at(rowId)))
                    .forEach(rowId -> writes.put(rowId, null));
            ResolvedWrites.send(context.target(), writes.changes());
        }

        /** Nobody can tell whether they were meant for the parent that lost, or for the one that replaced it. */
        private void decideLateRows(FamilyConflict family, Side loser) {
            List<RowConflict> late = differingIn(family).stream()
                    .filter(conflict -> (loser == Side.SOURCE ? conflict.source() : conflict.target()) != null)
                    .filter(conflict -> {
                        InFlightRow entry = inFlight.get(RowId.of(conflict.key()));
                        return entry != null && entry.agreesWith(null);
                    })
                    .toList();
            if (late.isEmpty()) {
                watch(family, loser);
                return;
            }
            ConflictResolver.FamilyRuling ruling = resolver.decideFamily(
                    late.getFirst(),
                    tableOf(family),
                    Set.of(),
                    "It was added to a row of %s that has just lost a conflict, and may not be meant for the winner."
                            .formatted(family.parent().schema().name()));
            follow(late.getFirst(), ruling, late);
            if (ruling.winner() != loser) {
                watch(family, loser);
            }
        }

        private void follow(RowConflict lead, ConflictResolver.FamilyRuling ruling, List<RowConflict> disputes) {
            SiteRows lost = ruling.winner() == Side.SOURCE ? atBranch : atHub;
            for (RowConflict conflict : disputes) {
                RowId rowId = RowId.of(conflict.key());
                if (decided.add(rowId)) {
                    if (!rowId.equals(RowId.of(lead.key()))) {
                        resolver.follow(conflict, ruling);
                    }
                    Row agreed = lost.at(rowId);
                    inFlight.put(
                            rowId,
                            new InFlightRow(
                                    conflict.key(), agreed, true, ExpectedEcho.DIRTY, ExpectedEcho.DIRTY, false));
                }
            }
        }

        private void watch(FamilyConflict family, Side loser) {
            inFlight.put(family.lostBy(loser, clock.instant().plus(WATCH_TIME)));
        }

        /** The parent comes first. Inward rows under another table's belong to several sites, and none replaces them. */
        private List<RowConflict> differingIn(FamilyConflict family) {
            return Stream.concat(
                            Stream.of(family.parent()),
                            membersOf(family).stream().map(RelatedRows.Descendant::row))
                    .filter(key -> !isInward(key) || isInward(family.parent()))
                    .filter(key -> !RowImages.same(atHub.at(RowId.of(key)), atBranch.at(RowId.of(key))))
                    .map(this::disputeAbout)
                    .toList();
        }

        private boolean isInward(Row key) {
            return directions.isInward(RowId.tableOf(key.schema()));
        }

        private Stream<Relation> relationsIn(FamilyConflict family) {
            return membersOf(family).stream()
                    .flatMap(member -> relations.childrenOf(member.relation().parent()).stream()
                            .filter(relation ->
                                    relation.child().equals(member.relation().child())));
        }

        private List<RelatedRows.Descendant> membersOf(FamilyConflict family) {
            return members.getOrDefault(RowId.of(family.parent()), List.of());
        }

        private RowConflict disputeAbout(Row key) {
            return RowConflict.of(key, baseOf(key), atHub.at(RowId.of(key)), atBranch.at(RowId.of(key)));
        }

        private @Nullable Row baseOf(Row key) {
            InFlightRow entry = inFlight.get(RowId.of(key));
            return entry == null ? null : entry.agreed();
        }

        private boolean isNewAtBoth(RowId rowId) {
            InFlightRow entry = inFlight.get(rowId);
            return entry != null && !entry.agreesWith(atHub.at(rowId)) && !entry.agreesWith(atBranch.at(rowId));
        }

        private ApplyContext.Table tableOf(FamilyConflict family) {
            return sites.formsOf(RowId.tableOf(family.parent().schema())).table();
        }
    }
}
