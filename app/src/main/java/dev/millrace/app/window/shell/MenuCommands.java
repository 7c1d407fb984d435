package dev.millrace.app.window.shell;

import dev.millrace.app.window.palette.Command;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.CheckMenuItem;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;

/** Offers the palette whatever the menus offer, so that no command is listed twice. */
final class MenuCommands {
    private MenuCommands() {}

    static List<Command> of(List<Menu> menus) {
        return menus.stream().flatMap(MenuCommands::within).toList();
    }

    private static Stream<Command> within(Menu menu) {
        return menu.getItems().stream()
                .filter(item -> !menu.isDisable() && !item.isDisable() && !(item instanceof SeparatorMenuItem))
                .flatMap(item -> item instanceof Menu inner
                        ? within(inner)
                        : Stream.of(new Command(
                                item.getText(),
                                item.getAccelerator() == null
                                        ? menu.getText().replace("_", "")
                                        : item.getAccelerator().getDisplayText(),
                                null,
                                () -> choose(item))));
    }

    private static void choose(MenuItem item) {
        if (item instanceof CheckMenuItem check) {
            check.setSelected(!check.isSelected());
        }
        item.fire();
    }
}
