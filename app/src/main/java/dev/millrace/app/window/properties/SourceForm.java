package dev.millrace.app.window.properties;

import dev.millrace.api.AddressKind;
import dev.millrace.api.AddressUser;
import dev.millrace.api.Definitions;
import dev.millrace.api.Edit;
import dev.millrace.api.Engine;
import dev.millrace.app.window.connection.AddressSettings;
import dev.millrace.app.window.connection.ConnectionTrial;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.workspace.Item;
import dev.millrace.app.window.workspace.Workspace;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** The login to a source that is a server. Its definition is the address, which is no part of the dictionary. */
final class SourceForm extends Form<String> {
    final StringProperty place = new SimpleStringProperty("");
    final StringProperty user = new SimpleStringProperty("");
    final StringProperty password = new SimpleStringProperty("");
    final BooleanProperty passwordStored = new SimpleBooleanProperty();
    final BooleanProperty known = new SimpleBooleanProperty();
    final ObjectProperty<AddressKind> kind;
    final AddressSettings settings = new AddressSettings();
    final ConnectionTrial trial = new ConnectionTrial(this::connecting);
    private String stored = "";
    private String withoutSettings = "";

    SourceForm(Workspace workspace, Item item) {
        super(workspace, item);
        kind = new SimpleObjectProperty<>(workspace.millrace().sourceKindOf(""));
        track(user, password, settings.edits());
        trial.forgetWhenChanged(user, password, settings.edits());
        ask(() -> {});
    }

    @Override
    String stored(Definitions all) {
        return stored;
    }

    @Override
    void load(String address) {
        kind.set(workspace.millrace().sourceKindOf(address));
        withoutSettings = settings.load(address, kind.get());
        place.set(address.isEmpty() ? folder() : AddressUser.with(withoutSettings, ""));
        user.set(AddressUser.of(address));
        password.set("");
    }

    @Override
    String value() {
        return settings.applyTo(AddressUser.with(withoutSettings, user.get().strip()), kind.get());
    }

    @Override
    List<Edit> edits(String address) {
        return List.of();
    }

    @Override
    Item itemOf(String address) {
        return item;
    }

    @Override
    boolean hasExtras() {
        return !password.get().isEmpty();
    }

    @Override
    Consumer<Engine> extras() {
        String address = value();
        String typed = typedPassword();
        return engine -> {
            engine.source().changeLogin(address, typed);
            if (typed != null) {
                dictionary.log().command("password", "--source");
            }
        };
    }

    @Override
    Function<Engine, String> statements() {
        String address = value();
        boolean newPassword = hasExtras();
        return engine -> engine.statements().showLogin(address, newPassword);
    }

    /** A login may be stored ahead of the server's change, so it is tried after saving and not before. */
    @Override
    void saved() {
        ask(() -> trial.run(() -> {}));
    }

    private void ask(Runnable then) {
        Background.run(
                () -> Map.entry(
                        dictionary.engine().source().address(),
                        dictionary.engine().source().hasPassword()),
                login -> {
                    stored = login.getKey();
                    passwordStored.set(login.getValue());
                    known.set(true);
                    reload();
                    then.run();
                },
                failure -> problem.set(Advice.of(failure)));
    }

    private Runnable connecting() {
        String address = value();
        String typed = typedPassword();
        return () -> dictionary.engine().source().test(address, typed);
    }

    private @Nullable String typedPassword() {
        return password.get().isEmpty() ? null : password.get();
    }

    /** Where the first table lies, which for nearly all dictionaries is where all do. */
    private String folder() {
        return dictionary.definitions().get().tables().stream()
                .findFirst()
                .map(table -> table.path().replaceFirst("[/\\\\]\\.[/\\\\].*|(^|[/\\\\])[^/\\\\]*$", ""))
                .map(path -> dictionary.folder().resolve(path).normalize())
                .orElse(dictionary.folder())
                .toString();
    }
}
