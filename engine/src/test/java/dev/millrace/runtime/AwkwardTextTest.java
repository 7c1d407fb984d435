package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.Edit;
import dev.millrace.api.Millrace;
import dev.millrace.api.Publication;
import dev.millrace.api.Receiver;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Events;
import dev.millrace.testing.KafkaBroker;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users' text stays text in every kind of target, as a name and as a value. */
class AwkwardTextTest {
    private static final List<String> VALUES = List.of(
            "it's \"so\" `x`",
            "'); DROP TABLE t; --",
            "../../x",
            "=cmd|' /C calc'!A0",
            "a\r\nb\n\tc",
            "\\N",
            "\\.",
            "{a,\"b\"}",
            "NULL",
            "50%_?$1",
            "Ζωή Иван 顧客 مرحبا 😀",
            "\u2028\u001b[2J");
    private static final List<String> FILE_NAMES = List.of("it's `x`; --", "=cmd", "İLLER", "顧客");
    private static final String COLUMN = "\"a\" `b` '?' ../=ü";

    @TempDir
    Path home;

    private final KafkaBroker broker = KafkaBroker.shared();
    private final String prefix = broker.newPrefix();
    private String usualHome;
    private Rig rig;
    private TestTables source;
    private Receiver receiver;
    private Map<String, TestDatabase> databases;

    @BeforeEach
    void publishATable() {
        rig = new Rig(home.resolve("site"));
        source = TestTables.create(
                new LocalDisk(),
                rig.dictionary().resolveSibling("t.dbf"),
                TestTables.schema("t", "ID C60, BODY M").withCharset("UTF-8"));
        rig.engine().setup().apply(new Edit.AddTable(new TableEntry("t", "t.dbf", "UTF-8")));
        usualHome = System.getProperty("millrace.home", "");
        System.setProperty("millrace.home", home.resolve("data").toString());
        receiver = Millrace.load()
                .receive(
                        home.resolve("site/branch").toString(),
                        "",
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                        false);
        databases = Stream.of(TestDatabase.Kind.values())
                .collect(Collectors.toMap(Enum::name, kind -> kind.create(home.resolve("site"))));
    }

    @AfterEach
    void close() {
        System.setProperty("millrace.home", usualHome);
        rig.close();
        receiver.close();
    }

    @Test
    void awkwardValuesArriveUnderAwkwardNamesByLoadAndByChange() {
        FILE_NAMES.forEach(name -> publish(Rig.PUBLICATION, name, Map.of()));
        VALUES.forEach(value -> source.append(value, value));
        subscribeTheFileless();
        rig.subscribeFolder("folder");
        rig.subscribe("branch", receiver.address());
        rig.settle();

        VALUES.forEach(value -> source.append("+" + value, value));
        IntStream.range(0, VALUES.size())
                .forEach(i -> source.update(i + 1, "BODY", VALUES.reversed().get(i)));
        source.delete(2);
        rig.settle();

        assertThat(source.rows()).hasSize(2 * VALUES.size() - 1);
        FILE_NAMES.forEach(this::assertTheFilelessHold);
        for (String folder : List.of("folder", "branch")) {
            assertThat(FILE_NAMES)
                    .allSatisfy(name -> assertThat(TestTables.open(
                                            new LocalDisk(),
                                            home.resolve("site/%s/%s.dbf".formatted(folder, name)),
                                            "UTF-8")
                                    .rows())
                            .containsExactlyInAnyOrderElementsOf(source.rows()));
            assertThat(rig.repairs().compare(folder).differenceCount()).isZero();
        }
    }

    @Test
    void aNameThatNoFileMayHaveIsRefusedByFoldersAndKeptByTheRest() throws IOException {
        List<String> names = List.of("../out", "..\\out", "a\nb", "\"q\"");
        source.append("key", "body");
        for (String name : names) {
            String own = "p" + names.indexOf(name);
            publish(Rig.PUBLICATION, name, Map.of("BODY", COLUMN));
            rig.engine().setup().apply(new Edit.CreatePublication(new Publication(own, "", true)));
            publish(own, name, Map.of());
            rig.engine().setup().apply(new Edit.CreateSubscription(Subscription.of("folder " + own, own, "../folder")));
            rig.engine()
                    .setup()
                    .apply(new Edit.CreateSubscription(Subscription.of("branch " + own, own, receiver.address())));
        }
        subscribeTheFileless();

        assertThat(rig.engine().replication().process().subscriptions())
                .filteredOn(status -> status.problem() != null)
                .hasSize(2 * names.size())
                .allSatisfy(status -> assertThat(status.problem().message()).contains("cannot be the name of a file"));
        names.forEach(this::assertTheFilelessHold);
        try (Stream<Path> tree = Files.walk(home)) {
            assertThat(tree.filter(file -> file.toString().endsWith(".dbf"))).containsExactly(source.file());
        }
    }

    private void publish(String publication, String name, Map<String, String> renames) {
        String article = "a" + Integer.toHexString(name.hashCode());
        rig.engine()
                .setup()
                .apply(new Edit.CreateArticle(new Article(
                        publication,
                        article,
                        "t",
                        name,
                        List.of("ID"),
                        "",
                        true,
                        new Article.Columns(List.of(), List.of(), renames, List.of()),
                        Article.Merging.NONE,
                        ConflictRule.DEFAULT,
                        Direction.BOTH,
                        Map.of(),
                        false)));
    }

    private void subscribeTheFileless() {
        databases.forEach((name, database) -> rig.subscribe(name, database.address()));
        rig.subscribe("kafka", broker.address(prefix));
        rig.subscribe("lines", "jsonl:../events.jsonl");
    }

    private void assertTheFilelessHold(String table) {
        String quoted = '"' + table.replace('İ', 'i').toLowerCase(Locale.ROOT).replace("\"", "\"\"") + '"';
        databases.forEach((name, database) -> {
            assertThat(database.query("SELECT * FROM " + quoted))
                    .as(name)
                    .containsExactlyInAnyOrderElementsOf(source.rows());
            assertThat(rig.repairs().compare(name).differenceCount()).isZero();
        });
        String topic = prefix + "."
                + Pattern.compile("[^\\w.-]")
                        .matcher(table)
                        .replaceAll(
                                found -> "_u%04x".formatted((int) found.group().charAt(0)));
        List<JsonNode> lines = Events.inFile(home.resolve("site/events.jsonl")).stream()
                .filter(event -> event.at("/source/table").asText().equals(table))
                .toList();
        assertThat(List.of(lines, broker.events(topic)))
                .allSatisfy(
                        events -> assertThat(Events.rows(events)).containsExactlyInAnyOrderElementsOf(source.rows()));
    }
}
