package dev.millrace.app.window.shell;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.alerts.AlertsController;
import dev.millrace.app.window.compare.CompareController;
import dev.millrace.app.window.console.ConsoleController;
import dev.millrace.app.window.fix.FixController;
import dev.millrace.app.window.overview.OverviewController;
import dev.millrace.app.window.queue.QueueController;
import dev.millrace.app.window.queue.QueueViewModel;
import dev.millrace.app.window.rows.RowsController;
import dev.millrace.app.window.support.Formats;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import javafx.scene.Parent;
import javafx.scene.control.Tab;
import org.kordamp.ikonli.Ikon;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The tab and the screen of each kind of page. */
final class Pages {
    private Pages() {}

    static Tab tab(Page page) {
        return switch (page) {
            case Page.Overview _ -> tab(Feather.ACTIVITY, text("page.overview"));
            case Page.Queue _ -> tab(Feather.LIST, text("page.queue"));
            case Page.QueueFile(Path file) -> tab(Feather.LIST, Formats.fileName(file));
            case Page.Console _ -> tab(Feather.TERMINAL, text("page.console"));
            case Page.Alerts _ -> tab(Feather.BELL, text("page.alerts"));
            case Page.Fix(var _, String name) -> tab(Feather.TOOL, text("page.fix", name));
            case Page.Compare(var _, String name) -> tab(Feather.COLUMNS, text("page.compare", name));
            case Page.Rows(var _, String name) -> tab(Feather.GRID, name);
        };
    }

    static Parent view(Workspace workspace, Page page) {
        Lifetime life = workspace.lifetimeOf(page);
        return switch (page) {
            case Page.Overview(var dictionary) ->
                Views.load("overview", new OverviewController(workspace, dictionary, life));
            case Page.Queue(var dictionary) ->
                Views.load(
                        "queue",
                        new QueueController(
                                workspace,
                                new QueueViewModel(workspace, dictionary, dictionary.engine()::openQueues, life)));
            case Page.QueueFile(Path file) ->
                Views.load(
                        "queue",
                        new QueueController(
                                workspace,
                                new QueueViewModel(
                                        workspace,
                                        null,
                                        () -> workspace.millrace().openQueues(file),
                                        life)));
            case Page.Console(var dictionary) ->
                Views.load("console", new ConsoleController(workspace, dictionary, life));
            case Page.Alerts(var dictionary) -> Views.load("alerts", new AlertsController(workspace, dictionary, life));
            case Page.Fix(var dictionary, String name) ->
                Views.load("fix", new FixController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Compare(var dictionary, String name) ->
                Views.load(
                        "compare", new CompareController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Rows(var dictionary, String name) ->
                Views.load("rows", new RowsController(workspace, dictionary, name, life));
        };
    }

    private static Tab tab(Ikon icon, String title) {
        Tab tab = new Tab(title);
        tab.setGraphic(new FontIcon(icon));
        return tab;
    }
}
