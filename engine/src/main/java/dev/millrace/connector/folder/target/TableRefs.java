package dev.millrace.connector.folder.target;

import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Encoding;
import dev.millrace.change.TableSchema;
import dev.millrace.disk.Disk;
import dev.millrace.types.FileFieldNotes;
import dev.millrace.xbase.table.files.TableFiles;
import dev.millrace.xbase.write.files.TableFolder;
import dev.millrace.xbase.write.journal.TableRef;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Finds the file for each of the source's tables, and the code page in which its text is to be taken. */
final class TableRefs {
    private final Disk disk;
    private final FolderAddress address;
    private final Map<TableSchema, TableRef> known = new HashMap<>();
    private final Map<String, String> namesByFile = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    TableRefs(Disk disk, FolderAddress address) {
        this.disk = disk;
        this.address = address;
    }

    TableRef of(TableSchema table) throws IOException {
        TableRef ref = known.get(table);
        return ref == null ? lookUp(table) : ref;
    }

    /** A table's file, whether or not it has the identity columns yet. */
    TableRef anyKey(TableSchema table) throws IOException {
        known.clear();
        String file = address.fileOf(disk, table);
        return new TableRef(table.name(), file, charsetOf(table, schemaIn(file, table)), table.keyNames());
    }

    /** The table that we would make for these rows. */
    TableSchema toMake(TableSchema table) throws IOException {
        return inCodePage(table, address.settings().encoding());
    }

    /** The fields that these rows would have in a table of a code page. */
    TableSchema inCodePage(TableSchema table, String charset) throws IOException {
        return NewTables.of(
                table, charset, TableFiles.baseName(Disk.resolve(address.folder(), address.fileOf(disk, table))));
    }

    TableRef lookUp(TableSchema table) throws IOException {
        if (table.key().isEmpty()) {
            throw Code.NO_IDENTITY.exception(
                    "Table %s has no identity.".formatted(table.name()), "Name its identity columns in the article.");
        }
        String file = address.fileOf(disk, table);
        String owner = namesByFile.computeIfAbsent(file, _ -> table.name());
        if (!owner.equalsIgnoreCase(table.name())) {
            throw Code.TARGET_UNFIT.exception(
                    "Tables %s and %s would both be the file %s in the target.".formatted(owner, table.name(), file),
                    "Give one of them another name there, in its article.");
        }
        if (!disk.exists(Disk.resolve(address.folder(), file))) {
            return new TableRef(table.name(), file, toMake(table).charset(), table.keyNames());
        }
        TableSchema found = schemaIn(file, table);
        for (String column : FolderRowConverter.missingColumns(table, found)) {
            if (table.keyNames().contains(column)) {
                throw Code.TARGET_UNFIT.exception(
                        "The target's table %s lacks the identity column %s.".formatted(table.name(), column),
                        "Add the column there, or give its name in the target among the article's renames.");
            }
        }
        TableRef ref = new TableRef(table.name(), file, charsetOf(table, found), table.keyNames());
        known.put(table, ref);
        return ref;
    }

    private TableSchema schemaIn(String file, TableSchema table) throws IOException {
        return TableFolder.schemaOf(disk, Disk.resolve(address.folder(), file), table.name());
    }

    private String charsetOf(TableSchema table, TableSchema found) {
        String chosen = address.settings().encoding();
        if (!chosen.isEmpty() && found.charset().isEmpty()) {
            return chosen;
        }
        // Only another table file's text can be copied as bytes. Any other source's needs the header's code page.
        boolean fromFile = !table.traits().containsKey(FileFieldNotes.TRAIT)
                && table.columns().stream().noneMatch(column -> column.encoding() == Encoding.PLAIN);
        return address.isSource() || (fromFile && CodePages.holdsBytesOf(table, found))
                ? table.charset()
                : found.charset();
    }
}
