package dev.millrace.app.window.help;

import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.TextArea;
import javafx.scene.image.ImageView;
import javafx.scene.layout.ColumnConstraints;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.text.Text;
import javafx.scene.text.TextFlow;
import org.commonmark.ext.gfm.tables.TableBlock;
import org.commonmark.node.Code;
import org.commonmark.node.Emphasis;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Heading;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.ListBlock;
import org.commonmark.node.Node;
import org.commonmark.node.OrderedList;
import org.commonmark.node.SoftLineBreak;
import org.commonmark.node.StrongEmphasis;

/** One page of the manual as controls. Its anchors are its headings, and the names in code that start a table's rows. */
final class ManualPage {
    private static final double PICTURE_WIDTH = 760;

    private final URI place;
    private final Consumer<URI> follow;
    private final Map<String, List<Region>> anchors = new HashMap<>();
    private final VBox view;

    ManualPage(URI place, Consumer<URI> follow) {
        this.place = place;
        this.follow = follow;
        view = blocks(Manual.read(place));
        view.getStyleClass().add("manual");
    }

    Region view() {
        return view;
    }

    /** A heading, or the cells of a row. */
    List<Region> at(String anchor) {
        return anchors.getOrDefault(anchor, List.of());
    }

    private VBox blocks(Node parent) {
        return new VBox(10, childrenOf(parent).stream().map(this::block).toArray(Region[]::new));
    }

    private Region block(Node node) {
        return switch (node) {
            case Heading heading -> {
                Region line = flow(heading, "level-" + Math.min(3, heading.getLevel()));
                anchors.putIfAbsent(
                        plain(heading)
                                .toLowerCase(Locale.ROOT)
                                .replaceAll("[^\\p{L}\\p{N} _-]", "")
                                .replace(' ', '-'),
                        List.of(line));
                yield line;
            }
            case FencedCodeBlock code -> {
                // An area, so that commands can be copied from it.
                TextArea area = new TextArea(code.getLiteral().stripTrailing());
                area.setEditable(false);
                area.setPrefRowCount((int) code.getLiteral().lines().count());
                area.setMinHeight(Region.USE_PREF_SIZE);
                area.getStyleClass().add("mono");
                yield area;
            }
            case ListBlock list -> list(list);
            case TableBlock table -> table(table);
            default -> flow(node, "paragraph");
        };
    }

    private Region list(ListBlock list) {
        VBox items = new VBox(5);
        for (Node item : childrenOf(list)) {
            Label marker =
                    new Label(list instanceof OrderedList ? (items.getChildren().size() + 1) + "." : "•");
            marker.setMinWidth(20);
            VBox content = blocks(item);
            HBox.setHgrow(content, Priority.ALWAYS);
            items.getChildren().add(new HBox(marker, content));
        }
        return items;
    }

    private Region table(TableBlock table) {
        GridPane grid = new GridPane();
        List<List<Node>> rows = childrenOf(table).stream()
                .flatMap(part -> childrenOf(part).stream())
                .map(ManualPage::childrenOf)
                .toList();
        for (int row = 0; row < rows.size(); row++) {
            String style = row == 0 ? "head-cell" : "body-cell";
            List<Region> cells =
                    rows.get(row).stream().map(cell -> flow(cell, style)).toList();
            grid.addRow(row, cells.toArray(Region[]::new));
            for (Node part : childrenOf(rows.get(row).getFirst())) {
                if (part instanceof Code name) {
                    anchors.putIfAbsent(name.getLiteral(), cells);
                }
            }
        }
        // By the root of their longest text, so that a column of names keeps room beside one of sentences.
        double[] weights = new double[rows.getFirst().size()];
        for (List<Node> row : rows) {
            for (int column = 0; column < weights.length; column++) {
                weights[column] = Math.max(
                        weights[column],
                        Math.sqrt(Math.min(120, plain(row.get(column)).length() + 6)));
            }
        }
        double sum = Arrays.stream(weights).sum();
        for (double weight : weights) {
            ColumnConstraints column = new ColumnConstraints();
            column.setPercentWidth(100 * weight / sum);
            grid.getColumnConstraints().add(column);
        }
        return grid;
    }

    private Region flow(Node parent, String style) {
        TextFlow flow = new TextFlow(inline(parent, List.of()).toArray(javafx.scene.Node[]::new));
        flow.getStyleClass().add(style);
        return flow;
    }

    private Stream<javafx.scene.Node> inline(Node parent, List<String> styles) {
        return childrenOf(parent).stream().flatMap(node -> switch (node) {
            case org.commonmark.node.Text words -> Stream.of(text(words.getLiteral(), styles));
            case Code code -> Stream.of(text(code.getLiteral(), with(styles, "mono")));
            case SoftLineBreak _ -> Stream.of(text(" ", styles));
            case StrongEmphasis _, Emphasis _ -> inline(node, with(styles, "strong"));
            case Image picture -> picture(picture).stream();
            case Link link
            when Manual.find(resolve(link.getDestination())).isPresent() -> {
                Hyperlink button = new Hyperlink(plain(link));
                button.setOnAction(_ -> follow.accept(resolve(link.getDestination())));
                yield Stream.of(button);
            }
            default -> inline(node, styles);
        });
    }

    private Optional<javafx.scene.Node> picture(Image picture) {
        return Manual.find(resolve(picture.getDestination())).map(file -> {
            ImageView shown = new ImageView(file.toExternalForm());
            shown.setPreserveRatio(true);
            shown.setFitWidth(PICTURE_WIDTH);
            shown.setAccessibleText(plain(picture));
            return shown;
        });
    }

    private URI resolve(String link) {
        return place.resolve(link);
    }

    private static javafx.scene.Node text(String words, List<String> styles) {
        Text text = new Text(words);
        text.getStyleClass().addAll(with(styles, "words"));
        return text;
    }

    private static List<String> with(List<String> styles, String another) {
        return Stream.concat(styles.stream(), Stream.of(another)).toList();
    }

    private static String plain(Node parent) {
        StringBuilder words = new StringBuilder();
        childrenOf(parent)
                .forEach(part -> words.append(
                        switch (part) {
                            case org.commonmark.node.Text text -> text.getLiteral();
                            case Code code -> code.getLiteral();
                            case SoftLineBreak _ -> " ";
                            default -> plain(part);
                        }));
        return words.toString();
    }

    private static List<Node> childrenOf(Node parent) {
        return Stream.iterate(parent.getFirstChild(), Objects::nonNull, Node::getNext)
                .toList();
    }
}
