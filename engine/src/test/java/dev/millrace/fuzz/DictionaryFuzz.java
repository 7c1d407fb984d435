package dev.millrace.fuzz;

import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Dictionaries that OpenADS wrote. */
final class DictionaryFuzz implements Subject {
    private final List<Samples> dictionaries = List.of(
            Samples.of(Shared.data("openads/publisher"), "shop\\.(add|am)|.*\\.(dbf|adt)"),
            Samples.of(Shared.data("openads/dictionaries"), "extras-before-save\\.(add|am)"));

    DictionaryFuzz() throws IOException {}

    @Override
    public void parse(Mutator mutator, Path folder) throws IOException {
        Samples files = mutator.pick(dictionaries).spoiling(".*\\.(add|am)", mutator);
        files.writeTo(folder);
        Path dictionary = folder.resolve(files.names(".*\\.add").getFirst());
        Disk disk = new LocalDisk();
        for (TableEntry table : Catalog.read(disk, dictionary).tables()) {
            Catalog.tableFile(disk, dictionary, table.name());
        }
    }
}
