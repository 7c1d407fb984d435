package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Millrace;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import javafx.scene.control.TableCell;
import org.junit.jupiter.api.Test;

class TableViewTest extends AtTheWindow {
    @Test
    void rowsAreSortedAndFoundAndAnEditReachesTheRightRecord() {
        openReplicatingToSqlite();
        dba.chooses("Browse rows", "customers").sees("3 records", "text(20)");

        dba.clicks("lines:CITY").sees("3 rows");
        dba.waitsUntil("sorted", () -> shownUnder("CITY").equals(List.of("Gent", "Köln", "Lyon")));
        dba.clicks("lines:CITY");
        dba.waitsUntil("reversed", () -> shownUnder("CITY").equals(List.of("Lyon", "Köln", "Gent")));
        dba.fills("#find", "KÖL").sees("1 row,").edits("lines:Köln", "Bonn").clicks("Commit");

        dba.sees("No row matches");
        assertThat(customers.rows().getLast()).contains("Hilltop Canteen", "Bonn");
    }

    @Test
    void theStructureListsFoxProsTags() throws IOException {
        Path legacy = Shared.copy("tables/public/vfp-contacts", folder.resolve("contacts"));
        Millrace.load().create(legacy.resolve("contacts.add"), legacy).close();

        dba.opens(legacy.resolve("contacts.add"))
                .chooses("Browse rows", "calls")
                .clicks("Structure")
                .sees("TEXT(254)")
                .clicks("Indexes")
                .sees("CALL_ID", "calls.CDX", "candidate")
                .pictured("table-structure");
    }

    private List<String> shownUnder(String column) {
        return dba.onFx(() -> dba.inSight()
                .filter(node -> node instanceof TableCell<?, ?> cell
                        && !cell.isEmpty()
                        && cell.getTableColumn().getText().equals(column))
                .map(node -> (TableCell<?, ?>) node)
                .sorted((one, other) -> one.getIndex() - other.getIndex())
                .map(TableCell::getText)
                .toList());
    }
}
