package dev.millrace.runtime.mirror;

import dev.millrace.api.CheckReport;
import dev.millrace.api.Definitions;
import dev.millrace.api.Engine;
import dev.millrace.api.Millrace;
import dev.millrace.api.Mirror;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.TableReader;
import dev.millrace.api.TableSurvey;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.disk.Disk;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.xbase.table.FileTableReader;
import dev.millrace.xbase.table.files.TableFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjLongConsumer;

/** Surveys sources, and checks and sets up {@link MirrorPlan}s. Default dictionaries lie in {@code dataFolder}. */
public record Mirrors(Millrace millrace, Disk disk, InstantSource clock, Path dataFolder) {
    public Path defaultDictionary(String source, String target) {
        return DefaultDictionaries.find(
                disk,
                dataFolder,
                SourceEndpoint.typed(disk, source),
                Connectors.absolute(TargetAddress.parse(target).address()));
    }

    public List<TableSurvey> survey(String source) {
        MirrorRequest request = MirrorRequest.of(disk, clock, MirrorPlan.of(source, ""), dataFolder);
        try (SourceSurvey survey = request.survey(MirrorRequest.NOTHING_DEFINED)) {
            survey.requireFit();
            Map<SourceSurvey.Listed, List<String>> keys = new LinkedHashMap<>();
            survey.tables().forEach(table -> keys.put(table, List.of()));
            return survey.survey(keys);
        }
    }

    /** A file that a survey has found, read with the source's login. */
    public TableReader openTable(String source, Path file, String encoding) {
        SourceEndpoint endpoint = SourceEndpoint.typed(disk, source);
        return new FileTableReader(
                endpoint.connector().diskOf(disk, endpoint.address()), file, TableFiles.baseName(file), encoding);
    }

    /** Makes a dictionary that lists every table of a source, and publishes none. */
    public Engine create(Path dictionary, String source) {
        MirrorRequest request =
                MirrorRequest.of(disk, clock, MirrorPlan.of(source, "").withDictionary(dictionary), dataFolder);
        try (SourceSurvey survey = request.survey(MirrorRequest.NOTHING_DEFINED)) {
            Catalog.create(
                    disk,
                    request.dictionary(),
                    survey.tables().stream().map(SourceSurvey.Listed::entry).toList());
        }
        request.rememberSource();
        return millrace.open(request.dictionary());
    }

    public CheckReport check(MirrorPlan plan, ObjLongConsumer<String> progress) {
        MirrorRequest request = MirrorRequest.of(disk, clock, plan, dataFolder);
        Definitions existing = request.readDefinitions();
        try (SourceSurvey source = request.survey(existing)) {
            MirrorDraft draft = MirrorDraft.of(request, source, existing);
            if (source.problems().isEmpty()) {
                draft.chooser().requireMatches();
                draft.requireBranchSettings();
            }
            return PlanCheck.run(draft, progress);
        }
    }

    /** A new address for the source counts from the next time that the dictionary is opened. */
    public Mirror setUp(MirrorPlan plan) {
        MirrorRequest request = MirrorRequest.of(disk, clock, plan, dataFolder);
        String target = request.target().address();
        Definitions existing = request.readDefinitions();
        requireSameKindOfSource(request, existing);
        try (SourceSurvey source = request.survey(existing)) {
            // All that can be refused now is, so that a mistake leaves no dictionary behind.
            if (!plan.historyOnly()) {
                source.requireSuitable(Connectors.target(target), target);
            }
            source.requireFit();
            MirrorDraft draft = MirrorDraft.of(request, source, existing);
            draft.chooser().requireMatches();
            draft.requireBranchSettings();
            new RingChecks(draft).refuseIfNew();
            if (!Files.exists(request.dictionary())) {
                Catalog.requireDictionaryName(request.dictionary());
            }
            try (SetUpLock _ = SetUpLock.take(disk, request.stateFolder())) {
                return define(request, source);
            }
        }
    }

    private Mirror define(MirrorRequest request, SourceSurvey source) {
        request.rememberSource();
        if (!Files.exists(request.dictionary())) {
            Catalog.create(disk, request.dictionary(), List.of());
        }
        Engine engine = millrace.open(request.dictionary());
        try {
            return new MirrorDefinitions(
                            MirrorDraft.of(request, source, engine.setup().definitions()))
                    .define(engine);
        } catch (RuntimeException e) {
            engine.close();
            throw e;
        }
    }

    private void requireSameKindOfSource(MirrorRequest request, Definitions existing) {
        SourceEndpoint stored = SourceEndpoint.stored(disk, request.stateFolder());
        boolean hasSource =
                !existing.tables().isEmpty() || !stored.address().address().isEmpty();
        if (hasSource && !stored.connector().equals(request.source().connector())) {
            throw Code.DUPLICATE_NAME.exception(
                    "%s was set up for another kind of source.".formatted(request.dictionary()),
                    "Use another dictionary for this one.");
        }
    }
}
