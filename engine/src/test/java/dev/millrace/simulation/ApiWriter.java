package dev.millrace.simulation;

import dev.millrace.api.Table;
import dev.millrace.api.TableSession;
import dev.millrace.api.Tables;
import dev.millrace.simulation.Truth.Edit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A program that writes the source through the table API, in transactions of a few rows. */
final class ApiWriter {
    private final World world;
    private final Truth truth;
    private final Random random;
    private final List<SourceTable> tables;

    ApiWriter(World world) {
        this.world = world;
        this.truth = world.truth;
        this.random = world.plan.random(5);
        this.tables =
                world.plan.tables().stream().filter(table -> !table.indexed).toList();
    }

    void transact(Tables api) {
        if (tables.isEmpty()) {
            return;
        }
        List<Edit> edits =
                Stream.generate(this::choose).limit(random.nextInt(1, 5)).toList();
        boolean commits = random.nextInt(5) > 0;
        world.note((commits ? "the API commits " : "the API rolls back ") + edits);
        Consumer<List<Edit>> outcome = undone -> undone.forEach(truth::release);
        try (TableSession session = api.session()) {
            session.begin();
            edits.forEach(edit -> make(edit, session.open(edit.table().alias())));
            if (commits) {
                edits.forEach(truth::allow);
                outcome = truth::doubt;
                session.commit();
                outcome = made -> made.forEach(truth::done);
            } else {
                session.rollback();
            }
        } finally {
            outcome.accept(edits);
        }
    }

    private Edit choose() {
        SourceTable table = tables.get(random.nextInt(tables.size()));
        int dice = random.nextInt(6);
        Version row = dice < 2 ? null : truth.claim(table);
        return new Edit(table, row, row == null ? truth.newRow(table) : dice == 2 ? null : truth.changed(row));
    }

    private static void make(Edit edit, Table table) {
        if (edit.before() == null) {
            table.append(edit.after().byColumn());
            return;
        }
        long number = table.seek(Map.of("ID", edit.before().id()))
                .orElseThrow(() -> new AssertionError("The table API does not find " + edit.before()))
                .number();
        if (edit.after() == null) {
            table.delete(number);
        } else {
            table.update(number, edit.after().byColumn());
        }
    }
}
