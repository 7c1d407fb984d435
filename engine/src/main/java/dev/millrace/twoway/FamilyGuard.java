package dev.millrace.twoway;

import dev.millrace.api.Conflicts.Side;
import dev.millrace.apply.row.RowEdit;
import dev.millrace.apply.row.RowId;
import dev.millrace.apply.row.SiteRows;
import dev.millrace.change.Row;
import dev.millrace.change.RowKey;
import dev.millrace.conflict.ConflictResolver;
import dev.millrace.conflict.RowImages;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.twoway.inflight.FamilyConflict;
import dev.millrace.twoway.inflight.InFlightRow;
import dev.millrace.twoway.inflight.InFlightRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the {@link FamilyConflict}s in one batch of edits, and tells which edits must wait for them. So each site still
 * has its own family, and nothing else, when {@link FamilyResolver} decides.
 */
final class FamilyGuard {
    /** Makes the guard of each batch. */
    record Factory(
            InFlightRows inFlight,
            SiteAccess sites,
            SiteRelations relations,
            RelatedRows related,
            UnsentEdits unsent,
            Directions directions) {
        /** {@code present} has the destination's rows. The edits may include echoes. */
        FamilyGuard of(Side origin, List<RowEdit> edits, SiteRows present) {
            FamilyGuard guard = new FamilyGuard(this, origin);
            guard.review(edits, present);
            return guard;
        }
    }

    private final Factory parts;
    private final InFlightRows inFlight;
    private final SiteRelations relations;
    private final Side origin;
    private final Side destination;
    private final Map<Relation, Map<RowKey, RowId>> parentsInConflict = new HashMap<>();

    private FamilyGuard(Factory parts, Side origin) {
        this.parts = parts;
        this.origin = origin;
        inFlight = parts.inFlight();
        relations = parts.relations();
        destination = ConflictResolver.opposite(origin);
    }

    /** Whether an edit, known to be the origin's own, must wait. */
    boolean holdsBack(RowEdit edit) {
        if (inFlight.families().isEmpty()) {
            return false;
        }
        if (edit.before() == null) {
            parentsOf(edit).stream()
                    .filter(family -> family.loser() == origin)
                    .forEach(family -> note(family.reopened()));
        }
        return isOpen(edit.rowId()) || joinsOpenFamily(edit);
    }

    private void review(List<RowEdit> edits, SiteRows present) {
        Map<RowId, InFlightRow> bases = new HashMap<>();
        Map<RowId, Row> deleted = new LinkedHashMap<>();
        for (int i = 0; i < edits.size(); i++) {
            RowEdit edit = edits.get(i);
            String table = edit.rowId().table();
            if (relations.childrenOf(table).isEmpty()) {
                continue;
            }
            InFlightRow base = bases.computeIfAbsent(edit.rowId(), _ -> inFlight.entryFor(edit));
            if (edit.after() != null && (base.agreesWith(null) || (edit.before() == null && base.known()))) {
                Row existing = present.at(edit.rowId());
                if (existing != null
                        && !RowImages.same(existing, edit.after())
                        && !base.agreesWith(existing)
                        && !isOpen(edit.rowId())) {
                    note(FamilyConflict.about(edit.key()));
                }
            } else if (edit.after() == null
                    && !base.agreesWith(null)
                    && !relations.declaredChildrenOf(table).isEmpty()
                    && !movesToFreeKey(edits, i, present)) {
                Row existing = present.at(edit.rowId());
                if (existing != null) {
                    deleted.put(edit.rowId(), existing);
                }
            }
        }
        if (!deleted.isEmpty()) {
            reviewDeletes(deleted);
        }
        // A row may come ahead of the row through which it belongs to the family.
        for (int known = 0; known != inFlight.families().size(); ) {
            known = inFlight.families().size();
            edits.forEach(this::joinsOpenFamily);
        }
    }

    private static boolean movesToFreeKey(List<RowEdit> edits, int index, SiteRows present) {
        return index + 1 < edits.size()
                && edits.get(index + 1).moved()
                && present.at(edits.get(index + 1).rowId()) == null;
    }

    private void reviewDeletes(Map<RowId, Row> parents) {
        Map<RowId, List<RelatedRows.Descendant>> families =
                parts.related().descendants(destination, List.copyOf(parents.values()), relations::declaredChildrenOf);
        List<Row> reached = families.values().stream()
                .flatMap(List::stream)
                .map(RelatedRows.Descendant::row)
                .toList();
        Set<RowId> notAgreed = parts.unsent().notAgreed(reached);
        Set<RowId> justSent = justSent(reached);
        parents.forEach((rowId, parent) -> {
            FamilyConflict earlier = inFlight.families().get(rowId);
            boolean decided = earlier != null && earlier.loser() == destination;
            List<Row> unseen = families.getOrDefault(rowId, List.of()).stream()
                    .map(RelatedRows.Descendant::row)
                    .filter(row -> notAgreed.contains(RowId.of(row)) || (!decided && justSent.contains(RowId.of(row))))
                    .toList();
            if (!unseen.isEmpty() && !isOpen(rowId)) {
                note(FamilyConflict.aboutDelete(parent, origin, unseen));
            }
        });
    }

    /** The rows that may have reached the deleter only after its delete, where no foreign key kept them out. */
    private Set<RowId> justSent(List<Row> rows) {
        List<Row> unechoed = rows.stream()
                .filter(row -> {
                    InFlightRow entry = inFlight.get(RowId.of(row));
                    return entry != null && !entry.watch(origin).isClear();
                })
                .toList();
        SiteRows atOrigin = parts.sites().present(origin, unechoed);
        return unechoed.stream()
                .map(RowId::of)
                .filter(rowId -> atOrigin.at(rowId) != null)
                .collect(Collectors.toSet());
    }

    /** A member that has children of its own gets a conflict too, which holds those back. */
    private boolean joinsOpenFamily(RowEdit edit) {
        boolean joins = parentsOf(edit).stream().anyMatch(FamilyConflict::open);
        if (joins
                && !inFlight.families().containsKey(edit.rowId())
                && !relations.childrenOf(edit.rowId().table()).isEmpty()) {
            note(FamilyConflict.about(edit.key()));
        }
        return joins;
    }

    private boolean isOpen(RowId rowId) {
        FamilyConflict family = inFlight.families().get(rowId);
        return family != null && family.open();
    }

    private List<FamilyConflict> parentsOf(RowEdit edit) {
        List<FamilyConflict> found = new ArrayList<>();
        for (Relation relation : relations.parentsOf(edit.rowId().table())) {
            Map<RowKey, RowId> parents = parentsInConflict.computeIfAbsent(relation, _ -> {
                Map<RowKey, RowId> index = new HashMap<>();
                inFlight.families().values().forEach(family -> index(relation, family.parent(), index));
                return index;
            });
            if (!parents.isEmpty()) {
                Stream.of(edit.before(), edit.after())
                        .map(row -> parents.get(RelatedRows.reference(row, relation.childColumns())))
                        .map(inFlight.families()::get)
                        .filter(Objects::nonNull)
                        .forEach(found::add);
            }
        }
        return found;
    }

    private void note(FamilyConflict family) {
        inFlight.put(family);
        parentsInConflict.forEach((relation, index) -> index(relation, family.parent(), index));
    }

    private static void index(Relation relation, Row parent, Map<RowKey, RowId> index) {
        RowKey reference = relation.parent().equals(RowId.tableOf(parent.schema()))
                ? RelatedRows.reference(parent, relation.parentColumns())
                : null;
        if (reference != null) {
            index.put(reference, RowId.of(parent));
        }
    }
}
