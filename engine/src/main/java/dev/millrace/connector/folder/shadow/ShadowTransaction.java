package dev.millrace.connector.folder.shadow;

import dev.millrace.change.TableSchema;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The drafts that become one transaction. */
public final class ShadowTransaction implements Closeable {
    private final ShadowStore store;
    private final ShadowJournal.Mark start;
    private final List<ShadowDraft> drafts = new ArrayList<>();
    private final Map<String, TableChanges> differences = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Map<String, TableSchema> redescribed = new HashMap<>();
    private ShadowJournal.Mark lastDraft;
    private boolean committed;

    public ShadowTransaction(ShadowStore store) {
        this.store = store;
        this.start = store.journal().mark();
        this.lastDraft = start;
    }

    public ShadowDraft draft(Shadow shadow) {
        lastDraft = store.journal().mark();
        drafts.add(new ShadowDraft(shadow, store.journal()));
        return drafts.getLast();
    }

    /** Takes back the draft that was begun last. */
    public void discard() throws IOException {
        drafts.removeLast().close();
        store.journal().rewind(lastDraft);
    }

    /** Adds a table's changes, in place of any that it had. */
    public void add(TableChanges difference) throws IOException {
        differences.put(difference.table().name(), difference);
        difference.draft().closeFiles();
    }

    public boolean changes(String table) {
        return differences.containsKey(table);
    }

    @Nullable
    public TableChanges differenceOf(String table) {
        return differences.get(table);
    }

    /** Gives a table that is in the step a schema that differs only in its traits. */
    public void redescribe(Shadow shadow, TableSchema schema) {
        redescribed.put(shadow.state().name(), schema);
    }

    public void commit(TableOrder order, String origin, FolderPosition.Replq replq) throws IOException {
        commit(order, origin, replq, store.isPartial());
    }

    /** Commits what a sweep has found, and marks the end of a whole pass even if that is nothing. */
    public void commitSweep(TableOrder order, boolean whole) throws IOException {
        commit(order, "", store.replq(), !whole);
        if (whole) {
            store.endPass();
        }
    }

    public boolean isEmpty() {
        return differences.isEmpty();
    }

    private void commit(TableOrder order, String origin, FolderPosition.Replq replq, boolean partial)
            throws IOException {
        // From here on a checkpoint may restart the journal, after which our marks mean nothing.
        committed = true;
        if (differences.isEmpty()) {
            store.journal().rewind(start);
        } else {
            ShadowStore.Changes changes = order.arrange(List.copyOf(differences.values()));
            store.step(
                    this::states,
                    queue -> {
                        for (TableChanges difference : differences.values()) {
                            if (difference.givesNumbersToOtherRows()) {
                                store.notePack(difference.table());
                            }
                        }
                        changes.emit(queue);
                    },
                    origin,
                    replq,
                    partial);
        }
    }

    private List<ShadowState> states() throws IOException {
        List<ShadowState> states = new ArrayList<>();
        for (TableChanges difference : differences.values()) {
            ShadowState state = difference.state();
            RowHistory.Recorder history = difference.history();
            if (history.count() > 0) {
                store.journal()
                        .add(
                                ShadowJournal.Kind.HISTORY,
                                state.number(),
                                state.activity().changes(),
                                history.bytes());
            }
            states.add(state.withSchema(redescribed.getOrDefault(state.name(), state.schema()))
                    .withActivity(state.activity().withMoreChanges(history.count())));
        }
        return states;
    }

    @Override
    public void close() throws IOException {
        if (!committed) {
            store.journal().rewind(start);
        }
        for (ShadowDraft draft : drafts) {
            draft.close();
        }
    }
}
