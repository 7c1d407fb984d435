package dev.millrace.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.millrace.api.Article;
import dev.millrace.api.Edit;
import dev.millrace.api.Flashback.Span;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.PointInTime;
import dev.millrace.api.Undo;
import dev.millrace.testing.Rig;
import dev.millrace.testing.TestTables;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Undo in a folder, whose copy must follow with no question asked. */
class UndoTest {
    private static final int ROWS = 300;

    @TempDir
    Path home;

    private Rig rig;
    private TestTables items;
    private List<String> original;
    private long start;

    @BeforeEach
    void load() {
        rig = new Rig(home);
        items = rig.published("items", "ID N6, NAME C12, QTY N5, NOTE M");
        items.appendAll(IntStream.rangeClosed(1, ROWS)
                .mapToObj(id -> List.of(id, "item " + id, id, "note " + id))
                .toList());
        rig.subscribeFolder("copy");
        start = settle();
        original = items.rows();
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void itGoesCellByCellAndCanBeUndone() {
        IntStream.rangeClosed(1, ROWS).forEach(record -> {
            items.update(record, "QTY", 0);
            items.update(record, "NOTE", "gone");
        });
        long end = settle();
        items.update(1, "NAME", "renamed");
        items.update(2, "QTY", 7);
        items.delete(3);
        items.update(4, "ID", 4000);
        items.append(5000, "new", 0, "gone");
        List<String> harmed = items.rows();

        Undo.Report preview = rig.engine().flashback().undo(span(start, end)).preview();
        assertThat(items.rows()).isEqualTo(harmed);
        Undo.Report report = undo(start, end);

        assertThat(report.tables())
                .isEqualTo(preview.tables())
                .containsExactly(new Undo.TableCounts("items", 0, 299, 0, 2));
        assertThat(report.left())
                .extracting(Undo.Left::key, Undo.Left::column)
                .containsExactlyInAnyOrder(tuple("ID=2", "QTY"), tuple("ID=3", ""));
        assertThat(items.rows())
                .startsWith("1|renamed|1|note 1", "2|item 2|7|note 2", "4000|item 4|4|note 4", "5|item 5|5|note 5")
                .endsWith("5000|new|0|gone");
        assertThat(rig.engine().monitor().eventsAfter(0, 1000))
                .filteredOn(event -> event.kind() == LoggedEvent.Kind.UNDO)
                .allMatch(event -> event.user().equals(System.getProperty("user.name")))
                .last()
                .satisfies(event -> assertThat(event.message()).contains("299 updated"));
        assertThat(undo(start, end).applied()).isEmpty();

        assertThat(report.applied()).hasSize(1);
        rig.engine().flashback().undo(report.applied().getFirst()).apply();
        assertThat(items.rows()).isEqualTo(harmed);
    }

    @Test
    void deletedRowsComeBackInTheirRecordsOrAfterAPackAsNewOnes() {
        IntStream.rangeClosed(1, 20).forEach(items::delete);
        long end = settle();
        Undo.Report report = undo(start, end);
        assertThat(items.rows()).isEqualTo(original);

        rig.engine().flashback().undo(report.applied().getFirst()).apply();
        items.pack();
        items.append(7, "another", 1, "");
        report = undo(start, end);

        assertThat(report.left()).extracting(Undo.Left::key).containsExactly("ID=7");
        assertThat(items.rows()).hasSize(ROWS).contains("1|item 1|1|note 1", "7|another|1|");
    }

    @Test
    void aZapThatIsHeldMustBeApprovedFirst() {
        items.zap();
        rig.process("copy");
        assertThatThrownBy(() -> undo(start, start)).hasMessageContaining("not in the history yet");

        rig.engine().replication().approve("");
        undo(start, settle());
        assertThat(items.rows()).containsExactlyInAnyOrderElementsOf(original);
    }

    @Test
    void aDoubleImportGoesWithNoQuestionButForTheRowThatWasEdited() {
        items.appendAll(IntStream.rangeClosed(1001, 1900)
                .mapToObj(id -> List.of(id, "twice", 1, ""))
                .toList());
        long end = settle();
        items.update(ROWS + 1, "QTY", 2);

        assertThat(undo(start, end).tables()).containsExactly(new Undo.TableCounts("items", 0, 0, 899, 1));
        assertThat(items.rows()).hasSize(ROWS + 1).containsAll(original);
    }

    @Test
    void itTellsOfChangesThatTheSpanJustMisses() {
        items.update(1, "QTY", 0);
        items.update(2, "QTY", 0);
        Span beforeCapture = new Span(
                new PointInTime.Lsn(start), new PointInTime.Time(Instant.now().plusMillis(1)), List.of());
        Rig.await(
                "the span has ended",
                () -> Instant.now()
                        .isAfter(((PointInTime.Time) beforeCapture.to()).time().plusMillis(2)));

        assertThat(rig.engine().flashback().undo(beforeCapture).preview().notes())
                .singleElement()
                .asString()
                .contains("leaves out 2 changes that capture saw only just now");
        long end = settle();
        assertThat(rig.engine().flashback().undo(span(start, end)).preview().notes())
                .isEmpty();
        assertThat(rig.engine().flashback().undo(span(start, end - 2)).preview().notes())
                .singleElement()
                .asString()
                .contains("leaves out 1 change of it", "ends at LSN " + end);
    }

    @Test
    void keysThatWereAllShiftedGoBack() {
        IntStream.rangeClosed(1, ROWS).forEach(record -> items.update(record, "ID", record + 1));
        long end = settle();

        Undo.Report report = undo(start, end);

        assertThat(report.left()).isEmpty();
        assertThat(items.rows()).containsExactlyInAnyOrderElementsOf(original);
        assertThat(report.applied()).hasSize(1);
    }

    @Test
    void aTableThatGoesByRecordNumberIsUndoneInPlaceAndRefusedAcrossAPack() {
        TestTables log = rig.table("log", "TEXT C10");
        List.of("a", "b", "c").forEach(log::append);
        rig.engine().setup().apply(new Edit.CreateArticle(Article.of(Rig.PUBLICATION, "log", List.of("_recno"))));
        long before = settle();
        log.delete(1);
        log.update(2, "TEXT", "x");
        log.append("d");
        long end = settle();

        Undo.Report report = undo(before, end);
        assertThat(log.rows()).containsExactly("a", "b", "c");

        log.delete(1);
        log.pack();
        assertThatThrownBy(() -> rig.engine()
                        .flashback()
                        .undo(report.applied().getFirst())
                        .apply())
                .hasMessageContaining("record number");
        assertThat(log.rows()).containsExactly("b", "c");
    }

    @Test
    void undoingAllOfARandomHistoryGivesTheFirstRows() {
        Random random = new Random(17);
        for (int round = 0; round < 6; round++) {
            long before = settle();
            for (int step = 0; step < 60; step++) {
                editAtRandom(random);
                if (random.nextInt(12) == 0) {
                    settle();
                }
            }
            Undo.Report report = undo(before, settle());

            assertThat(report.left()).isEmpty();
            assertThat(items.rows()).containsExactlyInAnyOrderElementsOf(original);
        }
    }

    private void editAtRandom(Random random) {
        List<Long> live = items.reader().read(1, Integer.MAX_VALUE).stream()
                .filter(entry -> !entry.deleted() && ((Number) entry.row().value("ID")).intValue() <= 12)
                .map(entry -> entry.number())
                .toList();
        List<Integer> free = IntStream.rangeClosed(-3, 12)
                .filter(id -> items.rows().stream().noneMatch(row -> row.startsWith(id + "|")))
                .boxed()
                .toList();
        int dice = live.isEmpty() ? 0 : random.nextInt(free.isEmpty() ? 2 : 0, 6);
        long record = live.isEmpty() ? 0 : live.get(random.nextInt(live.size()));
        switch (dice) {
            case 0 -> items.append(free.get(random.nextInt(free.size())), "new", random.nextInt(99), "");
            case 1 -> items.update(record, "ID", free.get(random.nextInt(free.size())));
            case 2 -> items.delete(record);
            case 3 -> items.update(record, "NOTE", "memo " + random.nextInt(99));
            default -> items.update(record, "QTY", random.nextInt(99));
        }
    }

    /** The copy follows, and nothing is held. */
    private Undo.Report undo(long after, long to) {
        Undo.Report report = rig.engine().flashback().undo(span(after, to)).apply();
        settle();
        assertThat(TestTables.open(home.resolve("copy/items.dbf")).rows())
                .containsExactlyInAnyOrderElementsOf(items.rows());
        return report;
    }

    private static Span span(long after, long to) {
        return Span.of(after, to, List.of());
    }

    private long settle() {
        rig.settle();
        return rig.engine().replication().status().lsn();
    }
}
