package dev.millrace.xbase.container;

import dev.millrace.change.CodePage;
import dev.millrace.change.CodePages;
import dev.millrace.change.Row;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.container.ContainerRow.Property;
import dev.millrace.xbase.lock.LockScheme;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.TableLayout;
import dev.millrace.xbase.table.TableRecordReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a container whole. It takes no locks, and needs no {@code .dcx} file. */
final class ContainerReader {
    private static final long DATABASE_ID = 1;
    private static final int BLOCK_BYTES = 256 << 10;
    private static final List<String> COLUMNS =
            List.of("OBJECTID", "PARENTID", "OBJECTTYPE", "OBJECTNAME", "PROPERTY", "CODE", "RIINFO");
    private static final Pattern ROUTINE =
            Pattern.compile("(?imU)^[ \\t]*+(?:PROC(?:E|ED|EDU|EDUR|EDURE)?|FUNC(?:T|TI|TIO|TION)?)[ \\t]++(\\w+)");
    private static final String GENERATED_START = "**__RI_HEADER!@";
    private static final String GENERATED_END = "**__RI_FOOTER!@";

    private final Path file;
    private final List<ContainerRow> rows = new ArrayList<>();
    private String code = "";

    private ContainerReader(Path file) {
        this.file = file;
    }

    static Container read(Disk disk, Path file) {
        ContainerReader reader = new ContainerReader(file);
        try (TableFile table = TableFile.open(disk, file, Disk.Access.READ, String.valueOf(file.getFileName()), "")) {
            reader.readRows(table);
        } catch (IOException e) {
            throw LockScheme.failure("read", "the container " + file, e);
        }
        return reader.container();
    }

    private void readRows(TableFile table) throws IOException {
        if (COLUMNS.stream().anyMatch(column -> table.schema().positionOf(column) < 0)) {
            throw ContainerProblems.damaged(file, "it lacks a container's fields");
        }
        String stated = table.schema().charset();
        CodePage codePage = CodePages.named(stated.isEmpty() ? "windows-1252" : stated);
        TableLayout layout = table.layout();
        table.requireMemosOnlyOf(column -> !column.equalsIgnoreCase("USER"));
        TableRecordReader reader = table.reader();
        int perBlock = BLOCK_BYTES / layout.recordLength();
        for (long first = 1, count = table.recordCount(); first <= count; first += perBlock) {
            byte[] records = table.read(first, (int) Math.min(perBlock, count - first + 1));
            for (int start = 0; start < records.length; start += layout.recordLength()) {
                if (!layout.isDeleted(records, start)) {
                    add(reader.row(records, start), codePage);
                }
            }
        }
    }

    private void add(Row record, CodePage codePage) {
        ContainerRow row = ContainerRow.of(record, codePage, file);
        rows.add(row);
        if (row.is("Database") && row.name().equalsIgnoreCase("StoredProceduresSource")) {
            code = ContainerRow.text(record, "CODE", codePage);
        }
    }

    private Container container() {
        Set<Long> ids = new HashSet<>();
        if (!rows.stream().allMatch(row -> ids.add(row.id())) || !ids.contains(DATABASE_ID)) {
            throw ContainerProblems.damaged(file, "its objects are not numbered properly");
        }
        Map<Long, List<ContainerRow>> byParent = rows.stream().collect(Collectors.groupingBy(ContainerRow::parent));
        List<ContainerTable> tables = ofType(rows, "Table")
                .map(table -> table(table, byParent.getOrDefault(table.id(), List.of())))
                .toList();
        requireDistinct(tables.stream().map(ContainerTable::name).toList());
        tables.forEach(table -> requireDistinct(table.fieldNames()));
        return new Container(file, tables, names(rows, "View"), names(rows, "Connection"), procedures());
    }

    private void requireDistinct(List<String> names) {
        Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        if (!names.stream().allMatch(name -> !name.isEmpty() && seen.add(name))) {
            throw ContainerProblems.damaged(file, "the name of a table or field is blank or comes twice");
        }
    }

    private static ContainerTable table(ContainerRow table, List<ContainerRow> parts) {
        return new ContainerTable(
                table.name(),
                table.get(Property.PATH),
                table.get(Property.COMMENT),
                table.get(Property.PRIMARY_TAG),
                table.get(Property.RULE),
                Stream.of(
                                new ContainerTable.Trigger("insert", table.get(Property.INSERT_TRIGGER)),
                                new ContainerTable.Trigger("update", table.get(Property.UPDATE_TRIGGER)),
                                new ContainerTable.Trigger("delete", table.get(Property.DELETE_TRIGGER)))
                        .filter(trigger -> !trigger.expression().isEmpty())
                        .toList(),
                ofType(parts, "Field")
                        .map(field -> new ContainerTable.FieldEntry(
                                field.name(),
                                field.get(Property.COMMENT),
                                field.get(Property.DEFAULT),
                                field.get(Property.RULE)))
                        .toList(),
                names(parts, "Index"),
                ofType(parts, "Relation")
                        .map(relation -> new ContainerTable.ParentLink(
                                relation.get(Property.CHILD_TAG),
                                relation.get(Property.PARENT_TABLE),
                                relation.get(Property.PARENT_TAG),
                                relation.rules().startsWith("C"),
                                relation.rules().startsWith("C", 1)))
                        .toList());
    }

    private List<String> procedures() {
        int start = code.indexOf(GENERATED_START);
        int end = code.lastIndexOf(GENERATED_END);
        String own = start >= 0 && end > start ? code.substring(0, start) + code.substring(end) : code;
        return ROUTINE.matcher(own)
                .results()
                .map(routine -> routine.group(1))
                .distinct()
                .toList();
    }

    private static Stream<ContainerRow> ofType(List<ContainerRow> rows, String type) {
        return rows.stream().filter(row -> row.is(type));
    }

    private static List<String> names(List<ContainerRow> rows, String type) {
        return ofType(rows, type).map(ContainerRow::name).toList();
    }
}
