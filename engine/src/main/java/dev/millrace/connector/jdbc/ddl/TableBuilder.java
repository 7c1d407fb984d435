package dev.millrace.connector.jdbc.ddl;

import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import dev.millrace.change.Values;
import dev.millrace.connector.jdbc.check.TableInspection;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.SqlDialect;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.dialect.TableDdl;
import dev.millrace.connector.jdbc.model.ColumnBinding;
import dev.millrace.connector.jdbc.model.Sql;
import dev.millrace.connector.jdbc.model.SqlType;
import dev.millrace.connector.jdbc.model.StoredColumn;
import dev.millrace.connector.jdbc.model.StoredTable;
import dev.millrace.connector.jdbc.model.TypeRules;
import dev.millrace.connector.jdbc.rows.StoredTables;
import dev.millrace.types.PostgresTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes tables and changes their schema. Each step looks at the table as it is, so any may be repeated. */
public final class TableBuilder {
    private final JdbcSession session;
    private final SqlDialect dialect;
    private final StoredTables tables;

    /** If not null, it takes the statements in place of the database. */
    private final @Nullable List<String> preview;

    public TableBuilder(JdbcSession session, StoredTables tables) {
        this(session, tables, null);
    }

    private TableBuilder(JdbcSession session, StoredTables tables, @Nullable List<String> preview) {
        this.preview = preview;
        this.session = session;
        this.dialect = session.dialect();
        this.tables = tables;
    }

    /** The statements that {@link #alter} would run. */
    static List<String> previewAlter(JdbcSession session, TableSchema before, TableSchema after) {
        List<String> statements = new ArrayList<>();
        StoredTables tables = new StoredTables(session);
        if (tables.find(after).isPresent()) {
            new TableBuilder(session, tables, statements).alterColumnsAndKey(before, after);
        }
        return statements;
    }

    public void create(TableDdl ddl) {
        TableSchema schema = ddl.schema();
        if (tables.find(schema).isPresent()) {
            return;
        }
        dialect.provideSchema(session, schema.name());
        dialect.provideTypes(session, schema);
        new TableInspection(session, schema).of(Optional.empty());
        List<String> statements = dialect.create(ddl);
        if (dialect.altersInTransaction()) {
            run(schema, statements);
            return;
        }
        // On our own connection it would commit the rows so far. An empty table that outlives a rollback does no harm.
        try (JdbcSession aside = new JdbcSession(dialect)) {
            statements.forEach(statement -> aside.execute(schema.name(), statement));
        }
        tables.forget(schema.name());
    }

    /** Builds the key that a load has left for later. */
    public void finish(TableSchema schema) {
        StoredTable table = tables.require(schema);
        if (table.mark().equals(StoredTable.KEY_PENDING)) {
            run(schema, dialect.addKey(session, table, table.require(schema.keyNames())));
        }
    }

    /** Moves the counters of a table past its data, and says so in words. */
    public List<String> advanceCounters(TableSchema schema) {
        StoredTable table = tables.require(schema);
        List<String> lines = new ArrayList<>();
        for (StoredColumn column : table.columns()) {
            if (column.hasCounter()
                    && !column.name().equals(TableDdl.ROW_NUMBER)
                    && TypeRules.isNumber(column.type())) {
                Sql highest = new Sql(table.name(), "SELECT max(%s) FROM %s".formatted(column.sql(), table.rows()));
                long next = session.dialect()
                        .advance(session, table, column, session.withoutTimeout(() -> session.number(highest)));
                lines.add("The next %s of %s is %d or more.".formatted(column.name(), table.name(), next));
            }
        }
        return lines;
    }

    /** Whether a row has a blank part in its key, such as a date, for which a primary key of ours has no room. */
    public boolean refusesKeyOf(TableBinding binding, Row row) {
        if (binding.key().size() == 1
                || binding.isKeyless()
                || !dialect.keyRefusesNull()
                || !binding.table().isOurs()) {
            return false;
        }
        for (ColumnBinding field : binding.key()) {
            int position = field.position();
            if (!Values.hasValue(row, position)
                    && !row.isUnchanged(position)
                    && field.column().required()) {
                return !field.column().hasCounter();
            }
        }
        return false;
    }

    /** Turns the primary key into a unique one. */
    public void makeKeyNullable(TableBinding binding) {
        StoredTable table = binding.table();
        List<String> statements = new ArrayList<>(dialect.dropKey(session, table, binding.keyColumns()));
        statements.add("ALTER TABLE %s ADD UNIQUE (%s)"
                .formatted(table.sql(), Sql.list(binding.keyColumns(), StoredColumn::sql)));
        if (dialect.altersInTransaction()) {
            run(binding.schema(), statements);
            return;
        }
        session.rollback();
        run(binding.schema(), statements);
        throw Code.TARGET_BUSY.exception(
                "Table %s has a row with a blank in its key, so its primary key was made a unique key."
                        .formatted(table.name()),
                "Millrace goes on when it next runs.");
    }

    /** Values that the new schema cannot take over are cleared. The engine then brings every row up to date. */
    public void alter(TableSchema earlier, TableSchema after) {
        if (tables.find(after).isEmpty()) {
            return;
        }
        dialect.provideTypes(session, after);
        alterColumnsAndKey(earlier, after);
        if (!dialect.altersInTransaction()) {
            session.begin();
        }
    }

    private void alterColumnsAndKey(TableSchema earlier, TableSchema after) {
        TableSchema before = renameColumns(earlier, after);
        StoredTable table = tables.require(after);
        boolean rekeyed = table.isOurs() && keyDiffers(before, after);
        if (rekeyed) {
            for (TableSchema either : List.of(before, after)) {
                dropKey(either);
            }
        }
        for (int position = 0; position < after.columns().size(); position++) {
            alterColumn(before, new TableDdl(after, dialect), position);
        }
        for (String name : before.columnNames()) {
            if (after.positionOf(name) < 0) {
                tables.require(after)
                        .column(name)
                        .ifPresent(column -> run(after, dialect.dropColumn(session, table, column)));
            }
        }
        if (rekeyed && !PostgresTypes.isKeyless(after)) {
            addKey(after);
        }
        for (StoredColumn column : tables.require(after).columns()) {
            // A column that the target keeps gets no value from now on.
            if (!column.fillsItself() && before.positionOf(column.name()) < 0 && after.positionOf(column.name()) < 0) {
                run(after, dialect.allowNull(session, tables.require(after), column));
            }
        }
    }

    /** Returns the earlier schema under the new names. A column whose new name is taken is dropped like any other. */
    private TableSchema renameColumns(TableSchema before, TableSchema after) {
        List<Column> columns = new ArrayList<>(before.columns());
        PostgresTypes.renamedColumns(before, after).forEach((old, name) -> {
            StoredTable table = tables.require(after);
            Optional<StoredColumn> column = table.column(old);
            if (column.isPresent()
                    && table.column(name)
                            .filter(taken -> !taken.equals(column.get()))
                            .isPresent()) {
                return;
            }
            if (column.isPresent() && !column.get().name().equals(dialect.newName(name))) {
                new TableInspection(session, after).checkNewColumn(name);
                run(
                        after,
                        List.of(dialect.renameColumn(
                                session, table, column.get(), dialect.quote(dialect.newName(name)))));
                previewColumn(after, column.get(), name);
            }
            int position = before.require(old);
            columns.set(position, before.column(position).named(name));
        });
        return new TableSchema(before.name(), columns, before.key(), before.charset(), before.traits());
    }

    private void alterColumn(TableSchema before, TableDdl after, int position) {
        TableSchema schema = after.schema();
        Column source = schema.column(position);
        StoredTable table = tables.require(schema);
        StoredColumn column = table.column(source.name()).orElse(null);
        int old = before.positionOf(source.name());
        SqlType wanted = SqlType.of(source);
        boolean retyped = old >= 0 && isRetyped(before.column(old), source);

        if (column == null) {
            if (old < 0) {
                new TableInspection(session, schema).checkNewColumn(source.name());
                run(schema, List.of("ALTER TABLE " + table.sql() + " ADD COLUMN " + after.column(position)));
                previewColumn(
                        schema,
                        new StoredColumn(
                                "",
                                "",
                                wanted,
                                after.declared(position),
                                "",
                                false,
                                StoredColumn.Generation.NEVER,
                                "",
                                ""),
                        source.name());
            }
        } else if (retyped) {
            if (dialect.isOwnType(source, column) || (!table.isOurs() && TypeRules.suits(column.type(), wanted))) {
                return;
            }
            if (!table.isOurs() && schema.key().contains(position)) {
                throw Code.TARGET_UNFIT.exception(
                        "Key column %s of table %s has a new type in the source."
                                .formatted(column.name(), table.name()),
                        "Give it that type in the target, then resume.");
            }
            run(schema, dialect.replace(session, table, column, after.column(position)));
        } else if (old >= 0 && dialect.isOwnType(before.column(old), column)) {
            if (!dialect.isOwnType(source, column)) {
                run(schema, dialect.widen(session, table, column, after.declared(position)));
            }
        } else if (old >= 0 && !wanted.equals(SqlType.of(before.column(old))) && !holds(column, wanted)) {
            TypeRules.widened(column.type(), wanted)
                    .map(type -> dialect.declare(type, after.placement(position)))
                    .ifPresent(declared -> run(schema, dialect.widen(session, table, column, declared)));
        }
    }

    private void dropKey(TableSchema schema) {
        StoredTable table = tables.require(schema);
        List<StoredColumn> key = schema.keyNames().stream()
                .flatMap(name -> table.column(name).stream())
                .toList();
        if (!key.isEmpty() && !PostgresTypes.isKeyless(schema)) {
            run(schema, dialect.dropKey(session, table, key));
        }
    }

    /** Rows that the new key cannot tell apart cannot be matched with the source's, so they are loaded again. */
    private void addKey(TableSchema schema) {
        StoredTable table = tables.require(schema);
        List<StoredColumn> key = table.require(schema.keyNames());
        String blank = key.stream().map(column -> column.sql() + " IS NULL").collect(Collectors.joining(" OR "));
        run(schema, List.of("DELETE FROM " + table.rows() + " WHERE " + blank));
        Sql duplicates = new Sql(
                table.name(),
                "SELECT 1 FROM %s GROUP BY %s HAVING count(*) > 1"
                        .formatted(table.rows(), Sql.list(key, StoredColumn::sql)));
        if (preview != null) {
            preview.add("-- Only if the new key cannot tell the rows apart: DELETE FROM " + table.rows());
        } else if (session.withoutTimeout(() -> session.findsAny(duplicates))) {
            run(schema, List.of("DELETE FROM " + table.rows()));
        }
        run(schema, dialect.addKey(session, table, key));
    }

    /** Lets the later steps of a preview see a column that an earlier one would have added or renamed. */
    private void previewColumn(TableSchema schema, StoredColumn like, String name) {
        if (preview != null) {
            StoredTable table = tables.require(schema);
            List<StoredColumn> columns = new ArrayList<>(table.columns());
            columns.remove(like);
            columns.add(new StoredColumn(
                    dialect.newName(name),
                    dialect.quote(dialect.newName(name)),
                    like.type(),
                    like.declared(),
                    like.collation(),
                    like.required(),
                    like.generation(),
                    like.defaultValue(),
                    like.counter()));
            tables.put(
                    schema.name(),
                    new StoredTable(table.name(), table.sql(), columns, table.uniques(), table.mark(), table.traits()));
        }
    }

    private void run(TableSchema schema, List<String> statements) {
        if (preview != null) {
            preview.addAll(statements);
            return;
        }
        tables.forget(schema.name());
        session.withoutTimeout(() -> {
            statements.forEach(statement -> session.execute(schema.name(), statement));
            return statements;
        });
    }

    private static boolean holds(StoredColumn column, SqlType wanted) {
        return TypeRules.suits(column.type(), wanted) && TypeRules.covers(column.type(), wanted);
    }

    private static boolean isRetyped(Column before, Column after) {
        return !PostgresTypes.differOnlyInSize(before, after)
                || TypeRules.widened(SqlType.of(before), SqlType.of(after)).isEmpty();
    }

    private static boolean keyDiffers(TableSchema before, TableSchema after) {
        if (PostgresTypes.isKeyless(before) || PostgresTypes.isKeyless(after)) {
            return PostgresTypes.isKeyless(before) != PostgresTypes.isKeyless(after);
        }
        return before.key().size() != after.key().size()
                || IntStream.range(0, after.key().size()).anyMatch(i -> {
                    Column old = before.column(before.key().get(i));
                    Column now = after.column(after.key().get(i));
                    return !old.name().equalsIgnoreCase(now.name()) || isRetyped(old, now);
                });
    }
}
