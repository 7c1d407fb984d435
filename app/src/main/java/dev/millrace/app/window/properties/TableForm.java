package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableReader;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.TableSchema;
import java.util.List;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

final class TableForm extends Form<TableEntry> {
    final StringProperty path = new SimpleStringProperty("");
    final StringProperty encoding = new SimpleStringProperty("");
    final StringProperty facts = new SimpleStringProperty("");

    TableForm(Workspace workspace, Item item) {
        super(workspace, item);
        track(name, path, encoding);
    }

    @Override
    TableEntry stored(Definitions all) {
        return all.table(item.name()).orElseThrow();
    }

    @Override
    void load(TableEntry table) {
        name.set(table.name());
        path.set(table.path());
        encoding.set(table.encoding());
        Background.run(
                () -> {
                    TableReader reader = dictionary.engine().tables().reader(table.name());
                    TableSchema schema = reader.schema();
                    return text(
                            "table.facts",
                            reader.recordCount(),
                            schema.columns().size(),
                            schema.charset().isEmpty()
                                    ? text("table.noCodePage")
                                    : text("table.codePage", schema.charset()));
                },
                facts::set,
                failure -> facts.set(failure.toString()));
    }

    @Override
    TableEntry value() {
        return new TableEntry(name.get().strip(), path.get().strip(), encoding.get());
    }

    @Override
    List<Edit> edits(TableEntry table) {
        return List.of(new Edit.AlterTable(item.name(), table));
    }

    @Override
    Item itemOf(TableEntry table) {
        return Item.of(dictionary, table);
    }
}
