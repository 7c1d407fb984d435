package dev.millrace.flashback;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.api.Rewind;
import dev.millrace.api.Status;
import dev.millrace.api.TableEntry;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories of three tables, rewound to every commit and compared with a model that never sees the engine. */
class RewindPropertyTest {
    private static final int STEPS = 14;

    @TempDir
    Path home;

    /** A table as a legacy program keeps it, and the same in memory. A null record is a deleted one. */
    private static final class Modelled {
        final String name;
        final Path file;
        final boolean keyed;
        final Map<String, String> columns = new LinkedHashMap<>();
        final List<Map<String, String>> records = new ArrayList<>();
        TestTables table;
        int lastId;

        Modelled(Path folder, String name, boolean keyed, String... specs) {
            this.name = name;
            this.keyed = keyed;
            file = folder.resolve(name + ".dbf");
            Stream.of(specs).forEach(spec -> columns.put(spec.split(" ", -1)[0], spec));
            rewrite();
        }

        List<String> state() {
            return Stream.concat(
                            Stream.of(String.join(",", columns.keySet())),
                            records.stream()
                                    .filter(Objects::nonNull)
                                    .map(record -> String.join("|", valuesOf(record)))
                                    .sorted())
                    .toList();
        }

        List<String> valuesOf(Map<String, String> record) {
            return columns.keySet().stream()
                    .map(column -> record.getOrDefault(column, ""))
                    .toList();
        }

        /** As a restructure does, which packs the table too. */
        void rewrite() {
            records.removeIf(Objects::isNull);
            for (String extension : List.of(".dbf", ".fpt", ".dbt")) {
                file.resolveSibling(name + extension).toFile().delete();
            }
            table = TestTables.create(file, String.join(", ", columns.values()));
            records.forEach(record -> table.appendAll(List.of(valuesOf(record))));
        }

        void append(Random random, String id) {
            Map<String, String> record = new HashMap<>();
            columns.keySet().forEach(column -> record.put(column, column.equals("ID") ? id : text(random, column)));
            records.add(record);
            table.appendAll(List.of(valuesOf(record)));
        }

        void set(int index, String column, String value) {
            records.get(index).put(column, value);
            table.update(index + 1, column, value);
        }

        String text(Random random, String column) {
            int length = columns.get(column).endsWith(" M") ? random.nextInt(3) * 700 : random.nextInt(5);
            return random.ints(length, 'a', 'z').mapToObj(Character::toString).collect(Collectors.joining());
        }

        void act(Random random) {
            List<Integer> live = IntStream.range(0, records.size())
                    .filter(index -> records.get(index) != null)
                    .boxed()
                    .toList();
            List<String> others = columns.keySet().stream()
                    .filter(column -> !column.equals("ID"))
                    .toList();
            String column = others.get(random.nextInt(others.size()));
            int one = live.isEmpty() ? -1 : live.get(random.nextInt(live.size()));
            switch (one < 0 ? 0 : random.nextInt(20)) {
                case 0, 1, 2, 3, 4 -> append(random, Integer.toString(++lastId));
                case 5, 6, 7 -> set(one, column, text(random, column));
                case 8 -> live.forEach(index -> set(index, column, "all"));
                case 9 -> set(one, "ID", Integer.toString(++lastId));
                case 10 -> {
                    int other = live.get(random.nextInt(live.size()));
                    String id = records.get(one).get("ID");
                    set(one, "ID", records.get(other).get("ID"));
                    set(other, "ID", id);
                }
                case 11, 12, 13 -> {
                    String id = records.set(one, null).get("ID");
                    table.delete(one + 1);
                    if (random.nextBoolean()) {
                        append(random, id);
                    }
                }
                case 14, 15 -> {
                    records.removeIf(Objects::isNull);
                    table.pack();
                }
                case 16 -> {
                    records.clear();
                    table.zap();
                }
                default -> restructure(random, column, others.size());
            }
        }

        private void restructure(Random random, String column, int others) {
            switch (random.nextInt(4)) {
                case 0 -> columns.putIfAbsent("X" + lastId, "X" + lastId + " C6");
                case 1 -> columns.put(column, column + " C15");
                case 2 -> columns.put(column, column + " C4");
                default -> columns.keySet().removeIf(each -> each.equals(column) && others > 1);
            }
            int width = columns.getOrDefault(column, " M").endsWith(" M")
                    ? Integer.MAX_VALUE
                    : Integer.parseInt(columns.get(column).replaceAll(".* C", ""));
            records.stream().filter(Objects::nonNull).forEach(record -> {
                record.keySet().retainAll(columns.keySet());
                record.computeIfPresent(column, (_, value) -> value.substring(0, Math.min(width, value.length())));
            });
            rewrite();
        }
    }

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("millrace.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyCommitOfARandomHistoryComesBack(long seed) throws IOException {
        Random random = new Random(seed);
        try (Rig rig = new Rig(home)) {
            Path folder = rig.dictionary().getParent();
            List<Modelled> tables = List.of(
                    new Modelled(folder, "customers", true, "ID N5", "NAME C8", "CITY C6"),
                    new Modelled(folder, "notes", true, "ID C5", "TITLE C8", "BODY M"),
                    new Modelled(folder, "journal", false, "ID N5", "LINE C8"));
            for (Modelled table : tables) {
                IntStream.range(0, 6).forEach(_ -> table.append(random, Integer.toString(++table.lastId)));
                rig.engine()
                        .setup()
                        .apply(List.of(
                                new Edit.AddTable(new TableEntry(table.name, table.name + ".dbf", "")),
                                new Edit.CreateArticle(Article.of(
                                        Rig.PUBLICATION, table.name, List.of(table.keyed ? "ID" : "_recno")))));
            }
            NavigableMap<Long, List<List<String>>> states = new TreeMap<>();
            for (int step = 0; step <= STEPS; step++) {
                states.put(
                        capture(rig.engine()),
                        tables.stream().map(Modelled::state).toList());
                for (int acts = step == STEPS ? 0 : 1 + random.nextInt(5); acts > 0; acts--) {
                    tables.get(random.nextInt(tables.size())).act(random);
                }
                if (random.nextInt(6) == 0) {
                    rig.restart();
                }
            }
            // The past needs no source.
            for (Modelled table : tables) {
                Files.delete(table.file);
            }
            rig.restart();

            for (Map.Entry<Long, List<List<String>>> state : states.entrySet()) {
                Path into = home.resolve("at-" + state.getKey());
                Rewind.Report report = Rewinds.to(rig.engine(), state.getKey(), into.toString());

                assertThat(report.moment().lsn()).isEqualTo(state.getKey());
                assertThat(tables.stream().map(table -> stateOf(into.resolve(table.name + ".dbf"))))
                        .as("seed %d at LSN %d", seed, state.getKey())
                        .containsExactlyElementsOf(state.getValue());
            }
        }
    }

    /** Says yes to each question, as a DBA who did all this on purpose. */
    private static long capture(Engine engine) {
        Status status = engine.replication().process();
        for (int round = 0; round < 3 && !status.source().troubles().isEmpty(); round++) {
            engine.replication().approve("");
            status = engine.replication().process();
        }
        assertThat(status.source().troubles()).isEmpty();
        return status.lsn();
    }

    private static List<String> stateOf(Path file) {
        TestTables table = TestTables.open(file);
        return Stream.concat(
                        Stream.of(String.join(",", table.reader().schema().columnNames())),
                        table.rows().stream().sorted())
                .toList();
    }
}
