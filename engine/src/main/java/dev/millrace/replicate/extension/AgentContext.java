package dev.millrace.replicate.extension;

import dev.millrace.api.extension.Context;
import dev.millrace.change.Change;
import dev.millrace.change.Code;
import dev.millrace.change.Row;
import dev.millrace.change.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One extension's context. */
final class AgentContext implements Context, Context.SourceHandle, Context.TargetHandle, Context.State {
    private final Agent agent;
    private final Warden warden;
    private final Plugin plugin;

    AgentContext(Agent agent, Warden warden, Plugin plugin) {
        this.agent = agent;
        this.warden = warden;
        this.plugin = plugin;
    }

    @Override
    public String agentId() {
        return agent.id();
    }

    @Override
    public String subscription() {
        return agent.subscription().name();
    }

    @Override
    public Context.Node sourceNode() {
        return agent.sourceNode();
    }

    @Override
    public Context.Node targetNode() {
        return agent.targetNode();
    }

    @Override
    public Map<String, String> settings() {
        return plugin.setup.settings();
    }

    @Override
    public String setting(String name) {
        return warden.serve(
                false,
                () -> Optional.ofNullable(settings().get(name))
                        .orElseThrow(() -> Code.EXTENSION_REFUSED.exception(
                                "Extension %s needs the setting %s.".formatted(plugin.name(), name),
                                "Give it that setting.")));
    }

    @Override
    public SourceHandle source() {
        return this;
    }

    @Override
    public TargetHandle target() {
        return this;
    }

    @Override
    public Context.State state() {
        return this;
    }

    @Override
    public Optional<Row> find(String table, Object... key) {
        return warden.serve(true, () -> workplace().findInSource(table, List.of(key)));
    }

    @Override
    public Optional<Row> find(TableSchema table, Object... key) {
        return warden.serve(true, () -> workplace().findInTarget(Images.keyOf(table, List.of(key))));
    }

    @Override
    public void put(Row row) {
        write(new Change.Insert(row), true);
    }

    @Override
    public void apply(Change change) {
        write(change, false);
    }

    @Override
    public Optional<String> get(String key) {
        return warden.serve(false, () -> agent.notes().get(plugin.name(), key));
    }

    @Override
    public void put(String key, String value) {
        store(key, Objects.requireNonNull(value));
    }

    @Override
    public void remove(String key) {
        store(key, null);
    }

    private void write(Change change, boolean replacing) {
        warden.serve(true, () -> {
            if (change instanceof Change.Alter) {
                throw Code.EXTENSION_FAILED.exception(
                        "Extension %s tried to alter a table.".formatted(plugin.name()),
                        "Some databases commit when a table is altered. Alter it there yourself.");
            }
            workplace().write(change, replacing);
            return change;
        });
    }

    private void store(String key, @Nullable String value) {
        warden.serve(false, () -> {
            workplace();
            agent.notes().put(plugin.name(), Objects.requireNonNull(key), value);
            return key;
        });
    }

    private Workplace workplace() {
        return agent.useWorkplace()
                .orElseThrow(() -> Code.EXTENSION_FAILED.exception(
                        "Extension %s used a handle while the target had no open transaction.".formatted(plugin.name()),
                        "Use it in the events of rows, transactions and open tables, or in checkpoint."));
    }
}
