package dev.millrace.bench.endure;

import dev.millrace.api.Table;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSession;
import dev.millrace.change.ProblemException;
import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A program that is attached to the service, and writes two tables in each transaction through the table API. */
final class ApiWorkload implements Workload {
    private record Write(Model model, Model.Edit edit) {}

    private final List<Model> models;
    private final Random random;
    private final Path dictionary;
    private final Service service;
    private List<Write> inDoubt = List.of();

    ApiWorkload(Path folder, Random random, Service service, Path dictionary) throws IOException {
        this.random = random;
        this.service = service;
        this.dictionary = dictionary;
        models = List.of(new Model("orders", random), new Model("lines", random));
        for (Model model : models) {
            ItemFiles.create(folder, model);
        }
    }

    @Override
    public List<Model> models() {
        return models;
    }

    @Override
    public void step() {
        if (!settle()) {
            return;
        }
        int most = random.nextInt(200) == 0 ? 200 : 2;
        List<Write> writes = models.stream()
                .flatMap(model -> model.propose(most).stream().map(edit -> new Write(model, edit)))
                .toList();
        try (TableSession session = service.attached(dictionary).tables().session()) {
            session.begin();
            for (Write write : writes) {
                make(write.edit(), session.open(write.model().table));
            }
            if (random.nextInt(20) == 0) {
                session.rollback();
                return;
            }
            inDoubt = writes;
            session.commit();
            accept();
        } catch (ProblemException refused) {
            service.noteRefusal(refused);
        }
    }

    /** A commit that failed must have happened wholly or not at all. */
    @Override
    public boolean settle() {
        if (inDoubt.isEmpty()) {
            return true;
        }
        try (TableSession session = service.attached(dictionary).tables().session()) {
            List<Optional<String>> found = inDoubt.stream()
                    .map(write -> find(write.edit(), session.open(write.model().table))
                            .map(entry -> TestTables.text(entry.row())))
                    .toList();
            if (found.equals(images(Model.Edit::after))) {
                accept();
            } else if (found.equals(images(Model.Edit::before))) {
                inDoubt = List.of();
            } else {
                throw new IllegalStateException("A part of a transaction is visible: "
                        + inDoubt.stream().map(Write::edit).toList());
            }
        } catch (ProblemException refused) {
            service.noteRefusal(refused);
        }
        return inDoubt.isEmpty();
    }

    private List<Optional<String>> images(Function<Model.Edit, @Nullable Item> side) {
        return inDoubt.stream()
                .map(write -> Optional.ofNullable(side.apply(write.edit())).map(Item::text))
                .toList();
    }

    private void accept() {
        inDoubt.forEach(write -> write.model().accept(write.edit()));
        inDoubt = List.of();
    }

    private static void make(Model.Edit edit, Table table) {
        Item after = edit.after();
        Optional<TableReader.Entry> held = find(edit, table);
        if (!held.map(entry -> TestTables.text(entry.row()))
                .equals(Optional.ofNullable(edit.before()).map(Item::text))) {
            throw new IllegalStateException("The source does not hold what was committed before " + edit);
        }
        if (after == null) {
            table.delete(held.orElseThrow().number());
            return;
        }
        Map<String, Object> values =
                Map.of("ID", after.id(), "STAMP", after.stamp(), "NAME", after.name(), "NOTE", after.note());
        held.ifPresentOrElse(entry -> table.update(entry.number(), values), () -> table.append(values));
    }

    private static Optional<TableReader.Entry> find(Model.Edit edit, Table table) {
        return table.seek(Map.of("ID", edit.id()));
    }
}
