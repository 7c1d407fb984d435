package dev.millrace.app.window.history;

import dev.millrace.api.Flashback;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.support.Words;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.OpenDictionary;
import dev.millrace.app.window.workspace.Prompt;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Opens the dialogs of history, from any screen. */
public final class HistoryPrompts {
    private final Workspace workspace;
    private final OpenDictionary dictionary;

    public HistoryPrompts(Workspace workspace, OpenDictionary dictionary) {
        this.workspace = workspace;
        this.dictionary = dictionary;
    }

    /** Offers to undo one change of the queue, or its whole transaction. */
    public void undoChange(long lsn, String table) {
        undo(Flashback.Span.of(lsn - 1, lsn, List.of(table)), lsn);
    }

    public void undoTransaction(long lsn) {
        dictionary.ask(
                Words.text("flashback.reading"), engine -> engine.flashback().transactionOf(lsn), this::undo);
    }

    /** The setting of how far back history goes. */
    public void limit() {
        show("history-limit", (dismiss, _) -> new LimitController(new LimitViewModel(dictionary, dismiss), dismiss));
    }

    void undo(Flashback.Span span) {
        undo(span, 0);
    }

    /** Offers the tables as they were before a span or, with none, as they were last captured. */
    void restore(Flashback.@Nullable Span span) {
        show(
                "restore",
                (dismiss, life) ->
                        new RestoreController(new RestoreViewModel(workspace, dictionary, span, life), dismiss));
    }

    private void undo(Flashback.Span span, long changeLsn) {
        show(
                "undo",
                (dismiss, life) -> new UndoController(
                        workspace,
                        new UndoViewModel(
                                workspace,
                                dictionary,
                                span,
                                changeLsn,
                                new UndoViewModel.Exits(dismiss, this::undo, this::restore),
                                life),
                        dismiss));
    }

    private void show(String view, BiFunction<Runnable, Lifetime, Object> controller) {
        workspace
                .feedback()
                .show(new Prompt.Card((dismiss, life) -> Views.load(view, controller.apply(dismiss, life))));
    }
}
