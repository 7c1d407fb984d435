package dev.millrace.runtime.mirror;

import dev.millrace.api.Definitions;
import dev.millrace.api.MirrorPlan;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.disk.Disk;
import dev.millrace.disk.RealPaths;
import dev.millrace.runtime.registry.Connectors;
import dev.millrace.runtime.registry.SourceEndpoint;
import dev.millrace.spi.TargetSpec;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A {@link MirrorPlan} with its two ends and its dictionary resolved.
 *
 * @param target absolute, in the plan's schema; blank only for a check against any database
 */
record MirrorRequest(
        Disk disk, InstantSource clock, MirrorPlan plan, SourceEndpoint source, TargetAddress target, Path dictionary) {
    static final Definitions NOTHING_DEFINED = new Definitions(List.of(), List.of(), List.of(), List.of(), List.of());

    private static final Pattern SHARE = Pattern.compile("(?i)smb:[/\\\\]");

    static MirrorRequest of(Disk disk, InstantSource clock, MirrorPlan plan, Path dataFolder) {
        requireConsistent(plan);
        TargetAddress target = targetOf(plan);
        SourceEndpoint source = SourceEndpoint.typed(disk, plan.source());
        Path dictionary = plan.dictionary() == null
                ? DefaultDictionaries.find(disk, dataFolder, source, target.address())
                : RealPaths.of(disk, plan.dictionary());
        return new MirrorRequest(disk, clock, plan, withStoredPassword(disk, source, dictionary), target, dictionary);
    }

    Path stateFolder() {
        return StateFolder.of(dictionary);
    }

    /** What an earlier run has defined. */
    Definitions readDefinitions() {
        return Files.exists(dictionary) ? Catalog.read(disk, dictionary) : NOTHING_DEFINED;
    }

    boolean hasCurrentDefaults(Definitions existing) {
        return MirrorSettings.hasCurrentDefaults(disk, stateFolder(), existing);
    }

    SourceSurvey survey(Definitions existing) {
        return source.connector().survey(disk, source.address(), plan, dictionary, existing.tables());
    }

    void rememberSource() {
        source.connector().remember(disk, stateFolder(), source.address());
    }

    private static TargetAddress targetOf(MirrorPlan plan) {
        if (plan.target().isBlank()) {
            return new TargetAddress("", "");
        }
        TargetSpec typed = Connectors.absoluteVisitor(plan.target(), plan.password());
        String address = typed.address();
        if (!plan.targetSchema().isEmpty()) {
            address = Connectors.target(address).inSchema(address, plan.targetSchema());
        }
        if (!plan.targetEncoding().isEmpty()) {
            address = Connectors.target(address).withEncoding(address, plan.targetEncoding());
        }
        return new TargetAddress(address, typed.password());
    }

    private static void requireConsistent(MirrorPlan plan) {
        boolean speaksOfTarget = !plan.target().isBlank()
                || plan.twoWay()
                || plan.keepExtra()
                || plan.changesOnly()
                || plan.conflicts() != null
                || plan.compareAt() != null
                || !Stream.of(plan.filters(), plan.filterValues(), plan.directions())
                        .allMatch(Map::isEmpty)
                || !(plan.targetSchema() + plan.targetEncoding()).isEmpty();
        if (plan.historyOnly() && speaksOfTarget) {
            throw Code.INVALID_ARGUMENT.exception(
                    "With --history-only nothing is copied, so a target, its options and filters do not apply.",
                    "Leave those out, or leave out --history-only: a mirror with a target keeps a history too.");
        }
        if (plan.keepExtra() && plan.twoWay()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A two-way mirror brings the target's own rows to the source, so it cannot keep them apart.",
                    "Choose either two-way or keeping the target's own rows.");
        }
        if (plan.dictionary() != null
                && SHARE.matcher(plan.dictionary().toString()).lookingAt()) {
            throw Code.INVALID_ARGUMENT.exception(
                    "A dictionary cannot lie on an smb:// share, since its queue needs a local disk.",
                    "Give a local path for the dictionary, or leave it out.");
        }
    }

    private static SourceEndpoint withStoredPassword(Disk disk, SourceEndpoint typed, Path dictionary) {
        if (!typed.address().password().isEmpty()) {
            return typed;
        }
        SourceEndpoint stored = SourceEndpoint.stored(disk, StateFolder.of(dictionary));
        return stored.connector().equals(typed.connector()) && stored.place().equals(typed.place())
                ? new SourceEndpoint(
                        typed.connector(),
                        new TargetAddress(
                                typed.address().address(), stored.address().password()))
                : typed;
    }
}
