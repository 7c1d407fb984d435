package dev.millrace.app.window.connection;

import static dev.millrace.app.window.support.Words.text;

import dev.millrace.app.window.support.Action;
import dev.millrace.app.window.support.Advice;
import dev.millrace.app.window.support.Background;
import dev.millrace.app.window.support.FilePicker;
import dev.millrace.app.window.support.Latest;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.ReadOnlyBooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import org.jspecify.annotations.Nullable;

/** A target's address and login, and the test of them. */
public final class TargetViewModel {
    /** The kinds of target, each with how its address starts. */
    public enum Kind {
        POSTGRESQL("postgresql://localhost/", "postgres(ql)?:"),
        MARIADB("mariadb://localhost/", "(mariadb|mysql):"),
        SQLITE("sqlite:", "sqlite:"),
        OPENADS("tls://", "(tcp|tls)://"),
        RECEIVER("millrace://", "millrace://"),
        KAFKA("kafka://localhost:9092", "kafka:"),
        JSON_LINES("jsonl:", "jsonl:"),
        OTHER("", "(extension:|(?!file:)[a-z][a-z0-9+.-]+://)"),
        FOLDER("", "(file://(/(?=\\w:))?)?");

        static final List<Kind> OFFERED =
                List.of(FOLDER, POSTGRESQL, MARIADB, SQLITE, OPENADS, RECEIVER, KAFKA, JSON_LINES, OTHER);

        private final String start;
        private final Pattern scheme;

        Kind(String start, String scheme) {
            this.start = start;
            this.scheme = Pattern.compile("(?i)^(jdbc:)?" + scheme);
        }

        /** The first that fits, and a folder fits anything. */
        public static Kind of(String address) {
            return Stream.of(values())
                    .filter(kind -> kind.scheme.matcher(address.strip()).lookingAt())
                    .findFirst()
                    .orElseThrow();
        }

        /** The file or folder that an address names, unless it is a server's. */
        public static Optional<String> pathIn(String address) {
            Kind kind = of(address);
            return kind.isServer()
                    ? Optional.empty()
                    : Optional.of(kind.scheme.matcher(address).replaceFirst(""));
        }

        /** Whether its own changes can be captured. */
        public boolean sendsBack() {
            return this == FOLDER || this == POSTGRESQL;
        }

        boolean isServer() {
            return this != FOLDER && this != SQLITE && this != JSON_LINES;
        }
    }

    public final StringProperty address = new SimpleStringProperty("");
    public final StringProperty user = new SimpleStringProperty("");
    public final StringProperty password = new SimpleStringProperty("");
    public final BooleanProperty passwordStored = new SimpleBooleanProperty();
    public final ObjectProperty<Kind> kind = new SimpleObjectProperty<>(Kind.FOLDER);
    public final BooleanProperty twoWay = new SimpleBooleanProperty();
    final BooleanProperty reached = new SimpleBooleanProperty();
    final ObjectProperty<@Nullable Advice> problem = new SimpleObjectProperty<>();
    final Latest tests = Latest.answerOnly();
    private final FilePicker files;
    private final Function<Login, Runnable> testOf;

    /** What has been typed. */
    public record Login(String address, String user, String password) {
        @Override
        public String toString() {
            return "login of " + user;
        }
    }

    /** {@code testOf} is called on the FX thread, and gives the work that connects. */
    public TargetViewModel(FilePicker files, Function<Login, Runnable> testOf) {
        this.files = files;
        this.testOf = testOf;
        address.subscribe((_, typed) -> {
            if (Kind.of(typed) != Kind.FOLDER) {
                kind.set(Kind.of(typed));
            }
        });
        kind.subscribe((_, chosen) -> {
            twoWay.set(twoWay.get() && chosen.sendsBack());
            if (Kind.of(address.get()) != chosen) {
                address.set(chosen.start);
            }
        });
        Stream.of(address, user, password).forEach(field -> field.subscribe((_, _) -> forgetTest()));
    }

    public void load(String target, String userName) {
        kind.set(Kind.of(target));
        address.set(target);
        user.set(userName);
        password.set("");
    }

    public Login login() {
        return new Login(address.get().strip(), user.get().strip(), password.get());
    }

    public ReadOnlyBooleanProperty testing() {
        return tests.busy();
    }

    /** Goes on if the target answers, unless the fields have changed meanwhile. */
    public void test(Runnable passed) {
        Login tested = login();
        forgetTest();
        tests.run(
                Background.doing(testOf.apply(tested)),
                _ -> {
                    if (tested.equals(login())) {
                        reached.set(true);
                        passed.run();
                    }
                },
                failure -> problem.set(Advice.of(failure, Action.of("action.tryAgain", () -> test(passed)))));
    }

    void browse() {
        Kind chosen = kind.get();
        if (chosen != Kind.FOLDER) {
            files.save(text("target.chooseFile"), Path.of(chosen == Kind.SQLITE ? "copy.db" : "changes.jsonl"))
                    .ifPresent(file -> address.set(chosen.start + file));
        } else {
            files.folder(text("target.chooseFolder")).ifPresent(folder -> address.set(folder.toString()));
        }
    }

    private void forgetTest() {
        reached.set(false);
        problem.set(null);
    }
}
