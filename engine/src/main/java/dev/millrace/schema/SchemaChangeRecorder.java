package dev.millrace.schema;

import dev.millrace.api.LoggedEvent;
import dev.millrace.apply.ChangeInterceptor;
import dev.millrace.apply.CommitParticipant;
import dev.millrace.apply.table.SchemaDifference;
import dev.millrace.apply.table.TableRoute;
import dev.millrace.change.TableSchema;
import dev.millrace.state.EventLog;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Puts each restructure of a target's table into the event log, once it is committed. It must be the last interceptor. */
public final class SchemaChangeRecorder implements ChangeInterceptor, CommitParticipant {
    private final EventLog events;
    private final String subscription;
    private final Map<String, List<String>> uncommitted = new LinkedHashMap<>();

    public SchemaChangeRecorder(EventLog events, String subscription) {
        this.events = events;
        this.subscription = subscription;
    }

    @Override
    public boolean allowsAlter(TableRoute route, TableSchema before, TableSchema after) {
        SchemaDifference.changes(before, after)
                .forEach(change -> uncommitted
                        .computeIfAbsent(after.name(), _ -> new ArrayList<>())
                        .add(change));
        return true;
    }

    @Override
    public void committed() {
        uncommitted.forEach((table, changes) -> events.byEngine(
                LoggedEvent.Kind.SCHEMA_CHANGE,
                subscription,
                table,
                "Changed table %s in the target: %s.".formatted(table, String.join("; ", changes))));
        uncommitted.clear();
    }

    @Override
    public void rolledBack() {
        uncommitted.clear();
    }
}
