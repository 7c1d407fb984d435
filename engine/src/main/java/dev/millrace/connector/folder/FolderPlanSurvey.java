package dev.millrace.connector.folder;

import dev.millrace.api.Article;
import dev.millrace.api.CheckReport;
import dev.millrace.api.CopyPlan;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.NotCopied;
import dev.millrace.api.TableEntry;
import dev.millrace.api.TableSurvey;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.CodePages;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.connector.TargetConnector;
import dev.millrace.connector.folder.source.FolderListing;
import dev.millrace.connector.folder.source.FolderSurvey;
import dev.millrace.connector.folder.source.LongNames;
import dev.millrace.disk.Disk;
import dev.millrace.disk.RealPaths;
import dev.millrace.disk.SharePath;
import dev.millrace.spi.NameIndex;
import dev.millrace.spi.NamePattern;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.spi.inventory.SourceSchema;
import dev.millrace.sync.check.TableCheck;
import dev.millrace.sync.check.TargetRequirements;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.files.TableFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A folder's tables, read in the code pages that a plan gives them. */
final class FolderPlanSurvey implements SourceSurvey {
    private final Disk disk;
    private final Path folder;
    private final MirrorPlan plan;
    private final FolderSurvey surveyor;
    private final PlannedCodePages codePages;
    private final List<Listed> tables = new ArrayList<>();
    private final List<NotCopied> ignored = new ArrayList<>();
    private final Map<String, Path> files;
    private final Map<String, LongNames> longNames = new HashMap<>();

    FolderPlanSurvey(Disk disk, Path source, MirrorPlan plan, Path dictionary, List<TableEntry> listed) {
        folder = FolderListing.folderOf(disk, source);
        if (!FolderListing.isFolder(disk, folder)) {
            throw Code.NOT_FOUND.exception(
                    "%s is no folder.".formatted(source), "Give the folder that holds the tables, or their .dbc file.");
        }
        this.disk = disk;

        this.plan = plan;
        this.surveyor = new FolderSurvey(disk);
        Map<Path, String> named = new HashMap<>();
        Map<String, String> paths = new HashMap<>();
        Map<String, String> settings = new HashMap<>();
        for (TableEntry entry : listed) {
            Path file = fileOf(dictionary, entry);
            if (file.startsWith(folder)) {
                named.put(file, entry.name());
                paths.put(entry.name(), entry.path());
                settings.put(entry.name(), entry.encoding());
            }
        }
        FolderListing listing = FolderListing.of(disk, source, named);
        files = new LinkedHashMap<>(listing.tables());
        takeInOrIgnore(listing.leftOut());
        Map<String, List<String>> names = new LinkedHashMap<>();
        files.forEach((name, file) -> {
            LongNames declared = surveyor.longNames(file, name);
            longNames.put(name, declared);
            names.put(
                    name,
                    Stream.of(name, String.valueOf(file.getFileName()), declared.table())
                            .filter(each -> !each.isEmpty())
                            .toList());
        });
        NameIndex<String> index = new NameIndex<>(names.keySet(), name -> Objects.requireNonNull(names.get(name)));
        Map<String, Path> wanted = new HashMap<>(files);
        if (!plan.tables().isEmpty()) {
            wanted.keySet()
                    .retainAll(plan.tables().stream()
                            .flatMap(typed -> index.find(typed).stream())
                            .collect(Collectors.toSet()));
        }
        codePages = new PlannedCodePages(
                disk, files, wanted.keySet(), plan.encoding(), chosenCodePages(index, names.keySet()), settings);
        files.forEach((name, file) -> tables.add(new Listed(
                new TableEntry(
                        name,
                        paths.getOrDefault(name, storedPath(dictionary, folder, file)),
                        codePages.settingOf(name)),
                file,
                Objects.requireNonNull(names.get(name)))));
    }

    /**
     * Relative where the table lies under the dictionary's folder, so that the two can move together. It marks the
     * folder that was chosen, whose layout a copy has wherever the dictionary lives.
     */
    private static String storedPath(Path dictionary, Path top, Path table) {
        Path base = Objects.requireNonNull(dictionary.getParent());
        String above = top.equals(base) ? "" : (table.startsWith(base) ? base.relativize(top) : top) + "/./";
        return (above + top.relativize(table)).replace('\\', '/');
    }

    @Override
    public void requireSuitable(TargetConnector connector, String target) {
        if (connector
                .folderOf(target)
                .filter(copy -> RealPaths.of(disk, copy).startsWith(folder)
                        || liesInSourceByAnotherName(connector, target, copy))
                .isPresent()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "The target is inside the source, so the copy would be copied too.",
                    "Choose a folder outside %s.".formatted(folder));
        }
    }

    /** A target that cannot be written to says so itself later, and then harms no source. */
    private boolean liesInSourceByAnotherName(TargetConnector connector, String target, Path copy) {
        String password =
                plan.password().isEmpty() ? TargetAddress.parse(plan.target()).password() : plan.password();
        // Without a password this is a later run, whose logon with none could count against the account.
        boolean mayLogOn =
                !password.isEmpty() || plan.user().equalsIgnoreCase("guest") || target.matches("(?is)smb://guest@.*");
        if (copy instanceof SharePath ? !mayLogOn : !(folder instanceof SharePath)) {
            return false;
        }
        try {
            return FolderAliases.liesIn(
                    connector.diskOf(disk, TargetSpec.visitor(target, folder, plan.user(), password)),
                    copy,
                    disk,
                    folder);
        } catch (IOException | ProblemException unwritable) {
            return false;
        }
    }

    @Override
    public List<Listed> tables() {
        return tables;
    }

    @Override
    public List<NotCopied> ignored() {
        return ignored;
    }

    @Override
    public boolean hasLongNames() {
        return !longNames.values().stream().allMatch(LongNames.NONE::equals);
    }

    @Override
    public Article withLongNames(Listed table, Article article) {
        LongNames names = longNamesOf(table);
        return article.toBuilder()
                .targetTable(names.table())
                .columns(new Article.Columns(List.of(), List.of(), names.columns(), List.of()))
                .build();
    }

    @Override
    public Problem noTables() {
        return Code.NO_SUCH_TABLE.problem(
                "%s holds no DBF or ADT table.".formatted(folder), "Give the folder that holds the tables.");
    }

    @Override
    public Optional<TableSchema> schemaOf(Listed table) {
        try {
            return Optional.of(reader(table).schema());
        } catch (ProblemException reportedBySurvey) {
            return Optional.empty();
        }
    }

    @Override
    public boolean hasColumns(Listed table, List<String> columns) {
        return isRecordNumber(columns) || SourceSurvey.super.hasColumns(table, fieldsOf(table, columns));
    }

    @Override
    public List<TableSurvey> survey(Map<Listed, List<String>> keys) {
        return keys.entrySet().stream()
                .map(table -> survey(table.getKey(), table.getValue()))
                .toList();
    }

    @Override
    public Optional<Problem> warning(Listed table) {
        return codePages.mismatch(table.name());
    }

    @Override
    public Optional<Problem> keyWarning(Listed table, List<String> inUse) {
        return surveyor.keyWarning(table.file(), table.name(), table.entry().encoding(), inUse);
    }

    @Override
    public SourceSchema declaredSchema() {
        return surveyor.declaredSchema(files, codePages::settingOf);
    }

    @Override
    public boolean canCheck(TableSurvey table) {
        return table.schema() != null;
    }

    /** One with no key is looked at as if it went by record number. */
    @Override
    public TableSchema captured(TableSurvey table) {
        TableSchema schema = Objects.requireNonNull(table.schema());
        Map<String, String> traits = new HashMap<>(schema.traits());
        traits.putAll(traitsOf(table.file()));
        List<String> key = table.key().isEmpty() ? List.of(Column.RECORD_NUMBER.name()) : table.key();
        List<Column> columns = new ArrayList<>(schema.columns());
        if (key.contains(Column.RECORD_NUMBER.name())) {
            columns.add(Column.RECORD_NUMBER);
        }
        return new TableSchema(table.name(), columns, List.of(), schema.charset(), traits).keyedBy(key);
    }

    /** Only its name and file count, so the table is not opened. */
    @Override
    public Optional<TableSchema> outline(Listed table) {
        return Optional.of(
                new TableSchema(table.name(), List.of(Column.RECORD_NUMBER), List.of(0), "", traitsOf(table.file())));
    }

    @Override
    public List<TwoWayTarget.Counter> counters(TableSchema table) {
        return TwoWayTarget.Counter.unboundedOf(table);
    }

    @Override
    public CheckReport check(Listed table, TableSurvey survey, TargetRequirements requirements) {
        Optional<TextSampler> sampler = Optional.ofNullable(survey.schema()).map(TextSampler::new);
        CheckReport report = TableCheck.run(
                reader(table),
                survey.key(),
                plan.rules(),
                sampler.map(each -> requirements.beforeEachRow(each::add)).orElse(requirements));
        return new CheckReport(
                1,
                report.rows(),
                report.findings(),
                sampler.flatMap(TextSampler::sample).stream().toList(),
                CopyPlan.EMPTY);
    }

    private TableSurvey survey(Listed table, List<String> chosen) {
        TableSurvey found =
                surveyor.table(table.file(), table.name(), table.entry().encoding());
        TableSchema schema = found.schema();
        if (schema == null || chosen.isEmpty()) {
            return found;
        }

        Problem problem = found.problem();
        return found.withKey(
                        isRecordNumber(chosen)
                                ? List.of(Column.RECORD_NUMBER.name())
                                : schema.keyedBy(fieldsOf(table, chosen)).keyNames(),
                        isRecordNumber(chosen) ? "as chosen; a PACK resends the table" : "as chosen")
                .withProblem(problem == null || problem.code() == Code.NO_IDENTITY ? null : problem);
    }

    private void takeInOrIgnore(List<FolderListing.LeftOut> leftOut) {
        Set<String> found = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        files.forEach((name, file) -> found.addAll(List.of(name, String.valueOf(file.getFileName()))));
        NameIndex<FolderListing.LeftOut> index = new NameIndex<>(
                leftOut, each -> List.of(each.name(), String.valueOf(each.file().getFileName())));
        Set<FolderListing.LeftOut> asked = plan.tables().stream()
                .filter(typed -> !new NamePattern(typed).hasWildcard() && !found.contains(typed))
                .flatMap(typed -> index.find(typed).stream())
                .collect(Collectors.toSet());
        for (FolderListing.LeftOut each : leftOut) {
            if (asked.contains(each)) {
                files.put(each.name(), each.file());
            } else {
                ignored.add(new NotCopied(
                        NotCopied.TABLE,
                        "",
                        each.name(),
                        "%s is %s.".formatted(folder.relativize(each.file()), each.reason())));
            }
        }
    }

    private LongNames longNamesOf(Listed table) {
        return longNames.getOrDefault(table.name(), LongNames.NONE);
    }

    /** A user may give a field by its long name. */
    private List<String> fieldsOf(Listed table, List<String> columns) {
        return columns.stream().map(longNamesOf(table)::fieldOf).toList();
    }

    private static boolean isRecordNumber(List<String> key) {
        return key.size() == 1 && key.getFirst().equalsIgnoreCase(Column.RECORD_NUMBER.name());
    }

    private Map<String, String> chosenCodePages(NameIndex<String> index, Set<String> names) {
        Map<String, String> chosen = new HashMap<>();
        plan.tableEncodings().forEach((typed, codePage) -> {
            List<String> matches = index.find(typed);
            if (matches.isEmpty() && !names.isEmpty()) {
                throw SourceSurvey.noSuchTable(typed, names);
            }
            for (String table : matches) {
                // A table's own option counts for more than a pattern.
                if (!chosen.containsKey(table) || !new NamePattern(typed).hasWildcard()) {
                    chosen.put(table, CodePages.canonical(codePage));
                }
            }
        });
        return chosen;
    }

    private Map<String, String> traitsOf(Path file) {
        return Map.of("file", folder.relativize(file).toString().replace('\\', '/'), "origin", file.toString());
    }

    private FileTableReader reader(Listed table) {
        return new FileTableReader(
                disk, table.file(), table.name(), table.entry().encoding());
    }

    private Path fileOf(Path dictionary, TableEntry table) {
        try {
            return TableFiles.find(disk, Objects.requireNonNull(dictionary.getParent()), table.path());
        } catch (IOException e) {
            throw ProblemException.io("find table " + table.name(), e);
        }
    }
}
