package dev.millrace.connector.jdbc.rows;

import dev.millrace.change.Code;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.jdbc.dialect.JdbcSession;
import dev.millrace.connector.jdbc.dialect.TableBinding;
import dev.millrace.connector.jdbc.model.SqlNames;
import dev.millrace.connector.jdbc.model.StoredTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What we have read about the target's tables. Its owner forgets it often, since a DBA may change them. */
public final class StoredTables {
    private final JdbcSession session;
    private final Map<String, Optional<StoredTable>> tables = new HashMap<>();
    private final Map<String, List<TableBinding>> bindings = new HashMap<>();
    private @Nullable Set<String> linked;

    public StoredTables(JdbcSession session) {
        this.session = session;
    }

    public Optional<StoredTable> find(String name) {
        return tables.computeIfAbsent(
                name, _ -> session.dialect().catalog(session).find(name));
    }

    /** As by name, once the dialect knows where the table is in its source. */
    public Optional<StoredTable> find(TableSchema schema) {
        if (session.dialect().register(schema)) {
            forget(schema.name());
        }
        return find(schema.name());
    }

    public StoredTable require(TableSchema schema) {
        return find(schema).orElseGet(() -> require(schema.name()));
    }

    /** Has a name stand for a table that no catalog lists. */
    public void put(String name, StoredTable table) {
        tables.put(name, Optional.of(table));
    }

    public StoredTable require(String name) {
        return find(name)
                .orElseThrow(() -> Code.TARGET_UNFIT.exception(
                        "Table %s is not in %s."
                                .formatted(name, session.dialect().place()),
                        "Reload the subscription, which creates it."));
    }

    public TableBinding bind(TableSchema schema) {
        List<TableBinding> known = bindings.getOrDefault(schema.name(), List.of());
        for (TableBinding binding : known) {
            if (binding.schema().equals(schema)) {
                return binding;
            }
        }
        TableBinding binding = new TableBinding(schema, require(schema), session.dialect());
        bindings.computeIfAbsent(schema.name(), _ -> new ArrayList<>()).add(binding);
        return binding;
    }

    /** Whether a foreign key leads to or from a table. */
    public boolean isLinked(StoredTable table) {
        if (linked == null) {
            linked = session.dialect().catalog(session).linkedTables().stream()
                    .map(SqlNames::lower)
                    .collect(Collectors.toSet());
        }
        return linked.contains(SqlNames.lower(table.name()));
    }

    public void forget(String name) {
        tables.keySet().removeIf(name::equalsIgnoreCase);
        bindings.keySet().removeIf(name::equalsIgnoreCase);
    }

    /** Reads a table afresh at its next use, without the search for other spellings that {@link #forget(String)} makes. */
    public void outdate(String name) {
        tables.remove(name);
        bindings.remove(name);
    }

    public void forget() {
        tables.clear();
        bindings.clear();
        linked = null;
    }
}
