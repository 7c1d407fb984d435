package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.api.AddressKind;
import dev.millrace.api.Millrace;
import dev.millrace.app.window.support.FilePicker;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;

/** A target's address and login, and the test of them. */
public final class TargetViewModel {
    public final StringProperty address = new SimpleStringProperty("");
    public final StringProperty user = new SimpleStringProperty("");
    public final StringProperty password = new SimpleStringProperty("");
    public final BooleanProperty passwordStored = new SimpleBooleanProperty();
    public final ObjectProperty<AddressKind> kind = new SimpleObjectProperty<>();
    public final BooleanProperty twoWay = new SimpleBooleanProperty();
    public final BooleanProperty keepExtra = new SimpleBooleanProperty();
    public final AddressSettings settings = new AddressSettings();
    public final ConnectionTrial trial;
    private final Millrace millrace;
    private final FilePicker files;

    /** What has been typed. */
    public record Login(String address, String user, String password) {
        @Override
        public String toString() {
            return "login of " + user;
        }
    }

    /** {@code testOf} is called on the FX thread, and gives the work that connects. */
    public TargetViewModel(Millrace millrace, FilePicker files, Function<Login, Runnable> testOf) {
        this.millrace = millrace;
        this.files = files;
        trial = new ConnectionTrial(() -> testOf.apply(login()));
        kind.set(millrace.targetKindOf(""));
        address.subscribe((_, typed) -> {
            // Any address begins like a folder's while it is being typed.
            AddressKind typedKind = millrace.targetKindOf(typed);
            if (typedKind.place() != AddressKind.Place.FOLDER || TypedAddress.isPath(typed)) {
                kind.set(typedKind);
            }
        });
        kind.subscribe((_, chosen) -> {
            twoWay.set(twoWay.get() && chosen.sendsBack());
            if (!millrace.targetKindOf(address.get()).equals(chosen)) {
                address.set(chosen.start());
            }
        });
        trial.forgetWhenChanged(address, user, password, settings.edits());
        // A two-way subscription brings the target's own rows to the source.
        twoWay.subscribe((_, both) -> keepExtra.set(keepExtra.get() && !both));
    }

    public void load(String target, String userName) {
        kind.set(millrace.targetKindOf(target));
        address.set(settings.load(target, kind.get()));
        user.set(userName);
        password.set("");
    }

    public Login login() {
        return new Login(
                settings.applyTo(TypedAddress.of(address.get()), kind.get()),
                user.get().strip(),
                password.get());
    }

    List<AddressKind> kinds() {
        return millrace.targetKinds();
    }

    public void browse() {
        AddressKind chosen = kind.get();
        if (chosen.place() == AddressKind.Place.FILE) {
            files.save(text("target.chooseFile"), Path.of(chosen.fileName()))
                    .ifPresent(file -> address.set(chosen.start() + file));
        } else {
            files.folder(text("target.chooseFolder")).ifPresent(folder -> address.set(folder.toString()));
        }
    }
}
