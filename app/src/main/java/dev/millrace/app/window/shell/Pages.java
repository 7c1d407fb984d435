package dev.millrace.app.window.shell;

import dev.millrace.app.window.alerts.AlertsController;
import dev.millrace.app.window.compare.CompareController;
import dev.millrace.app.window.conflicts.ConflictsController;
import dev.millrace.app.window.console.ConsoleController;
import dev.millrace.app.window.cutover.CutoverScreenController;
import dev.millrace.app.window.events.EventsController;
import dev.millrace.app.window.extensions.ExtensionsController;
import dev.millrace.app.window.fix.FixController;
import dev.millrace.app.window.history.TimelineController;
import dev.millrace.app.window.home.HomeController;
import dev.millrace.app.window.overview.OverviewController;
import dev.millrace.app.window.queue.QueueController;
import dev.millrace.app.window.queue.QueueViewModel;
import dev.millrace.app.window.rows.RowsController;
import dev.millrace.app.window.support.Lifetime;
import dev.millrace.app.window.tables.TablesController;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.SubscriptionActions;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import javafx.scene.Parent;
import javafx.scene.control.Tab;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** The tab and the screen of each kind of page. */
final class Pages {
    private Pages() {}

    static Tab tab(Page page) {
        Tab tab = new Tab(page.title());
        tab.setGraphic(new FontIcon(
                switch (page) {
                    case Page.Overview _ -> Feather.ACTIVITY;
                    case Page.Queue _, Page.QueueFile _ -> Feather.LIST;
                    case Page.Console _ -> Feather.TERMINAL;
                    case Page.Alerts _ -> Feather.BELL;
                    case Page.Fix _ -> Feather.TOOL;
                    case Page.Compare _ -> Feather.COLUMNS;
                    case Page.Conflicts _ -> Feather.GIT_MERGE;
                    case Page.Extensions _ -> Feather.PACKAGE;
                    case Page.Cutover _ -> Feather.FLAG;
                    case Page.Events _ -> Feather.BOOK_OPEN;
                    case Page.Tables _ -> Feather.LAYERS;
                    case Page.Home _ -> Feather.HOME;
                    case Page.Timeline _ -> Feather.CLOCK;
                    case Page.Rows _ -> Feather.GRID;
                }));
        return tab;
    }

    /** Where the manual explains a page, or the first steps if none shows. */
    static String helpTopic(@Nullable Page page) {
        return switch (page) {
            case null -> "window.md";
            case Page.Overview _ -> "window.md#overview";
            case Page.Queue _, Page.QueueFile _ -> "window.md#queue";
            case Page.Console _ -> "window.md#console";
            case Page.Alerts _ -> "window.md#alerts";
            case Page.Fix _ -> "window.md#fix";
            case Page.Compare _ -> "window.md#compare";
            case Page.Conflicts _ -> "window.md#conflicts";
            case Page.Extensions _ -> "window.md#extensions";
            case Page.Cutover _ -> "window.md#cutover";
            case Page.Events _ -> "window.md#events";
            case Page.Tables _ -> "window.md#tables-of-a-subscription";
            case Page.Home _ -> "window.md#home";
            case Page.Timeline _ -> "window.md#timeline";
            case Page.Rows _ -> "window.md#table";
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
            case Page.Conflicts(var dictionary, String name) ->
                Views.load(
                        "conflicts",
                        new ConflictsController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Extensions(var dictionary, String name) ->
                Views.load(
                        "extensions",
                        new ExtensionsController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Cutover(var dictionary, String name) ->
                Views.load(
                        "cutover-screen",
                        new CutoverScreenController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Events(var dictionary) -> Views.load("events", new EventsController(workspace, dictionary, life));
            case Page.Tables(var dictionary, String name) ->
                Views.load(
                        "table-grid", new TablesController(new SubscriptionActions(workspace, dictionary, name), life));
            case Page.Home _ -> Views.load("home", new HomeController(workspace, life));
            case Page.Timeline(var dictionary) ->
                Views.load("timeline", new TimelineController(workspace, dictionary, life));
            case Page.Rows(var dictionary, String name) ->
                Views.load("rows", new RowsController(workspace, dictionary, name, life));
        };
    }
}
