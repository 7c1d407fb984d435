package dev.millrace.connector.folder;

import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.connector.folder.schema.NeighbourCodePages;
import dev.millrace.disk.Disk;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.TableFile;
import dev.millrace.xbase.table.TableLayout;
import dev.millrace.xbase.table.TableRecordReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Decides each table's encoding setting. The plan's choice for that table comes first, and then an earlier run's. The
 * plan's general code page serves only the tables that state none. Without it, such a table that joins those of an
 * earlier run inherits theirs.
 */
final class PlannedCodePages {
    private static final int BATCH_BYTES = 1 << 20;

    private final Disk disk;
    private final Map<String, Path> files;
    private final String general;
    private final Map<String, String> chosen;
    private final Map<String, String> stored;
    private final Map<String, Optional<String>> stated = new HashMap<>();
    private final boolean replacesStored;
    private final NeighbourCodePages neighbours;

    /** All maps go by the tables' names. {@code planned} are the tables to copy, and {@code stored} holds the settings of an earlier run. */
    PlannedCodePages(
            Disk disk,
            Map<String, Path> files,
            Set<String> planned,
            String general,
            Map<String, String> chosen,
            Map<String, String> stored) {
        this.disk = disk;
        this.files = files;
        this.general = CodePages.canonical(general);
        this.chosen = chosen;
        this.stored = stored;
        this.neighbours = new NeighbourCodePages(
                disk,
                () -> files.entrySet().stream()
                        .filter(table -> stored.containsKey(table.getKey()))
                        .map(table -> new NeighbourCodePages.Neighbour(table.getValue(), storedFor(table.getKey())))
                        .toList());
        // A general code page corrects an earlier one, but not settings that were made table by table.
        this.replacesStored = !this.general.isEmpty()
                && planned.stream()
                                .filter(table -> !chosen.containsKey(table)
                                        && !storedFor(table).isEmpty())
                                .filter(this::statesNone)
                                .map(this::storedFor)
                                .distinct()
                                .count()
                        <= 1;
    }

    /** Empty where the table's own statement is to count. */
    String settingOf(String table) {
        String own = chosen.get(table);
        if (own != null) {
            return own;
        }
        if (general.isEmpty() && !stored.isEmpty() && !stored.containsKey(table)) {
            return neighbours.settingFor(Objects.requireNonNull(files.get(table)));
        }
        boolean takesGeneral =
                !general.isEmpty() && (replacesStored || storedFor(table).isEmpty()) && statesNone(table);
        return takesGeneral ? general : storedFor(table);
    }

    /** Present if two code pages are given for a table, and it has text that depends on which is right. */
    Optional<Problem> mismatch(String table) {
        return disagreement(table).filter(_ -> hasNonAsciiText(table));
    }

    private Optional<Problem> disagreement(String table) {
        String setting = settingOf(table);
        if (setting.isEmpty() && general.isEmpty()) {
            return Optional.empty();
        }
        String own = statedBy(table).orElse("");
        if (own.isEmpty()) {
            return chosen.containsKey(table) || general.isEmpty() || setting.isEmpty()
                    ? Optional.empty()
                    : differing(table, setting, "an earlier setting", general, "the general option");
        }
        if (setting.isEmpty()) {
            return differing(table, own, "the table itself", general, "the general option");
        }
        String origin = chosen.containsKey(table) ? "its own option" : "an earlier setting";
        return differing(table, setting, origin, own, "the table itself");
    }

    private static Optional<Problem> differing(
            String table, String used, String usedOrigin, String other, String otherOrigin) {
        return used.equals(other)
                ? Optional.empty()
                : Optional.of(Code.CODE_PAGE_MISMATCH.problem(
                        "Table %s is read as %s, as %s says, although %s says %s."
                                .formatted(table, used, usedOrigin, otherOrigin, other),
                        "Read the sample of its text in the check. If that is garbled, set this table's code page, as with --encoding %s=%s."
                                .formatted(table, other)));
    }

    private String storedFor(String table) {
        return stored.getOrDefault(table, "");
    }

    private boolean statesNone(String table) {
        return statedBy(table).filter(String::isEmpty).isPresent();
    }

    /** Absent if the table cannot be read, which its survey reports. */
    private Optional<String> statedBy(String table) {
        return stated.computeIfAbsent(
                table, _ -> NeighbourCodePages.statedBy(disk, Objects.requireNonNull(files.get(table))));
    }

    private boolean hasNonAsciiText(String table) {
        try {
            return reader(table, settingOf(table)).withFile(PlannedCodePages::hasNonAsciiText);
        } catch (ProblemException unreadable) {
            // It may have some, and the doubt costs only a warning.
            return true;
        }
    }

    private static boolean hasNonAsciiText(TableFile file) throws IOException {
        TableLayout layout = file.layout();
        TextSampler sampler = new TextSampler(file.schema());
        int batch = BATCH_BYTES / layout.recordLength();
        for (long first = 1, count = file.recordCount(); first <= count && !sampler.sawNonAscii(); first += batch) {
            byte[] records = file.read(first, (int) Math.min(batch, count - first + 1));
            TableRecordReader reader = file.reader();
            for (int start = 0; start < records.length; start += layout.recordLength()) {
                if (!layout.isDeleted(records, start)) {
                    sampler.add(reader.row(records, start));
                }
            }
        }
        return sampler.sawNonAscii();
    }

    private FileTableReader reader(String table, String encoding) {
        return new FileTableReader(disk, Objects.requireNonNull(files.get(table)), table, encoding);
    }
}
