package dev.millrace.app.window.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.millrace.api.QueueReader;
import dev.millrace.app.window.ui.Cells;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.ListView;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/** A record's bytes, sixteen to a line, coloured by field. The chosen field is marked. */
final class HexView {
    private static final int PER_LINE = 16;
    private static final int COLOURS = 4;

    private final ListView<Integer> lines;
    private byte[] bytes = new byte[0];
    private List<QueueReader.Field> fields = List.of();
    private QueueReader.@Nullable Field marked;

    HexView(ListView<Integer> lines) {
        this.lines = lines;
        Cells.draw(lines, (cell, offset) -> cell.setGraphic(line(offset)));
    }

    void show(QueueReader.@Nullable Detail detail) {
        bytes = detail == null ? new byte[0] : HexFormat.of().parseHex(detail.hex());
        fields = detail == null ? List.of() : detail.fields();
        marked = null;
        lines.getItems()
                .setAll(IntStream.range(0, Math.ceilDiv(bytes.length, PER_LINE))
                        .mapToObj(line -> line * PER_LINE)
                        .toList());
        lines.refresh();
    }

    void mark(QueueReader.@Nullable Field field) {
        marked = field;
        lines.refresh();
        if (field != null) {
            lines.scrollTo(Math.max(0, field.start() / PER_LINE - 1));
        }
    }

    private Node line(int offset) {
        HBox line = new HBox(piece("%04X  ".formatted(offset), "hint"));
        int end = Math.min(bytes.length, offset + PER_LINE);
        for (int at = offset; at < offset + PER_LINE; at++) {
            int field = fieldAt(at);
            Label one = piece(
                    at < end ? "%02X".formatted(bytes[at]) : "",
                    field < 0 ? "hint" : fields.get(field).equals(marked) ? "marked" : "field-" + field % COLOURS);
            one.getStyleClass().add("byte");
            line.getChildren().add(one);
        }
        line.getChildren()
                .add(piece(
                        "  " + new String(bytes, offset, end - offset, ISO_8859_1).replaceAll("[^ -~]", "·"), "hint"));
        return line;
    }

    private int fieldAt(int at) {
        return IntStream.range(0, fields.size())
                .filter(i -> at >= fields.get(i).start()
                        && at < fields.get(i).start() + fields.get(i).length())
                .max()
                .orElse(-1);
    }

    private static Label piece(String characters, String style) {
        Label label = new Label(characters);
        label.setMinWidth(Region.USE_PREF_SIZE);
        label.getStyleClass().add(style);
        return label;
    }
}
