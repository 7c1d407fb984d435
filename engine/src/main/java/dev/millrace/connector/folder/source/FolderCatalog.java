package dev.millrace.connector.folder.source;

import dev.millrace.api.AddressSetting;
import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.DictionaryObject;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.read.SourceTable;
import dev.millrace.connector.folder.schema.FolderSchemaReader;
import dev.millrace.disk.Disk;
import dev.millrace.spi.inventory.Relation;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.xbase.table.files.TableFiles;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * All that a dictionary's folders hold and declare, published or not. Each call reads the files afresh and shares
 * nothing with capture, so any thread may make it.
 */
final class FolderCatalog {
    private record Located(Path file, String encoding) {}

    private final Disk disk;
    private final Path dictionary;
    private final Path home;

    FolderCatalog(Disk disk, Path dictionary) {
        this.disk = disk;
        this.dictionary = dictionary;
        this.home = Objects.requireNonNull(dictionary.getParent());
    }

    List<String> tableNames() {
        return List.copyOf(allTables(Catalog.read(disk, dictionary)).keySet());
    }

    SourceSchema schema() {
        Definitions definitions = Catalog.read(disk, dictionary);
        return schemaOf(allTables(definitions), definitions.articles());
    }

    List<Relation> relationsBetween(List<TableEntry> tables) {
        return schemaOf(locate(tables), List.of()).relations();
    }

    private SourceSchema schemaOf(Map<String, Located> tables, List<Article> articles) {
        FolderSchemaReader reader = new FolderSchemaReader(disk, DictionaryObject.readAll(disk, dictionary));
        tables.forEach((name, table) -> reader.add(name, table.file(), table.encoding()));
        return reader.finish(articles);
    }

    /** Those that the dictionary lists, and those that have come into its folders since. */
    private Map<String, Located> allTables(Definitions definitions) {
        Map<String, Located> tables = locate(definitions.tables());
        Map<Path, String> named = new HashMap<>();
        tables.forEach((name, table) -> named.put(table.file(), name));
        List<Path> copies = targetFolders(definitions);
        for (Path top : chosenFolders(definitions, tables)) {
            FolderListing.of(disk, top, named).tables().forEach((name, file) -> {
                boolean inCopy = copies.stream().anyMatch(copy -> file.startsWith(copy) && !top.startsWith(copy));
                if (!inCopy && named.putIfAbsent(file, name) == null) {
                    tables.putIfAbsent(name, new Located(file, ""));
                }
            });
        }
        return tables;
    }

    /**
     * The folders that were chosen as a whole, which the tables' paths mark. A mirror whose dictionary lies in that very
     * folder needs no mark. Any other dictionary without one is the list of its tables.
     */
    private Set<Path> chosenFolders(Definitions definitions, Map<String, Located> tables) {
        boolean mirror = definitions.publication("mirror").isPresent();
        Set<Path> tops = new LinkedHashSet<>();
        for (TableEntry entry : definitions.tables()) {
            Path top = Objects.requireNonNull(tables.get(entry.name())).file();
            if (entry.depthBelowTop() > 0) {
                for (int up = 0; up < entry.depthBelowTop() && top.getParent() != null; up++) {
                    top = top.getParent();
                }
                tops.add(top);
            } else if (mirror && top.startsWith(home) && !entry.path().startsWith(home.toString())) {
                tops.add(home);
            }
        }
        return tops;
    }

    /** A copy that lies inside the source is no part of it. Other addresses name no folder that exists. */
    private List<Path> targetFolders(Definitions definitions) {
        return definitions.subscriptions().stream()
                .flatMap(subscription -> resolve(subscription.target()).stream())
                .toList();
    }

    private Optional<Path> resolve(String address) {
        try {
            // A share's path has no user.
            String place = AddressSetting.placeIn(address).replaceFirst("(?i)^(smb://)[^/]*@", "$1");
            return Optional.of(Disk.resolve(home, place).normalize());
        } catch (ProblemException notAFolder) {
            return Optional.empty();
        }
    }

    private Map<String, Located> locate(List<TableEntry> entries) {
        Map<String, Located> tables = new LinkedHashMap<>();
        for (TableEntry entry : entries) {
            Path file = SourceTable.reading(entry.name(), () -> TableFiles.find(disk, home, entry.path()));
            tables.put(entry.name(), new Located(file, entry.encoding()));
        }
        return tables;
    }
}
