package dev.millrace.connector.receiver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.ProblemException;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.simulation.disk.Machine;
import dev.millrace.simulation.disk.SimulatedDisk;
import dev.millrace.simulation.disk.SimulatedDisk.Io;
import dev.millrace.spi.Checkpoint;
import dev.millrace.spi.ReadableTarget;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.testing.TestDatabase;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What protects a target's rows does so behind a receiver too. */
class PassedOnTest {
    @TempDir
    Path home;

    @Test
    void theSenderLearnsTheTargetsForeignKeys() throws IOException {
        try (Branch branch = new Branch(home, Branch.Kind.SQLITE, ReceiverLimits.DEFAULT).stocked()) {
            TestDatabase.sqlite(home.resolve("copy/copy.db"))
                    .execute(
                            "create table lines (no integer primary key, item integer references items (id) on delete cascade)");

            try (ReadableTarget target = branch.connect()) {
                assertThat(target.isLinked(Branch.ITEMS)).isTrue();
                assertThat(target.relations(Branch.ITEMS))
                        .containsExactly(new Relation(
                                "lines", List.of("item"), "items", List.of("id"), Relation.Kind.CASCADING));
            }
        }
    }

    @Test
    void theSenderLearnsWhichTableLacksACodePage() throws IOException {
        TableSchema items = Branch.ITEMS;
        TableSchema unstated = new TableSchema(items.name(), items.columns(), items.key(), "", items.traits());
        try (Branch branch = new Branch(home, Branch.Kind.SQLITE, ReceiverLimits.DEFAULT).stocked();
                ReadableTarget target = branch.connect()) {
            target.begin(Branch.at(1));

            assertThatThrownBy(() -> {
                        target.apply(List.of(
                                new Change.Insert(Branch.item(77, "Müller").as(unstated))));
                        target.flush();
                    })
                    .isInstanceOfSatisfying(ProblemException.class, failure -> {
                        assertThat(failure.code()).isEqualTo(Code.UNKNOWN_CODE_PAGE);
                        assertThat(failure.table()).isEqualTo("items");
                    });
        }
    }

    @Test
    void anEditOfARowThatTheSenderHasCheckedIsNotOverwritten() throws IOException {
        try (Branch branch = new Branch(home, Branch.Kind.FOLDER, ReceiverLimits.DEFAULT).stocked();
                ReadableTarget target = branch.connect()) {
            TestTables items = TestTables.open(home.resolve("copy/items.dbf"));
            target.begin(Branch.at(1));
            assertThat(target.hold(Branch.ITEMS, List.of(Branch.item(1, "")))).hasSize(1);
            items.update(1, "NAME", "theirs");

            Code code = Branch.codeOf(() -> {
                target.apply(List.of(new Change.Update(Branch.item(1, "item 1"), Branch.item(1, "ours"))));
                target.commit(Branch.at(2));
            });

            assertThat(code.effect()).isEqualTo(Code.Effect.PASSES);
            assertThat(items.rows()).containsExactly("1|theirs");
        }
    }

    @Test
    void aChangeThatALateEditKeptOutComesBackToTheSenderOnce() throws IOException {
        Machine machine = new Machine(InstantSource.system(), new Random(1));
        AtomicBoolean editDue = new AtomicBoolean();
        SimulatedDisk disk = machine.start((io, path) -> {
            if (io == Io.SYNC && path.getFileName().toString().startsWith("journal") && editDue.getAndSet(false)) {
                TestTables.open(machine.start(), home.resolve("copy/items.dbf"), "")
                        .update(70, "NAME", "theirs");
            }
            return SimulatedDisk.Outcome.SUCCEEDS;
        });
        disk.createFolder(home.resolve("copy"));
        List<Row> rows = IntStream.rangeClosed(2, 70)
                .mapToObj(id -> Branch.item(id, "old"))
                .toList();
        try (Branch branch = new Branch(home, Branch.Kind.FOLDER, ReceiverLimits.DEFAULT, disk).stocked()) {
            try (ReadableTarget target = branch.connect()) {
                target.begin(Branch.at(1));
                target.load(rows);
                target.commit(Branch.at(2));
                target.begin(Branch.at(2));
                target.hold(Branch.ITEMS, rows);
                target.apply(IntStream.rangeClosed(2, 70)
                        .<Change>mapToObj(id -> new Change.Update(Branch.item(id, "old"), Branch.item(id, "ours")))
                        .toList());
                editDue.set(true);
                assertThat(Branch.codeOf(() -> target.commit(Branch.at(3)))).isEqualTo(Code.CHANGED_SINCE_READ);
            }
            try (ReadableTarget target = branch.connect()) {
                assertThat(target.checkpoint()).contains(Branch.at(3));
                target.begin(Branch.at(3));
                assertThat(target.takeLeftOut())
                        .map(change -> TestTables.text(((Change.Update) change).after()))
                        .containsExactly("70|ours");
                target.commit(Branch.at(4));
                assertThat(target.hasLeftOut()).isFalse();
            }
        }
    }

    @Test
    void aCheckpointThatDiffersOnlyInALoadCursorIsFenced() throws IOException {
        try (Branch branch = new Branch(home, Branch.Kind.FOLDER, ReceiverLimits.DEFAULT).stocked();
                ReadableTarget target = branch.connect()) {
            target.begin(new Checkpoint(1, "queue", 1, 0, Map.of("items", "another cursor")));

            assertThat(Branch.codeOf(() -> target.commit(Branch.at(2)))).isEqualTo(Code.ANOTHER_APPLIER);
        }
    }
}
