package dev.millrace.app.window;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.app.window.support.FilePicker;
import dev.millrace.app.window.support.Preferences;
import dev.millrace.app.window.workspace.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.event.Event;
import javafx.geometry.Bounds;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.control.ButtonBase;
import javafx.scene.control.Control;
import javafx.scene.control.IndexedCell;
import javafx.scene.control.Labeled;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TableCell;
import javafx.scene.control.Tooltip;
import javafx.scene.image.Image;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.Pane;
import javafx.scene.robot.Robot;
import javafx.scene.text.Text;
import javafx.stage.PopupWindow;
import javafx.stage.Stage;
import javafx.stage.Window;
import org.testfx.api.FxRobot;
import org.testfx.api.FxToolkit;

/**
 * A person at the real window, who finds things by what they read (or by {@code #id}) and waits until they can be used.
 * Only the system's file dialogs are out of reach, and their answers are given beforehand.
 */
public final class Dba implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("millrace.patience", 60));

    private final FxRobot robot = new FxRobot();
    private final Deque<Path> pathsToPick = new ArrayDeque<>();
    private final List<Throwable> uncaught = new CopyOnWriteArrayList<>();
    private final Workspace workspace;
    private final Stage stage;

    /** Opens the window, with a data folder of its own. */
    public Dba(Path home) throws TimeoutException {
        System.setProperty("millrace.home", home.toString());
        FxToolkit.registerPrimaryStage();
        Platform.setImplicitExit(false);
        Millrace millrace = Millrace.load();
        workspace = onFx(() -> new Workspace(millrace, new Preferences(millrace.dataFolder()), new Answers()));
        stage = onFx(() -> {
            Thread.currentThread().setUncaughtExceptionHandler((_, failure) -> uncaught.add(failure));
            Stage window = new Stage();
            window.setX(0);
            window.setY(0);
            new MainWindow(window, workspace).show();
            return window;
        });
        robot.targetWindow(stage);
    }

    public Workspace workspace() {
        return workspace;
    }

    public Stage stage() {
        return stage;
    }

    public Engine engine() {
        return onFx(() -> workspace.current().getValue().engine());
    }

    public Dba willPick(Path path) {
        onFx(() -> pathsToPick.add(path));
        return this;
    }

    public Dba opens(Path file) {
        willPick(file).clicks("Open");
        // The name alone, since the status bar has it in a sentence while the file is still opening.
        await("its name", () -> find(file.getFileName().toString()));
        return this;
    }

    public Dba clicks(String... things) {
        for (String thing : things) {
            pointAt(thing);
            atOnce(hands -> hands.mouseClick(MouseButton.PRIMARY));
        }
        return this;
    }

    public Dba chooses(String menuItem, String treeItem) {
        pointAt("tree:" + treeItem);
        atOnce(hands -> hands.mouseClick(MouseButton.SECONDARY));
        return clicks(menuItem);
    }

    public Dba presses(KeyCode... together) {
        atOnce(hands -> {
            List.of(together).forEach(key -> hands.keyPress(actual(key)));
            List.of(together).reversed().forEach(key -> hands.keyRelease(actual(key)));
        });
        return this;
    }

    public Dba types(String characters) {
        // One turn of the FX thread for each key, so that the window's answers come in between.
        characters
                .chars()
                .forEach(key -> onFx(() -> {
                    Event.fireEvent(
                            stage.getScene().getFocusOwner(),
                            new KeyEvent(
                                    KeyEvent.KEY_TYPED,
                                    Character.toString(key),
                                    "",
                                    KeyCode.UNDEFINED,
                                    false,
                                    false,
                                    false,
                                    false));
                    return key;
                }));
        return this;
    }

    /** Waits until the keyboard's focus is in something. */
    public Dba isIn(String thing) {
        await("focus in " + thing, () -> find(thing).filter(Node::isFocusWithin));
        return this;
    }

    /** Types over a cell of a grid. */
    public Dba edits(String cell, String characters) {
        pointAt(cell);
        atOnce(hands -> IntStream.range(0, 2).forEach(_ -> hands.mouseClick(MouseButton.PRIMARY)));
        await(
                "the cell's editor",
                () -> Optional.ofNullable(stage.getScene().getFocusOwner())
                        .filter(owner -> owner.getParent() instanceof TableCell));
        return types(characters).presses(KeyCode.ENTER);
    }

    public Dba fills(String field, String characters) {
        return clicks(field).isIn(field).presses(KeyCode.SHORTCUT, KeyCode.A).types(characters);
    }

    /** Runs a command through the palette. */
    public Dba commands(String command) {
        return presses(KeyCode.SHORTCUT, KeyCode.K)
                .isIn("#typed")
                .types(command)
                .presses(KeyCode.ENTER);
    }

    public Dba sees(String... parts) {
        for (String part : parts) {
            await(part, () -> texts().filter(shown -> shown.contains(part)).findAny());
        }
        return this;
    }

    /** The window at a moment when it shows this text. */
    public Image pictureWith(String part) {
        return await(
                part,
                () -> texts().filter(shown -> shown.contains(part))
                        .findAny()
                        .map(_ -> front().getScene().snapshot(null)));
    }

    /** Marks a screen worth looking at. See {@link Pictures#takeIfWanted}. */
    public Dba pictured(String name) {
        Pictures.takeIfWanted(this, name);
        return this;
    }

    public Dba noLongerSees(String part) {
        await(
                "the end of " + part,
                () -> Optional.of(part).filter(_ -> texts().noneMatch(shown -> shown.contains(part))));
        return this;
    }

    /** Waits for something outside the window. */
    public Dba waitsUntil(String what, BooleanSupplier condition) {
        poll(what, () -> Optional.of(what).filter(_ -> condition.getAsBoolean()));
        return this;
    }

    public <T> T onFx(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, Platform::runLater).join();
    }

    /** Every node in sight, the topmost first. A prompt hides what is behind it. */
    public Stream<Node> inSight() {
        Window front = front();
        return Window.getWindows().reversed().stream()
                .filter(window ->
                        window.equals(front) || (window instanceof PopupWindow && !(window instanceof Tooltip)))
                .flatMap(window -> {
                    Parent root = window.getScene().getRoot();
                    root.applyCss();
                    root.layout();
                    return root.lookup("#prompts") instanceof Pane prompts
                                    && !prompts.getChildren().isEmpty()
                            ? within(prompts.getChildren().getLast())
                            : within(root);
                });
    }

    @Override
    public void close() {
        onFx(() -> {
            stage.hide();
            workspace.end();
            return stage;
        });
        System.clearProperty("millrace.home");
        assertThat(uncaught).as("failures on the FX thread").isEmpty();
    }

    /** The manual while it is open, and else the main window. */
    private Window front() {
        return Window.getWindows().stream()
                .filter(window -> window instanceof Stage other && stage.equals(other.getOwner()))
                .findAny()
                .orElse(stage);
    }

    // On a busy machine a key that is released in a later turn repeats, and a double click falls apart.
    private void atOnce(Consumer<Robot> gesture) {
        robot.interact(() -> gesture.accept(new Robot()));
    }

    private static KeyCode actual(KeyCode key) {
        return key != KeyCode.SHORTCUT
                ? key
                : System.getProperty("os.name").startsWith("Mac") ? KeyCode.META : KeyCode.CONTROL;
    }

    // Things move while a screen settles, so the pointer follows until it rests on the thing.
    private void pointAt(String thing) {
        onFx(() -> {
            workspace.feedback().notices().clear();
            return thing;
        });
        AtomicReference<Point2D> last = new AtomicReference<>();
        poll(thing, () -> {
            Point2D middle = await(
                    thing, () -> find(thing).filter(node -> !node.isDisabled()).map(Dba::reach));
            robot.interactNoWait(() -> new Robot().mouseMove(middle));
            return Optional.of(middle).filter(_ -> middle.equals(last.getAndSet(middle)));
        });
    }

    private static Point2D reach(Node node) {
        Bounds bounds = node.localToScreen(node.getLayoutBounds());
        for (Parent parent = node.getParent(); parent != null; parent = parent.getParent()) {
            if (parent instanceof ScrollPane pane
                    && !pane.localToScreen(pane.getLayoutBounds()).contains(bounds)) {
                pane.setVvalue(Math.clamp(
                        pane.getVvalue()
                                + (bounds.getMinY() < pane.localToScreen(0, 0).getY() ? -0.2 : 0.2),
                        0,
                        1));
                return null;
            }
        }
        return new Point2D(bounds.getCenterX(), bounds.getCenterY());
    }

    /** {@code area:thing} looks only inside the node whose id is {@code area}. Buttons come before mere words. */
    private Optional<Node> find(String thing) {
        Matcher scoped = Pattern.compile("(\\w+):(.+)").matcher(thing);
        if (scoped.matches()) {
            return find("#" + scoped.group(1)).flatMap(area -> best(within(area), scoped.group(2)));
        }
        return best(inSight(), thing);
    }

    private static Optional<Node> best(Stream<Node> nodes, String thing) {
        return nodes.filter(node -> thing.equals("#" + node.getId())
                        || (thing.equals(node.getAccessibleText())
                                && node instanceof Control
                                && !(node instanceof IndexedCell))
                        || (node instanceof Labeled label && thing.equals(label.getText())))
                .min(Comparator.comparing((Node node) -> !(node.getScene().getWindow() instanceof PopupWindow))
                        .thenComparing(node -> !(node instanceof ButtonBase)
                                && !node.getStyleClass().contains("tab-label"))
                        .thenComparingDouble(node -> node.localToScene(0, 0).getY()));
    }

    private static Stream<Node> within(Node node) {
        return !node.isVisible()
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(node),
                        node instanceof Parent parent
                                ? List.copyOf(parent.getChildrenUnmodifiable()).stream()
                                        .flatMap(Dba::within)
                                : Stream.empty());
    }

    private Stream<String> texts() {
        return inSight()
                .map(node -> node instanceof Labeled label
                        ? label.getText()
                        : node instanceof Text words ? words.getText() : null)
                .filter(Objects::nonNull);
    }

    private <T> T await(String what, Supplier<Optional<T>> look) {
        return poll(what, () -> onFx(look));
    }

    private <T> T poll(String what, Supplier<Optional<T>> look) {
        for (long end = System.nanoTime() + PATIENCE.toNanos();
                System.nanoTime() < end && uncaught.isEmpty();
                LockSupport.parkNanos(30_000_000)) {
            Optional<T> found = look.get();
            if (found.isPresent()) {
                return found.get();
            }
        }
        throw new AssertionError(
                "Waited in vain for " + what + ". In sight: "
                        + onFx(() -> texts().filter(shown -> shown.length() > 1)
                                .distinct()
                                .collect(Collectors.joining(" | "))),
                uncaught.isEmpty() ? null : uncaught.getFirst());
    }

    private final class Answers implements FilePicker {
        @Override
        public Optional<Path> open(String title, String... extensions) {
            return Optional.of(pathsToPick.remove());
        }

        @Override
        public Optional<Path> folder(String title) {
            return Optional.of(pathsToPick.remove());
        }

        @Override
        public Optional<Path> save(String title, Path proposal) {
            return Optional.of(pathsToPick.remove());
        }
    }
}
