package dev.millrace.bench.endure;

import dev.millrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;

/** A program that commits and rolls back transactions in a PostgreSQL source, some large enough to be streamed. */
final class ServerWorkload implements Workload {
    private final Model model;
    private final Random random;
    private final Connection connection;

    ServerWorkload(TestDatabase database, Random random) throws SQLException {
        this.random = random;
        model = new Model("tickets", random);
        database.execute("CREATE TABLE tickets (id integer PRIMARY KEY, stamp integer, name varchar(40), note text)");
        connection = database.connect();
        connection.setAutoCommit(false);
        for (Item row : model.rows()) {
            make(new Model.Edit(row.id(), null, row));
        }
        connection.commit();
    }

    @Override
    public List<Model> models() {
        return List.of(model);
    }

    @Override
    public void step() throws SQLException {
        List<Model.Edit> edits = model.propose(random.nextInt(100) == 0 ? 300 : 6);
        for (Model.Edit edit : edits) {
            make(edit);
        }
        if (random.nextInt(20) == 0) {
            connection.rollback();
        } else {
            connection.commit();
            edits.forEach(model::accept);
        }
    }

    private void make(Model.Edit edit) throws SQLException {
        Item row = edit.after();
        if (row == null) {
            execute("DELETE FROM tickets WHERE id = ?", List.of(edit.id()));
        } else if (edit.before() == null) {
            execute("INSERT INTO tickets VALUES (?, ?, ?, ?)", row.values());
        } else if (row.hasNewNote()) {
            execute(
                    "UPDATE tickets SET stamp = ?, name = ?, note = ? WHERE id = ?",
                    List.of(row.stamp(), row.name(), row.note(), row.id()));
        } else {
            execute("UPDATE tickets SET stamp = ?, name = ? WHERE id = ?", List.of(row.stamp(), row.name(), row.id()));
        }
    }

    private void execute(String sql, List<Object> values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < values.size(); i++) {
                statement.setObject(i + 1, values.get(i));
            }
            statement.execute();
        }
    }
}
