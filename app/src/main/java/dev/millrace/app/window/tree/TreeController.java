package dev.millrace.app.window.tree;

import dev.millrace.app.window.ui.Frames;
import dev.millrace.app.window.ui.Views;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.ItemActions;
import dev.millrace.app.window.workspace.Workspace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.application.Platform;
import javafx.fxml.FXML;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.TextField;
import javafx.scene.control.TreeItem;
import javafx.scene.control.TreeView;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyCodeCombination;

public final class TreeController {
    private final Workspace workspace;
    private final TreeViewModel viewModel;
    private final Map<Item, TreeItem<Item>> nodes = new HashMap<>();
    private final Map<Item, Integer> totals = new HashMap<>();
    private final ContextMenu menu = new ContextMenu();
    private boolean following;

    @FXML
    private TextField filter;

    @FXML
    private TreeView<Item> tree;

    public TreeController(Workspace workspace) {
        this.workspace = workspace;
        viewModel = new TreeViewModel(workspace);
    }

    @FXML
    private void initialize() {
        viewModel.filter.bind(filter.textProperty());
        tree.setRoot(new TreeItem<>());
        tree.getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
        tree.setCellFactory(_ -> new ItemCell(item -> totals.getOrDefault(item, 0)));
        Frames.inTurn(() -> viewModel.branches.subscribe(this::rebuild));
        workspace.selection().subscribe(_ -> followSelection());
        tree.getSelectionModel().selectedItemProperty().subscribe((_, node) -> {
            if (!following && node != null) {
                workspace.select(node.getValue());
            }
        });
        tree.setOnContextMenuRequested(request -> withSelected(actions -> {
            menu.getItems()
                    .setAll(several().map(BulkActions::all).orElseGet(actions::all).stream()
                            .map(Views::menuItem)
                            .toList());
            menu.show(tree.getScene().getWindow(), request.getScreenX(), request.getScreenY());
        }));
        Views.onOpen(tree, () -> withSelected(ItemActions::open));
        Views.onKey(
                tree,
                new KeyCodeCombination(KeyCode.DELETE),
                () -> several().ifPresentOrElse(BulkActions::drop, () -> withSelected(ItemActions::drop)));
        Views.onKey(
                tree,
                new KeyCodeCombination(KeyCode.F2),
                () -> withSelected(actions -> workspace.rename(actions.item())));
        Views.onKey(filter, new KeyCodeCombination(KeyCode.DOWN), tree::requestFocus);
        // A blinking caret would keep an idle window drawing, so the filter does not get the first focus.
        Platform.runLater(tree::requestFocus);
    }

    private Optional<BulkActions> several() {
        List<Item> items = selected();
        return items.size() > 1 ? Optional.of(BulkActions.of(workspace, items)) : Optional.empty();
    }

    private List<Item> selected() {
        return tree.getSelectionModel().getSelectedItems().stream()
                .filter(Objects::nonNull)
                .map(TreeItem::getValue)
                .toList();
    }

    private void withSelected(Consumer<ItemActions> work) {
        Optional.ofNullable(tree.getSelectionModel().getSelectedItem())
                .ifPresent(node -> work.accept(new ItemActions(workspace, node.getValue())));
    }

    private void rebuild(List<TreeViewModel.Branch> branches) {
        following = true;
        nodes.clear();
        totals.clear();
        tree.getSelectionModel().clearSelection();
        tree.getRoot().getChildren().setAll(branches.stream().map(this::nodeOf).toList());
        following = false;
        followSelection();
    }

    private TreeItem<Item> nodeOf(TreeViewModel.Branch branch) {
        TreeItem<Item> node = new TreeItem<>(branch.item());
        node.getChildren().setAll(branch.children().stream().map(this::nodeOf).toList());
        node.setExpanded(viewModel.isUnfolded(branch));
        node.expandedProperty().subscribe((_, unfolded) -> viewModel.setUnfolded(branch.item(), unfolded));
        nodes.put(branch.item(), node);
        totals.put(branch.item(), branch.total());
        return node;
    }

    private void followSelection() {
        TreeItem<Item> node = Optional.ofNullable(workspace.selection().getValue())
                .map(nodes::get)
                .orElse(null);
        following = true;
        if (node == null) {
            tree.getSelectionModel().clearSelection();
        } else if (!node.equals(tree.getSelectionModel().getSelectedItem())) {
            tree.getSelectionModel().clearSelection();
            tree.getSelectionModel().select(node);
            tree.scrollTo(Math.max(0, tree.getRow(node) - (int) (tree.getHeight() / tree.getFixedCellSize()) + 3));
        }
        following = false;
    }
}
