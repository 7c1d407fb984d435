package dev.millrace.app.window;

import dev.millrace.app.window.support.FilePicker;
import dev.millrace.app.window.support.Formats;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/** The system's own file dialogs, each starting where the last one ended. */
final class SystemFilePicker implements FilePicker {
    private final Window owner;
    private @Nullable File lastFolder;

    SystemFilePicker(Window owner) {
        this.owner = owner;
    }

    @Override
    public Optional<Path> open(String title, String... extensions) {
        FileChooser chooser = chooser(title, lastFolder);
        List<String> patterns = Stream.of(extensions)
                .flatMap(extension -> Stream.of("*." + extension, "*." + extension.toUpperCase(Locale.ROOT)))
                .toList();
        chooser.getExtensionFilters()
                .add(new FileChooser.ExtensionFilter("." + String.join(", .", extensions), patterns));
        return chosen(chooser.showOpenDialog(owner));
    }

    @Override
    public Optional<Path> folder(String title) {
        DirectoryChooser chooser = new DirectoryChooser();
        chooser.setTitle(title);
        chooser.setInitialDirectory(ifPresent(lastFolder));
        return chosen(chooser.showDialog(owner));
    }

    @Override
    public Optional<Path> save(String title, Path proposal) {
        FileChooser chooser =
                chooser(title, proposal.isAbsolute() ? proposal.toFile().getParentFile() : lastFolder);
        chooser.setInitialFileName(Formats.fileName(proposal));
        return chosen(chooser.showSaveDialog(owner));
    }

    private static FileChooser chooser(String title, @Nullable File folder) {
        FileChooser chooser = new FileChooser();
        chooser.setTitle(title);
        chooser.setInitialDirectory(ifPresent(folder));
        return chooser;
    }

    // A dialog refuses to open at a folder that has gone.
    private static @Nullable File ifPresent(@Nullable File folder) {
        return folder != null && folder.isDirectory() ? folder : null;
    }

    private Optional<Path> chosen(@Nullable File file) {
        if (file != null) {
            lastFolder = file.getParentFile();
        }
        return Optional.ofNullable(file).map(File::toPath);
    }
}
