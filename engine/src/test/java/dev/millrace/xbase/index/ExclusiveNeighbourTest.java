package dev.millrace.xbase.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.disk.FileInUseException;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.TestTables;
import dev.millrace.testing.WatchedDisk;
import dev.millrace.xbase.expression.eval.Collations;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.IndexFinder;
import dev.millrace.xbase.index.survey.LongFieldNames;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On Windows and on shares, a file that another program has exclusively cannot be opened at all. */
class ExclusiveNeighbourTest {
    @TempDir
    Path folder;

    @BeforeEach
    void twoTablesWhoseKeysAreAlike() throws IOException {
        for (String name : List.of("orders", "customer")) {
            TestTables table = TestTables.create(folder.resolve(name + ".dbf"), "ID N5");
            table.append(1);
            table.append(2);
        }
        index("orders", "ord1.ntx");
        index("customer", "cust1.ntx");
        index("customer", "customer_id.ntx");
    }

    @Test
    void aTableKeepsItsIndexesWhileAnotherIsReindexed() throws IOException {
        assertThat(indexesOfOrdersWhileInUse("customer.dbf")).containsExactly("ord1.ntx");
        assertThat(indexesOfOrdersWhileInUse("customer.dbf", "cust1.ntx", "customer_id.ntx"))
                .containsExactly("ord1.ntx");
    }

    @Test
    void anIndexThatMayBeOursIsWaitedFor() throws IOException {
        assertWaits("ord1.ntx");
        assertWaits("ord1.ntx", "customer.dbf");
        index("orders", "by_id.ntx");
        assertWaits("customer.dbf");
    }

    private void assertWaits(String... inUse) {
        assertThatThrownBy(() -> indexesOfOrdersWhileInUse(inUse))
                .isInstanceOfSatisfying(
                        ProblemException.class, e -> assertThat(e.code()).isEqualTo(Code.TABLE_LOCKED));
    }

    private List<String> indexesOfOrdersWhileInUse(String... inUse) throws IOException {
        Disk disk = WatchedDisk.of((file, _) -> {
            if (List.of(inUse).contains(String.valueOf(file.getFileName()))) {
                throw new FileInUseException(file);
            }
        });
        try (TableFile orders = TableFile.open(disk, folder.resolve("orders.dbf"), Disk.Access.READ, "orders", "")) {
            return new IndexFinder(disk, folder)
                    .writableFilesOf(orders).stream()
                            .map(file -> String.valueOf(file.getFileName()))
                            .toList();
        }
    }

    private void index(String table, String file) throws IOException {
        Disk disk = new LocalDisk();
        TagDefinition tag =
                new TagDefinition(file, "ID", "ID", "", TagDefinition.Kind.PLAIN, false, 5, 0, List.of(), List.of());
        try (TableFile open = TableFile.open(disk, folder.resolve(table + ".dbf"), Disk.Access.READ, table, "")) {
            new IndexBuilder(disk, open, new LongFieldNames(open, List.of()))
                    .create(folder.resolve(file), List.of(tag), Collations.BYTES);
        }
    }
}
