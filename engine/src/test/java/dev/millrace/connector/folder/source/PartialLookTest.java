package dev.millrace.connector.folder.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.TableEntry;
import dev.millrace.change.Code;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.folder.sweep.SweepLimits;
import dev.millrace.disk.Disk;
import dev.millrace.disk.DiskFile;
import dev.millrace.spi.Source;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.testing.TestTables;
import dev.millrace.xbase.index.TableIndexes;
import dev.millrace.xbase.index.file.KeyFormat;
import dev.millrace.xbase.index.file.TagDefinition;
import dev.millrace.xbase.index.survey.TagsTrait;
import dev.millrace.xbase.table.TableFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every size here is 256 times smaller than it stands for, and the clock moves by the timer's 200 ms. */
class PartialLookTest {
    private static final SweepLimits LIMITS = SweepLimits.ofBlock(256);
    private static final Duration TICK = Duration.ofMillis(200);
    private static final int ROWS_PER_MEGABYTE = 64;
    private static final String COLUMNS = "ID N7, NAME C20, NOTE C36";
    private static final Relation FOREIGN_KEY =
            new Relation("lines", List.of("ORDER_NO"), "orders", List.of("ORDER_NO"), Relation.Kind.DECLARED);

    @TempDir
    Path folder;

    private MeteredDisk meter;
    private CaptureRig rig;

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void anEditThatMovesNoTimeArrivesWithinFiveSecondsBesideALargeBusyTableAndWithinTheBudget() {
        onShare();
        TestTables small = table("small", 10);
        TestTables large = table("large", 300);
        IntStream.range(0, 5).forEach(i -> table("other" + i, 1));
        rig.capture();
        meter.reset();

        for (int round = 0; round < 6; round++) {
            small.update(300, "NAME", "edit " + round);
            List<String> seen = new ArrayList<>();
            for (int second = 0; second < 5; second++) {
                large.append(900_000 + 5 * round + second, "new");
                seen.addAll(run(1));
            }
            assertThat(String.join(", ", seen)).contains("> 300|edit " + round);
        }

        assertThat(meter.bytesRead(".dbf")).isLessThan(32 * LIMITS.rereadBytesPerSecond());
    }

    @Test
    void aBusyTableIsReadFarMoreOftenThanTwoHundredIdleOnesAndNoneIsLeftOut() {
        onShare();
        TestTables busy = table("busy", 10);
        IntStream.range(0, 200).forEach(i -> rig.published.put("idle" + i, idle("idle" + i)));
        rig.republish();
        rig.capture();
        Instant start = checkedAt();
        busy.append(900_000, "first write");
        run(1);
        meter.reset();

        for (int round = 0; round < 6; round++) {
            busy.update(300, "NAME", "edit " + round);
            assertThat(run(5)).singleElement().asString().contains("> 300|edit " + round);
        }

        assertThat(meter.opens("busy.dbf")).isGreaterThan(3 * meter.opens("idle7.dbf"));
        assertThat(checkedAt()).isAfter(start);
    }

    @Test
    void theSourceCountsAsCheckedOnlyWhenItsOldestBlockWasRead() {
        onShare();
        TestTables large = table("large", 120);
        table("small", 1);
        rig.capture();
        Instant start = checkedAt();
        large.update(7000, "NAME", "late");

        assertThat(run(6)).isEmpty();
        assertThat(checkedAt()).isEqualTo(start);
        assertThat(rig.source.activeAt()).contains(start.plusSeconds(6));
        assertThat(rig.source.checkedAt(List.of("SMALL")).orElseThrow()).isAfter(start.plusSeconds(3));
        assertThat(rig.source.checkedAt(List.of("small", "unknown"))).isEmpty();

        assertThat(run(12)).singleElement().asString().contains("late");
        assertThat(checkedAt()).isAfter(start);
    }

    @Test
    void aPartialLookIsMarkedUntilThePassEndsAlsoAcrossARestart() {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        large.append(900_000, "new");

        assertThat(tick()).containsExactly("+900000|new|");
        assertThat(isHeadWhole()).isFalse();
        assertThat(rig.source.isWhole(rig.source.mark())).isFalse();
        assertThat(run(10)).isEmpty();
        assertThat(isHeadWhole()).isTrue();

        large.append(900_001, "newer");
        tick();
        rig.restart();
        assertThat(isHeadWhole()).isFalse();
        assertThat(tick()).isEmpty();
        assertThat(isHeadWhole()).isTrue();
    }

    @Test
    void aThoroughPassReadsEverythingAtOnceAndIsWhole() {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        large.append(900_000, "new");
        tick();
        large.update(2000, "NAME", "cold");

        assertThat(rig.capture()).singleElement().asString().contains("> 2000|cold");
        assertThat(isHeadWhole()).isTrue();
    }

    @Test
    void aLargeLocalTableGivesItsRecentRowsAtOnceAndTheRestWithinTenSecondsAndSparesItsShadow() {
        on(true, true);
        TestTables large = table("large", 1400);
        rig.capture();
        for (int second = 0; second < 9; second++) {
            large.append(900_000 + second, "new");
            run(1);
        }
        meter.reset();

        large.update(40_000, "NAME", "cold");
        List<String> later = new ArrayList<>();
        for (int second = 0; second < 10; second++) {
            large.update(1400 * ROWS_PER_MEGABYTE - second, "NAME", "recent");
            List<String> atOnce = tick();
            assertThat(String.join(", ", atOnce)).contains("|recent");
            later.addAll(atOnce);
            IntStream.range(0, 4).forEach(_ -> later.addAll(tick()));
        }

        assertThat(String.join(", ", later)).contains("> 40000|cold");
        assertThat(meter.bytesRead(".dbf")).isLessThan(2 * size(large));
        assertThat(meter.bytesRead(".records")).isLessThan(size(large) / 4);
    }

    @Test
    void aRowThatIsDeletedFarFromTheTailAndAppendedAnewIsOneUpdateAndCostsNoWholeRead() {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        meter.reset();
        large.delete(2000);
        large.append(2000, "again");

        assertThat(tick()).containsExactly("2000|row 2000| > 2000|again|");
        assertThat(meter.bytesRead(".dbf")).isLessThan(size(large) / 4);

        large.append(2500, "twin");
        assertThat(tick()).isEmpty();
        assertThat(rig.troubles()).containsExactly(Code.DUPLICATE_KEY);
    }

    @Test
    void aPackThatAppendsHideMovesNoRowAndLosesOne() {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        large.delete(2000);
        large.pack();
        large.append(900_000, "new");

        assertThat(run(10)).containsExactly("-2000|row 2000|, +900000|new|");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MASS_DELETE", "RECORDS_ZEROED", "TABLE_RESTORED", "KEY_BLANKED"})
    void aMishapReachesNoTargetSliceBySlice(Code question) throws IOException {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        byte[] backup = Files.readAllBytes(large.file());
        large.appendAll(CaptureRig.numbered(900_001, 900_060));
        run(3);
        try (TableFile file = TableFile.open(rig.disk, large.file(), Disk.Access.WRITE, "large", "")) {
            switch (question) {
                case MASS_DELETE -> {
                    for (int record = 1; record <= 3000; record++) {
                        file.setDeleted(record, true);
                    }
                }
                case RECORDS_ZEROED -> file.file().write(100 << 10, new byte[1024]);
                case KEY_BLANKED -> large.poke(2000, "ID", " ".repeat(7));
                default -> Files.write(large.file(), backup);
            }
        }

        assertThat(run(10)).isEmpty();
        assertThat(rig.troubles()).containsExactly(question);
        meter.reset();
        assertThat(run(20)).isEmpty();
        assertThat(meter.bytesRead(".dbf")).isLessThan(25 * LIMITS.rereadBytesPerSecond());

        rig.source.approve("large");
        assertThat(tick()).hasSize(1);
    }

    @Test
    void aLockedRecordFarFromTheTailArrivesAsSoonAsItIsFree() throws IOException {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        try (DiskFile _ = rig.lock(large, 1000)) {
            large.update(1000, "NAME", "slow");
            assertThat(run(14)).isEmpty();
            assertThat(rig.troubles()).containsExactly(Code.TABLE_LOCKED);
        }

        assertThat(tick()).singleElement().asString().contains("> 1000|slow");
    }

    @Test
    void aMandatoryLockAmongTheRecordsKeepsBackOnlyTheRecordThatItLiesIn() {
        onShare();
        TestTables small = table("small", 10);
        meter.lockedByte = size(small) - 2 - 64 * 340;
        rig.capture();
        assertThat(rig.replica.rows("small")).hasSize(639);
        meter.lockedByte = -1;
        assertThat(run(3)).containsExactly("+300|row 300|");

        meter.lockedByte = size(small) - 2;
        small.update(639, "NAME", "free");
        small.update(640, "NAME", "hidden");
        assertThat(run(9)).containsExactly("639|row 639| > 639|free|");
        assertThat(rig.message()).contains("record 640");

        meter.lockedByte = -1;
        assertThat(run(3)).containsExactly("640|row 640| > 640|hidden|");
        assertThat(rig.troubles()).isEmpty();
    }

    @Test
    void aTableWhoseTrustedTimeHasLiedOnceIsNoLongerTrusted() {
        on(false, true);
        TestTables small = table("small", 10);
        rig.capture();
        small.update(300, "NAME", "first");
        assertThat(run(10)).isEmpty();
        assertThat(run(25)).hasSize(1);

        small.update(300, "NAME", "second");
        assertThat(run(3)).hasSize(1);
    }

    @Test
    void aMemoThatIsRewrittenInPlaceIsFound() throws IOException {
        onShare();
        TestTables notes = rig.table("notes", "ID N7, TEXT M");
        notes.appendAll(CaptureRig.numbered(1, 2000));
        rig.capture();
        Path memos = folder.resolve("notes.fpt");
        Files.writeString(
                memos,
                Files.readString(memos, StandardCharsets.ISO_8859_1).replace("row 1234", "new 1234"),
                StandardCharsets.ISO_8859_1);

        assertThat(run(10)).containsExactly("1234|row 1234 > 1234|new 1234");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void noCommitLeavesAChildWithoutItsParentAndWholePassesKeepEnding(int seed) {
        Random random = new Random(seed);
        boolean local = seed % 2 == 0;
        meter = new MeteredDisk(SweepLimits.ofBlock(local ? 1 : 16), local, local);
        rig = new CaptureRig(meter.disk, folder);
        TestTables orders = rig.table("orders", "ORDER_NO N5, NOTE C40");
        TestTables lines = rig.table("lines", "LINE_ID N5, ORDER_NO N5, NOTE C40");
        int count = 200;
        orders.appendAll(CaptureRig.numbered(1, count));
        lines.appendAll(IntStream.rangeClosed(1, count)
                .mapToObj(id -> List.of(id, id, ""))
                .toList());
        rig.source.noteTargetRelations("target", List.of(FOREIGN_KEY));
        rig.capture();
        Set<Integer> deleted = new HashSet<>();
        int wholePasses = 0;

        for (int step = 0; step < 150; step++) {
            int record = 1 + random.nextInt(count);
            if (deleted.remove(record)) {
                // The record is used again, far from the tail, while its line is appended.
                orders.update(record, "ORDER_NO", 1000 + step);
                orders.recall(record);
                lines.append(1000 + step, 1000 + step, "");
            } else if (orders.rows().contains(record + "|row " + record) && random.nextInt(4) == 0) {
                lines.delete(record);
                orders.delete(record);
                deleted.add(record);
            } else if (random.nextBoolean()) {
                lines.update(record, "NOTE", "step " + step);
            }
            long before = rig.queue.head().lsn();
            tick();
            wholePasses += rig.queue.head().lsn() > before && isHeadWhole() ? 1 : 0;
            assertThat(column("orders", 0)).containsAll(column("lines", 1));
        }
        run(40);

        assertThat(wholePasses).isGreaterThan(2);
        assertThat(isHeadWhole()).isTrue();
        assertThat(rig.replica.texts("orders")).containsExactlyInAnyOrderElementsOf(orders.rows());
        assertThat(rig.replica.texts("lines")).containsExactlyInAnyOrderElementsOf(lines.rows());
    }

    @Test
    void oneApprovalLetsAParentsMassDeleteThroughAndOneThoroughPassItsOtherDeletes() {
        onShare();
        TestTables orders = rig.table("orders", "ORDER_NO N5, NOTE C40");
        TestTables lines = rig.table("lines", "LINE_ID N5, ORDER_NO N5");
        orders.appendAll(CaptureRig.numbered(1, 100));
        lines.append(1, 1);
        rig.source.noteTargetRelations("target", List.of(FOREIGN_KEY));
        rig.capture();
        lines.delete(1);
        orders.delete(1);
        assertThat(rig.capture()).containsExactly("-1|1", "-1|row 1");
        assertThat(isHeadWhole()).isTrue();

        IntStream.rangeClosed(2, 90).forEach(orders::delete);
        assertThat(rig.capture()).isEmpty();
        rig.source.approve("orders");

        assertThat(rig.capture()).hasSize(1);
        assertThat(rig.troubles()).isEmpty();
        assertThat(rig.replica.rows("orders")).hasSize(10);
    }

    @Test
    void aMassDeleteOfOurOwnRaisesNoQuestionWhenASweepHasToFindIt() {
        onShare();
        TestTables small = table("small", 2);
        rig.capture();
        List<Long> written = LongStream.rangeClosed(1, 100).boxed().toList();

        rig.source.written(() -> {
            written.subList(1, 100).forEach(small::delete);
            small.update(1, "ID", 900_000);
            return Map.of("small", written);
        });
        small.delete(101);
        rig.capture();

        assertThat(rig.troubles()).isEmpty();
        assertThat(rig.replica.rows("small")).hasSize(28);
    }

    @Test
    void scatteredMemosAreReadInPagesWhereEachReadIsARoundTrip() {
        onShare();
        TestTables notes = rig.table("notes", "ID N7, TEXT M");
        notes.appendAll(CaptureRig.numbered(1, 2000));
        rig.capture();
        IntStream.rangeClosed(1, 100).forEach(i -> notes.update(20L * i, "TEXT", "longer ".repeat(20)));
        meter.reset();

        assertThat(rig.capture()).hasSize(1);
        assertThat(meter.reads(".fpt")).isLessThan(15);
        assertThat(rig.replica.texts("notes")).containsExactlyInAnyOrderElementsOf(notes.rows());
    }

    @Test
    void aUniqueValueIsGivenUpBeforeAnotherRowTakesIt() throws IOException {
        onShare();
        TestTables large = rig.table("large", "ID I, NAME C20, NOTE C39");
        large.appendAll(CaptureRig.numbered(1, 60 * ROWS_PER_MEGABYTE));
        TagDefinition unique = new TagDefinition(
                "large.cdx",
                "NAME",
                "name",
                "",
                TagDefinition.Kind.CANDIDATE,
                false,
                20,
                0,
                List.of(),
                List.of(),
                KeyFormat.USUAL);
        try (TableFile file = TableFile.open(rig.disk, large.file(), Disk.Access.WRITE, "large", "")) {
            Map<String, String> traits = Map.of(TagsTrait.NAME, new TagsTrait("", List.of(unique)).json());
            TableIndexes.create(
                    rig.disk,
                    file,
                    new TableSchema(
                            "large",
                            file.schema().columns(),
                            List.of(),
                            file.schema().charset(),
                            traits),
                    "");
        }
        rig.capture();
        large.append(900_000, "new");
        meter.reset();
        assertThat(tick()).containsExactly("+900000|new|");
        assertThat(meter.bytesRead(".dbf")).isLessThan(size(large) / 4);

        large.update(3000, "NAME", "former");
        large.append(900_001, "row 3000");

        assertThat(tick()).containsExactly("3000|row 3000| > 3000|former|, +900001|row 3000|");
    }

    @Test
    void zerosThatReachOnlyAFewBytesIntoWhatIsReadAreNotTakenForAnEdit() throws IOException {
        onShare();
        TestTables large = table("large", 60);
        rig.capture();
        large.update(3000, "NOTE", "x".repeat(36));
        rig.capture();
        try (TableFile file = TableFile.open(rig.disk, large.file(), Disk.Access.WRITE, "large", "")) {
            file.file().write(file.layout().position(3001) - 4, new byte[1024]);
        }

        assertThat(run(10)).isEmpty();
        assertThat(rig.troubles()).containsExactly(Code.RECORDS_ZEROED);
    }

    private void onShare() {
        on(false, false);
    }

    private void on(boolean timesMove, boolean trusted) {
        meter = new MeteredDisk(LIMITS, timesMove, trusted);
        rig = new CaptureRig(meter.disk, folder);
    }

    private TestTables table(String name, int megabytes) {
        TestTables table = rig.table(name, COLUMNS);
        table.appendAll(CaptureRig.numbered(1, megabytes * ROWS_PER_MEGABYTE));
        return table;
    }

    private Source.Published idle(String name) {
        try {
            Path file = folder.resolve(name + ".dbf");
            Path model = folder.resolve("model.dbf");
            if (!Files.exists(model)) {
                TestTables.create(model, "CODE C5").append("a");
            }
            Files.copy(model, file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Source.Published(new TableEntry(name, name + ".dbf", ""), List.of("_recno"));
    }

    private List<String> tick() {
        rig.pass(TICK);
        return rig.capture(false);
    }

    private List<String> run(int seconds) {
        return IntStream.range(0, 5 * seconds)
                .boxed()
                .flatMap(_ -> tick().stream())
                .toList();
    }

    private List<String> column(String table, int position) {
        return rig.replica.texts(table).stream()
                .map(row -> row.split("\\|", -1)[position])
                .toList();
    }

    private Instant checkedAt() {
        return Objects.requireNonNull(rig.source.health().checkedAt());
    }

    private boolean isHeadWhole() {
        return rig.source.isWhole(rig.queue.head());
    }

    private static long size(TestTables table) {
        return table.file().toFile().length();
    }
}
