package dev.millrace.app.window.properties;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.app.window.connection.TargetViewModel;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;

/** The next branch: a subscription like another, with a target and filter values of its own. */
final class DuplicateForm extends Form<Edit.DuplicateSubscription> {
    final ValueFields values = new ValueFields(this::valuesChanged);
    final TargetViewModel target;

    /** Whether the target is on a server to which the original's password does not go. */
    final BooleanProperty needsPassword = new SimpleBooleanProperty();

    private final Subscription original;
    private String proposedName = "";

    DuplicateForm(Workspace workspace, Item item) {
        super(workspace, item);
        original = dictionary.definitions().get().subscription(item.name()).orElseThrow();
        target = new TargetViewModel(
                workspace.millrace(),
                workspace.files(),
                login -> () -> workspace
                        .millrace()
                        .testConnection(dictionary.folder(), login.address(), login.user(), login.password()));
        target.address.subscribe(
                (_, typed) -> needsPassword.set(target.kind.get().takesLogin() && !original.isOnServerOf(typed)));
        track(name, target.address, target.password);
    }

    @Override
    Edit.DuplicateSubscription stored(Definitions all) {
        return new Edit.DuplicateSubscription(original.name(), "", original.target(), Map.of());
    }

    @Override
    void load(Edit.DuplicateSubscription blank) {
        target.load(original.target(), original.user());
        // The next server's address is much like this one, while a folder or file is browsed for.
        if (!target.kind.get().takesLogin()) {
            target.address.set("");
        }
        values.load("", dictionary.definitions().get().valueNamesOf(original.publication()), Map.of());
        proposeName();
    }

    @Override
    Edit.DuplicateSubscription value() {
        return new Edit.DuplicateSubscription(
                original.name(), name.get().strip(), target.login().address(), values.over("", Map.of()));
    }

    // Within the address, the password is stored with the subscription, which then never tries without it.
    @Override
    List<Edit> edits(Edit.DuplicateSubscription copy) {
        String address = MirrorPlan.withPassword(copy.target(), needsPassword.get() ? target.password.get() : "");
        return List.of(new Edit.DuplicateSubscription(copy.original(), copy.name(), address, copy.filterValues()));
    }

    @Override
    Optional<Problem> objection() {
        return target.address.get().isBlank()
                ? Optional.of(
                        Code.INVALID_ARGUMENT.problem(text("duplicate.noTarget"), text("duplicate.noTarget.remedy")))
                : values.lackIn("", Map.of());
    }

    @Override
    Item itemOf(Edit.DuplicateSubscription copy) {
        return new Item(dictionary, Item.Kind.SUBSCRIPTION, item.publication(), copy.name());
    }

    private void valuesChanged() {
        proposeName();
        changed();
    }

    /** After store9, whose value is 9, the value 12 makes store12. Otherwise it takes the next free number. */
    private void proposeName() {
        if (!name.get().equals(proposedName)) {
            return;
        }
        Definitions all = dictionary.definitions().get();
        String old = original.name();
        Map<String, String> typed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        typed.putAll(values.over("", Map.of()));
        Stream<String> byValue = original.filterValues().entrySet().stream()
                .filter(value -> old.endsWith(value.getValue()) && typed.containsKey(value.getKey()))
                .map(value -> old.substring(0, old.length() - value.getValue().length())
                        + typed.getOrDefault(value.getKey(), "").strip());
        String stem = old.replaceFirst("\\d{1,9}$", "");
        int number = stem.equals(old) ? 1 : Integer.parseInt(old.substring(stem.length()));
        proposedName = Stream.concat(
                        byValue, Stream.iterate(number + 1, n -> n + 1).map(n -> stem + n))
                .filter(free -> all.subscription(free).isEmpty())
                .findFirst()
                .orElseThrow();
        name.set(proposedName);
    }
}
