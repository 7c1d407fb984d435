package dev.millrace.connector.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Millrace;
import dev.millrace.api.MirrorPlan;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.PostgresServer;
import dev.millrace.testing.RawDbf;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.IndexTags;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** PostgreSQL feeds tables that a legacy program reads. */
class LegacyFolderTest {
    private static PostgresServer server;

    @TempDir
    Path home;

    private TestDatabase source;
    private Path folder;

    @BeforeAll
    static void start() {
        server = PostgresServer.start(false).logical();
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void makeBothEnds() throws IOException {
        source = server.newDatabase();
        folder = Files.createDirectory(home.resolve("legacy"));
    }

    @Test
    void aNewTableHasReadableNamesAKeyTagDatetimesAndTheChosenCodePage() throws IOException {
        source.execute(
                """
                CREATE TABLE orders (order_id int PRIMARY KEY, customer_name varchar(100), country char(2),
                  created_at timestamptz, "ShipPostalCode" varchar(10), delivery_address_1 text, delivery_address_2 text)""",
                "INSERT INTO orders VALUES (7, 'Müller', 'DE', '2024-12-31 23:59:59.999999+00', '89073', 'Straße 1', NULL)",
                "CREATE TABLE lines (order_id bigint, sku varchar(8), day date, PRIMARY KEY (order_id, sku, day))");
        try (MirrorRig rig = new MirrorRig(plan("cp850"))) {
            rig.assertEqual();
            source.execute(
                    "INSERT INTO orders (order_id, customer_name, created_at) VALUES (3, 'Größe', '2025-01-02 03:04:05.06+01')",
                    "UPDATE orders SET created_at = created_at - interval '1 microsecond'  WHERE order_id = 7",
                    "INSERT INTO lines VALUES (7, 'Ä1', '2025-01-01')");
            rig.assertEqual();
            assertThat(rig.engine.repairs().cutover(rig.name, List.of("*")).excluded())
                    .map(item -> item.kind() + " " + item.label())
                    .containsExactly("microseconds orders.created_at");
        }

        assertThat(schemaOf("orders").columns())
                .map(LegacyFolderTest::described)
                .containsExactly(
                        "ORDER_ID I4",
                        "CUSTO_NAME V100?",
                        "COUNTRY C2?",
                        "CREATED_AT T8?",
                        "SHIPOSCODE V10?",
                        "DEL_ADDR_1 M0?",
                        "DEL_ADDR_2 M0?");
        assertThat(TestTables.open(folder.resolve("orders.dbf")).rows())
                .containsExactly(
                        "7|Müller|DE|2024-12-31T23:59:59.999|89073|Straße 1|", "3|Größe||2025-01-02T02:04:05.06|||");
        assertThat(Files.readAllBytes(folder.resolve("orders.dbf"))[29]).isEqualTo((byte) 0x02);
        assertThat(textOf("orders.dbf", "IBM850")).contains("Müller");
        assertThat(tagsOf("orders")).containsExactly("ORDER_ID: ORDER_ID");
        assertThat(tagsOf("lines")).containsExactly("PK: STR(ORDER_ID,20)+PADR(SKU,8)+DTOS(DAY)");
    }

    @Test
    void columnsThatComeAndGoLeaveEveryValueUnderItsOwnField() throws IOException {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, shipment_date date, note varchar(5))",
                "INSERT INTO t VALUES (1, '2020-01-01', 'für')");
        try (MirrorRig rig = new MirrorRig(plan("cp850"))) {
            rig.assertEqual();
            source.execute(
                    "ALTER TABLE t ADD shipping_place varchar(9), ADD shipping_date date, ALTER note TYPE varchar(9)",
                    "UPDATE t SET shipping_date = '2021-02-02', shipping_place = 'Köln', note = 'überlänge'");
            rig.process();
            rig.engine.replication().approve(rig.name);
            rig.assertEqual();
        }

        assertThat(schemaOf("t").columns())
                .map(LegacyFolderTest::described)
                .containsExactly("ID I4", "SHIPM_DATE D8?", "NOTE V9?", "SHIP_PLACE V9?", "SHIPP_DATE D8?");
        assertThat(TestTables.open(folder.resolve("t.dbf")).rows())
                .containsExactly("1|2020-01-01|überlänge|Köln|2021-02-02");
        assertThat(tagsOf("t")).containsExactly("ID: ID");
    }

    @Test
    void anUnmarkedTableTakesUmlautsOnceItsCodePageIsGiven() throws IOException {
        new RawDbf(3).field("CODE", 'C', 4).field("NAME", 'C', 10).write(folder.resolve("people.dbf"));
        source.execute(
                "CREATE TABLE people (code varchar(4) PRIMARY KEY, name varchar(10))",
                "INSERT INTO people VALUES ('a', 'Müller')");
        try (MirrorRig rig = new MirrorRig(plan(""))) {
            Problem stop = rig.stop();
            assertThat(stop.code()).isEqualTo(Code.UNKNOWN_CODE_PAGE);
            assertThat(stop.remedy()).contains("--target-encoding");
        }
        for (String encoding : List.of("cp850", "")) {
            try (MirrorRig rig = new MirrorRig(plan(encoding))) {
                source.execute("UPDATE people SET name = name || 'ö'");
                rig.assertEqual();
            }
        }

        assertThat(textOf("people.dbf", "IBM850")).contains("a   Mülleröö");
    }

    @Test
    void checkCountsTheValuesThatTheChosenCodePageLacks() {
        source.execute(
                "CREATE TABLE t (id int PRIMARY KEY, name varchar(9), story text, seen timestamp)",
                "INSERT INTO t VALUES (1, 'Müller', 'Łódź'), (2, 'Łódź', 'ü'), (3, 'Київ', NULL)");
        CheckReport report = Millrace.load().check(plan("cp850"));

        assertThat(report.findings())
                .map(finding -> finding.column() + " " + finding.problem().code() + " " + finding.count())
                .containsExactlyInAnyOrder(
                        "NAME VALUE_DOES_NOT_FIT 2", "STORY VALUE_DOES_NOT_FIT 1", " LOSSY_CONVERSION 0");
    }

    private MirrorPlan plan(String encoding) {
        return MirrorRig.plan(home, source.address(), folder.toString(), false).toBuilder()
                .targetEncoding(encoding)
                .build();
    }

    private TableSchema schemaOf(String table) {
        return TestTables.open(folder.resolve(table + ".dbf")).reader().schema();
    }

    private List<String> tagsOf(String table) throws IOException {
        Disk disk = new LocalDisk();
        try (TableFile file = TableFile.open(disk, folder.resolve(table + ".dbf"), Disk.Access.READ, table, "")) {
            List<TagDefinition> tags = IndexTags.describe(disk, file);
            return tags.stream().map(tag -> tag.name() + ": " + tag.key()).toList();
        }
    }

    private String textOf(String file, String charset) throws IOException {
        return new String(Files.readAllBytes(folder.resolve(file)), Charset.forName(charset));
    }

    private static String described(Column column) {
        return column.name() + " " + column.nativeType().charAt(0) + column.length() + (column.nullable() ? "?" : "");
    }
}
