package dev.millrace.replicate;

import dev.millrace.api.Decision;
import dev.millrace.api.EventTarget;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Message;
import dev.millrace.change.Problem;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.replicate.mapping.Mapping;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides what one queued change means for the target, by its articles, its table's phase and the DBA's decisions. */
final class Delivery {
    private final Link link;
    private final Routes routes;
    private final DecisionLog decisions;
    private final Shapes shapes;
    private final Activity activity;
    private final Patches patches;
    private long delivered;

    Delivery(Link link, Routes routes, DecisionLog decisions, Shapes shapes, Activity activity, Patches patches) {
        this.patches = patches;
        this.link = link;
        this.routes = routes;
        this.decisions = decisions;
        this.shapes = shapes;
        this.activity = activity;
    }

    void begin() {
        delivered = 0;
    }

    void committed() {
        activity.wrote(delivered);
        shapes.save();
    }

    void deliver(long lsn, Change queued, int size, ChangeBuffer buffer, Link.Transaction transaction) {
        buffer.turnTo(lsn);
        Decision decision = decisions.about(lsn);
        Decision.Kind kind = decision == null ? Decision.Kind.RETRY : decision.kind();
        if (kind == Decision.Kind.SKIP || kind == Decision.Kind.SKIP_TRANSACTION) {
            return;
        }
        Change change =
                decision != null && kind == Decision.Kind.EDIT ? Edits.applied(queued, decision.edits()) : queued;
        Message message = Message.in(change);
        if (message != null) {
            buffer.send();
            link.target().emit(message);
            return;
        }
        boolean forced = kind == Decision.Kind.INSERT || kind == Decision.Kind.OVERWRITE;
        for (Route route : routes.of(change.table())) {
            TableMark mark = transaction.markOf(route.name());
            if (mark == null) {
                continue;
            }
            if (mark.needsPass()
                    && (route.hasOutgrown(change.table())
                            || (change instanceof Change.Alter alter && route.hasOutgrown(alter.before())))) {
                // It was queued before the article was edited. The pass that the edit called for makes up for it.
                transaction.mark(route.name(), mark.outdated(true));
                route.setLoadedKeys(null);
            } else if (change instanceof Change.Alter alter) {
                alter(route, alter, lsn, kind == Decision.Kind.APPROVE);
                transaction.mark(route.name(), mark.outdated(false));
            } else if (!mark.awaitsFullPass()) {
                Leniency leniency = forced || mark.isIncomplete()
                        ? Leniency.ALL
                        : Leniency.of(route.article().merging());
                Change sent = send(route, change, leniency, size, buffer);
                if ((sent != null && patches.areNeeded(sent, forced, mark))
                        || route.mapping(change.table()).needsWholeRow(change)) {
                    patches.add(route, change, mark, transaction);
                }
            }
        }
    }

    /** Returns what the change means to the target. */
    private @Nullable Change send(Route route, Change change, Leniency leniency, int size, ChangeBuffer buffer) {
        Mapping mapping = route.mapping(change.table());
        Change mapped = mapping.map(change);
        if (mapped == null
                && link.target() instanceof EventTarget
                && !(change instanceof Change.Update(Row _, Row now) && mapping.map(now) != null)) {
            // A delete made to be on the safe side would publish a row that the filter keeps back.
            return null;
        }
        if (mapped == null && leniency.all() && change instanceof Change.Update(Row before, Row after)) {
            // The mapping trusts the target to match the before image, which an incomplete table need not.
            Row row = mapping.map(after);
            mapped = row == null ? new Change.Delete(mapping.key(before)) : new Change.Update(mapping.key(before), row);
        }
        if (mapped == null && leniency.all() && change instanceof Change.Delete(Row before)) {
            mapped = new Change.Delete(mapping.key(before));
        }
        if (mapped != null) {
            LoadedKeys loading = route.loadedKeys();
            if (loading != null) {
                loading.touch(mapped);
            }
            if (!(mapped instanceof Change.Insert(Row after)) || after.isWhole()) {
                buffer.add(mapped, leniency, size);
            }
            delivered++;
        }
        return mapped;
    }

    private void alter(Route route, Change.Alter alter, long lsn, boolean approved) {
        route.forgetFit();
        TableSchema before = route.mapping(alter.before()).target();
        TableSchema after = route.mapping(alter.table()).target();
        List<String> losses = SchemaDifference.losses(before, after);
        if (!losses.isEmpty() && !approved) {
            Problem question = Code.SCHEMA_CHANGED.problem(
                    "Table %s was restructured: %s.".formatted(alter.table().name(), String.join("; ", losses)),
                    "Approve to make the same change in the target, or undo it in the source and repair.");
            throw new ClashException(question, lsn, link.position().lsn());
        }
        if (!SchemaDifference.sameShape(before, after)) {
            link.target().apply(List.of(new Change.Alter(before, after)));
        }
        shapes.note(route.name(), after);
        route.forgetFit();
        route.setLoadedKeys(null);
    }
}
