package dev.millrace.app.window.shell;

import dev.millrace.app.window.properties.PropertiesController;
import dev.millrace.app.window.tree.TreeController;
import dev.millrace.app.window.ui.Focus;
import dev.millrace.app.window.ui.Frames;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Page;
import dev.millrace.app.window.workspace.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javafx.fxml.FXML;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.SplitPane;
import javafx.scene.control.Tab;
import javafx.scene.control.TabPane;
import javafx.scene.input.MouseEvent;
import javafx.scene.layout.Region;

/** The tree, the tabs and the properties, side by side. */
final class WorkbenchController {
    private final Workspace workspace;
    private final Map<Page, Tab> tabsByPage = new HashMap<>();
    private final Region tree;
    private final Region properties;
    private final Parent view;
    private boolean arranging;

    @FXML
    private SplitPane panes;

    @FXML
    private TabPane tabs;

    WorkbenchController(Workspace workspace) {
        this.workspace = workspace;
        tree = (Region) Views.load("tree", new TreeController(workspace));
        properties = (Region) Views.load("properties", new PropertiesController(workspace));
        view = Views.load("workbench", this);
    }

    Parent view() {
        return view;
    }

    /** The tree makes room, so that what lies over its lower end covers nothing, and nothing else moves. */
    void placeBelowTree(Region overlay) {
        tree.paddingProperty()
                .bind(overlay.heightProperty()
                        .map(height -> new Insets(0, 0, height.doubleValue() > 0 ? height.doubleValue() + 6 : 0, 0)));
        tree.widthProperty().subscribe((_, width) -> overlay.setMaxWidth(Math.max(width.doubleValue(), 200)));
    }

    void focusNextPane() {
        List<Node> all = panes.getItems();
        int focused = IntStream.range(0, all.size())
                .filter(i -> all.get(i).isFocusWithin())
                .findFirst()
                .orElse(-1);
        Focus.first(all.get((focused + 1) % all.size()));
    }

    @FXML
    private void initialize() {
        SplitPane.setResizableWithParent(tree, false);
        SplitPane.setResizableWithParent(properties, false);
        workspace.pages().subscribe(this::arrangeTabs);
        workspace.activePage().subscribe(_ -> arrangeTabs());
        workspace.current().map(_ -> true).orElse(false).subscribe(_ -> arrangePanes());
        workspace.selection().map(_ -> true).orElse(false).subscribe(_ -> arrangePanes());
        panes.widthProperty().subscribe((_, _) -> placeDividers());
        panes.addEventFilter(MouseEvent.MOUSE_RELEASED, _ -> rememberWidths());
        tabs.getSelectionModel().selectedItemProperty().subscribe((_, tab) -> {
            if (!arranging && tab != null) {
                workspace.show((Page) tab.getUserData());
            }
        });
    }

    private void arrangeTabs() {
        arranging = true;
        tabsByPage.keySet().retainAll(workspace.pages());
        List<Tab> wanted = workspace.visiblePages().stream()
                .map(page -> tabsByPage.computeIfAbsent(page, this::newTab))
                .toList();
        tabs.getTabs().retainAll(wanted);
        wanted.stream()
                .filter(tab -> !tabs.getTabs().contains(tab))
                .forEach(tab -> tabs.getTabs().add(wanted.indexOf(tab), tab));
        Page page = workspace.activePage().getValue();
        Tab active = page == null ? null : tabsByPage.get(page);
        if (page != null && active != null && wanted.contains(active)) {
            if (active.getContent() == null) {
                if (panes.getSkin() == null) {
                    Frames.inTurn(this::arrangeTabs);
                } else {
                    active.setContent(Pages.view(workspace, page));
                }
            }
            tabs.getSelectionModel().select(active);
        }
        arranging = false;
    }

    private Tab newTab(Page page) {
        Tab tab = Pages.tab(page);
        tab.setUserData(page);
        tab.setClosable(!(page instanceof Page.Overview));
        tab.setOnCloseRequest(request -> {
            request.consume();
            workspace.close(page);
        });
        return tab;
    }

    private void arrangePanes() {
        place(tree, workspace.current().getValue() != null, 0);
        place(
                properties,
                workspace.selection().getValue() != null,
                panes.getItems().size());
        placeDividers();
    }

    private void place(Node side, boolean wanted, int index) {
        if (!wanted) {
            panes.getItems().remove(side);
        } else if (!panes.getItems().contains(side)) {
            panes.getItems().add(index, side);
        }
    }

    private void placeDividers() {
        double width = Math.max(1, panes.getWidth());
        if (panes.getItems().contains(tree)) {
            panes.setDividerPosition(0, workspace.preferences().size("tree", 256) / width);
        }
        if (panes.getItems().contains(properties)) {
            panes.setDividerPosition(
                    panes.getItems().size() - 2, 1 - workspace.preferences().size("properties", 320) / width);
        }
    }

    private void rememberWidths() {
        if (panes.getItems().contains(tree) && tree.getWidth() > 0) {
            workspace.preferences().setSize("tree", panes.getDividerPositions()[0] * panes.getWidth());
        }
        if (panes.getItems().contains(properties) && properties.getWidth() > 0) {
            workspace
                    .preferences()
                    .setSize(
                            "properties",
                            (1 - panes.getDividerPositions()[panes.getItems().size() - 2]) * panes.getWidth());
        }
    }
}
