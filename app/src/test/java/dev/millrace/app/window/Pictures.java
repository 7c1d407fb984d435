package dev.millrace.app.window;

import dev.millrace.app.window.support.Preferences;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;

/** Saves what the window shows in both themes, for a person to look at. */
final class Pictures {
    private Pictures() {}

    /** Does nothing unless {@code MILLRACE_PICTURES} names a folder. */
    static void takeIfWanted(Dba dba, String name) {
        String folder = System.getenv("MILLRACE_PICTURES");
        if (folder != null) {
            for (Preferences.Appearance theme : List.of(Preferences.Appearance.DARK, Preferences.Appearance.LIGHT)) {
                take(dba, theme, "", Path.of(folder, name + (theme == Preferences.Appearance.DARK ? "-dark" : "")));
            }
        }
    }

    /** {@code file} lacks its extension. */
    static void take(Dba dba, Preferences.Appearance theme, String showing, Path file) {
        long tick = dba.onFx(() -> {
            dba.workspace().preferences().appearance().set(theme);
            return dba.workspace().ticks().get();
        });
        // Lists and switches take some frames to settle.
        dba.waitsUntil("a moment", () -> dba.onFx(dba.workspace().ticks()::get) > tick + 1);
        try {
            Files.createDirectories(file.getParent());
            ImageIO.write(
                    PalettePicture.of(dba.pictureWith(showing)),
                    "png",
                    Path.of(file + ".png").toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
