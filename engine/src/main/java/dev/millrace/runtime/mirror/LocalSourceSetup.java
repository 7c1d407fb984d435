package dev.millrace.runtime.mirror;

import dev.millrace.api.AddressUser;
import dev.millrace.api.LoggedEvent;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.SourceSetup;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.api.Tables;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.spi.SourceContext;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The source of a dictionary that this process owns. Its connector watches the stored address for a new login. */
public record LocalSourceSetup(SourceContext context, Catalog catalog, Path dictionary, Tables listed)
        implements SourceSetup {
    @Override
    public String address() {
        return stored().address().address();
    }

    @Override
    public boolean hasPassword() {
        return !stored().address().password().isEmpty();
    }

    @Override
    public void test(String address, @Nullable String password) {
        try (SourceSurvey survey = look(withLogin(address, password))) {
            survey.requireFit();
        }
    }

    @Override
    public void changeLogin(String address, @Nullable String password) {
        SourceEndpoint changed = withLogin(address, password);
        if (!changed.address().equals(stored().address())) {
            changed.connector().remember(context.disk(), catalog.stateFolder(), changed.address());
            String user = AddressUser.of(changed.address().address());
            context.events()
                    .byUser(
                            LoggedEvent.Kind.SETTINGS,
                            "",
                            "",
                            "The source's login was changed%s.".formatted(user.isEmpty() ? "" : ", with user " + user));
        }
    }

    @Override
    public List<TableEntry> tables() {
        if (address().isEmpty()) {
            return catalog.definitions().tables();
        }
        try (SourceSurvey survey = look(stored())) {
            return survey.tables().stream().map(SourceSurvey.Listed::entry).toList();
        }
    }

    @Override
    public List<TableSurvey> survey(List<String> names) {
        if (address().isEmpty()) {
            return names.stream()
                    .map(name -> listed.survey(name).withName(name))
                    .toList();
        }
        try (SourceSurvey survey = look(stored())) {
            Map<String, SourceSurvey.Listed> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
            survey.tables().forEach(table -> all.putIfAbsent(table.name(), table));
            Map<SourceSurvey.Listed, List<String>> keys = new LinkedHashMap<>();
            for (String name : names) {
                SourceSurvey.Listed table = all.get(name);
                if (table == null) {
                    throw Code.NO_SUCH_TABLE.exception(
                            "The source has no table %s.".formatted(name), "Check the name.");
                }
                keys.put(table, List.of());
            }
            return survey.survey(keys);
        }
    }

    private SourceEndpoint stored() {
        return SourceEndpoint.stored(context.disk(), catalog.stateFolder());
    }

    private SourceSurvey look(SourceEndpoint source) {
        MirrorPlan plan = MirrorPlan.of(source.address().address(), "");
        return source.connector()
                .survey(
                        context.disk(),
                        source.address(),
                        plan,
                        dictionary,
                        catalog.definitions().tables());
    }

    // The place is fixed: the queue continues its history, and the stored password is meant for it alone.
    private SourceEndpoint withLogin(String address, @Nullable String password) {
        SourceEndpoint old = stored();
        if (old.address().address().isEmpty()) {
            throw Code.NOT_SUPPORTED.exception(
                    "This dictionary's source is a local folder, which has no login.",
                    "To change a target's password, name its subscription.");
        }
        SourceEndpoint typed = SourceEndpoint.typed(context.disk(), address);
        if (!typed.connector().equals(old.connector()) || !typed.place().equals(old.place())) {
            throw Code.INVALID_ARGUMENT.exception(
                    "That address names another source than %s. Only the user, password and settings can be changed here."
                            .formatted(old.place()),
                    "If the source has moved, close the dictionary and run millrace mirror with the new address and --dictionary.");
        }
        String inside = typed.address().password();
        return new SourceEndpoint(
                old.connector(),
                new TargetAddress(
                        typed.address().address(),
                        password != null
                                ? password
                                : inside.isEmpty() ? old.address().password() : inside));
    }
}
