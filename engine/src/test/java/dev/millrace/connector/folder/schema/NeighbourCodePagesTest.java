package dev.millrace.connector.folder.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SubscriptionStatus;
import dev.millrace.api.TableEntry;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NeighbourCodePagesTest {
    private static final int CODE_PAGE_MARK = 29;

    @TempDir
    Path home;

    private Path shop;

    @BeforeEach
    void makeFolder() throws IOException {
        shop = Files.createDirectory(home.resolve("shop"));
    }

    @Test
    void aTableThatIsAddedByHandGoesByThoseThatStateNoneEither() throws Exception {
        table("clients", "IBM850", false);
        table("prices", "windows-1252", true);
        try (Engine engine = mirror(Map.of("clients", "cp850"))) {
            table("towns", "IBM850", false);
            add(engine, "towns");

            assertThat(engine.replication().process().subscriptions().getFirst().state())
                    .isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
            assertThat(names("towns")).containsExactly("Müller");
        }
    }

    @Test
    void aTableThatJoinsAMirrorGoesByItsNeighboursMarksAndOneWithAMarkByItsOwn() throws Exception {
        table("clients", "IBM850", true);
        mirror(Map.of()).close();
        table("towns", "IBM850", false);
        table("prices", "windows-1252", true);

        mirror(Map.of()).close();

        assertThat(names("towns")).containsExactly("Müller");
        assertThat(names("prices")).containsExactly("Müller");
    }

    @Test
    void whereTheNeighboursDisagreeTheTableWaitsForItsSettingWhileTheOthersFlow() throws Exception {
        TestTables clients = table("clients", "IBM850", true);
        table("prices", "windows-1252", true);
        try (Engine engine = mirror(Map.of())) {
            table("towns", "IBM850", false);
            add(engine, "towns");
            engine.replication().process();
            clients.append(2, "Ada");

            assertThat(engine.replication().process().subscriptions().getFirst().state())
                    .isNotEqualTo(SubscriptionStatus.State.CAUGHT_UP);
            assertThat(names("clients")).containsExactly("Müller", "Ada");

            engine.setup().apply(new Edit.AlterTable("towns", new TableEntry("towns", "shop/towns.dbf", "cp850")));
            assertThat(engine.replication().process().subscriptions().getFirst().state())
                    .isEqualTo(SubscriptionStatus.State.CAUGHT_UP);
            assertThat(names("towns")).containsExactly("Müller");
        }
    }

    private TestTables table(String name, String codePage, boolean marked) throws IOException {
        Path file = shop.resolve(name + ".dbf");
        TableSchema schema = new TableSchema(
                name, TestTables.schema(name, "ID N5, NAME C10").columns(), List.of(), codePage, Map.of());
        TestTables table = TestTables.create(new LocalDisk(), file, schema);
        table.append(1, "Müller");
        byte[] bytes = Files.readAllBytes(file);
        assertThat(bytes[CODE_PAGE_MARK]).isNotZero();
        bytes[CODE_PAGE_MARK] = marked ? bytes[CODE_PAGE_MARK] : 0;
        Files.write(file, bytes);
        return table;
    }

    private Engine mirror(Map<String, String> encodings) {
        Engine engine = Millrace.load()
                .mirror(MirrorPlan.builder(shop.toString(), "sqlite:" + home.resolve("copy.db"))
                        .dictionary(home.resolve("shop.add"))
                        .tables(List.of("*"))
                        .tableEncodings(encodings)
                        .build())
                .engine();
        engine.replication().process();
        return engine;
    }

    private static void add(Engine engine, String table) {
        String publication =
                engine.setup().definitions().publications().getFirst().name();
        engine.setup().apply(new Edit.AddTable(new TableEntry(table, "shop/" + table + ".dbf", "")));
        engine.setup().apply(new Edit.CreateArticle(Article.of(publication, table, List.of("ID"))));
    }

    private List<String> names(String table) throws SQLException {
        List<String> names = new ArrayList<>();
        try (Connection copy = DriverManager.getConnection("jdbc:sqlite:" + home.resolve("copy.db"));
                Statement statement = copy.createStatement();
                ResultSet rows = statement.executeQuery("SELECT name FROM " + table + " ORDER BY id")) {
            while (rows.next()) {
                names.add(rows.getString(1));
            }
        }
        return names;
    }
}
