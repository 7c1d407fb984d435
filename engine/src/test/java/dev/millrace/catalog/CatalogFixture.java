package dev.millrace.catalog;

import dev.millrace.api.Article;
import dev.millrace.api.ConflictRule;
import dev.millrace.api.Direction;
import dev.millrace.api.Subscription;
import dev.millrace.disk.Disk;
import dev.millrace.disk.LocalDisk;
import dev.millrace.testing.Shared;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A copy of the sample publisher, and a stand-in for another program that saves it. */
abstract class CatalogFixture {
    final Disk disk = new LocalDisk();
    Path folder;
    Path dictionary;
    Catalog catalog;

    @BeforeEach
    void openSample(@TempDir Path temporary) {
        folder = Shared.copy("openads/publisher", temporary);
        dictionary = folder.resolve("shop.add");
        catalog = reopened();
    }

    Catalog reopened() {
        return Catalog.open(disk, dictionary, StateFolder.of(dictionary));
    }

    List<DictionaryRow> rows() throws IOException {
        return new DictionaryFiles(disk, dictionary).read().rows();
    }

    DictionaryRow row(String type, String name) throws IOException {
        return rows().stream()
                .filter(row -> row.type().equals(type) && row.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    void anotherProgramSaves(Function<DictionaryRow, @Nullable DictionaryRow> change) throws IOException {
        new DictionaryFiles(disk, dictionary)
                .save(rows().stream().map(change).filter(Objects::nonNull).toList());
    }

    void anotherProgramReplaces(String from, String to) throws IOException {
        anotherProgramSaves(row -> new DictionaryRow(
                row.type(), row.rawName(), row.rawKey(), row.rawJson().replace(from, to)));
    }

    Subscription subscription(String name) {
        return catalog.definitions().subscription(name).orElseThrow();
    }

    static Article article(
            String name, String table, String target, List<String> identity, String filter, Article.Columns columns) {
        return new Article(
                "spare",
                name,
                table,
                target,
                identity,
                filter,
                true,
                columns,
                Article.Merging.NONE,
                ConflictRule.DEFAULT,
                Direction.BOTH,
                Map.of(),
                false);
    }
}
