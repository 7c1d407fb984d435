package dev.millrace.runtime.registry;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.TableEntry;
import dev.millrace.catalog.SourceAddressFile;
import dev.millrace.catalog.TargetAddress;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.TableSchema;
import dev.millrace.connector.SourceConnector;
import dev.millrace.disk.Disk;
import dev.millrace.queue.ChangeQueue;
import dev.millrace.spi.Source;
import dev.millrace.spi.TargetSpec;
import dev.millrace.spi.TwoWayTarget;
import dev.millrace.twoway.SiteConnector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Picks the connectors for the way back of a two-way subscription.
 *
 * @param spec the subscription's target, as it now stands
 * @param moved why this may be a copy of the dictionary, which must keep away from the original's slot
 */
public record TwoWaySites(
        Disk disk,
        InstantSource clock,
        Path state,
        Supplier<TargetSpec> spec,
        Supplier<Definitions> definitions,
        Supplier<Optional<Problem>> moved)
        implements SiteConnector {

    /** Why a subscription cannot be two-way as it is defined. */
    public static Optional<Problem> unfit(String target, List<Article> articles) {
        if (!Connectors.sendsBack(target)) {
            return Optional.of(Code.NOT_SUPPORTED.problem(
                    "Only a folder or PostgreSQL can send changes back.", "Choose such a target, or go one way."));
        }
        return articles.stream().flatMap(article -> unfit(article).stream()).findFirst();
    }

    @Override
    public Source openBranch(Path folder, ChangeQueue queue) {
        Optional<TargetAddress> stored = SourceAddressFile.read(disk, folder);
        TargetAddress branch = stored.filter(this::isElsewhere).orElseGet(this::currentBranch);
        // Stored with the branch's state, so that its slot can still be dropped once the subscription names another
        // target.
        if (!stored.equals(Optional.of(branch))) {
            SourceAddressFile.write(disk, folder, branch);
        }
        Source source = sourceAt(branch.address()).openBranch(disk, clock, branch, folder, queue);
        source.holdWhile(moved);
        return source;
    }

    @Override
    public boolean isRetargeted(Path folder) {
        return SourceAddressFile.read(disk, folder).filter(this::isElsewhere).isPresent();
    }

    @Override
    public TwoWayTarget openHub(Path folder) {
        // The hub and the branch may be two schemas of one database.
        String id = UUID.nameUUIDFromBytes(("back " + spec.get().subscriptionId()).getBytes(StandardCharsets.UTF_8))
                .toString();
        SourceEndpoint hub = SourceEndpoint.stored(disk, state);
        return hub.connector().openHub(disk, clock, hub.address(), folder, id);
    }

    @Override
    public void requireReachable(TwoWayTarget hub, TableSchema table) {
        SourceEndpoint.stored(disk, state)
                .connector()
                .requireReachable(
                        hub,
                        table,
                        definitions
                                .get()
                                .table(table.name())
                                .map(TableEntry::path)
                                .orElse(""));
    }

    @Override
    public String place() {
        TargetSpec target = spec.get();
        return Connectors.findTarget(target.address())
                .flatMap(connector -> connector.folderOf(target.address()))
                .map(folder -> Disk.resolve(target.base(), folder.toString())
                        .normalize()
                        .toString())
                .orElse("");
    }

    private TargetAddress currentBranch() {
        TargetSpec target = spec.get();
        return sourceAt(target.address()).branchAddress(target);
    }

    private boolean isElsewhere(TargetAddress stored) {
        return !siteOf(stored).equals(siteOf(currentBranch()));
    }

    private static String siteOf(TargetAddress branch) {
        return sourceAt(branch.address()).branchSiteOf(branch.address());
    }

    /** A target's address that no source takes, such as a {@code file://} one, leaves it to the tables' paths. */
    private static SourceConnector sourceAt(String target) {
        return Connectors.findSource(target).orElseGet(() -> Connectors.source(""));
    }

    /** Why an article cannot go both ways, whatever the target is. */
    public static Optional<Problem> unfit(Article article) {
        if (!article.direction().comesIn()) {
            return Optional.empty();
        }
        if (article.identity().stream().anyMatch(Column.RECORD_NUMBER.name()::equalsIgnoreCase)) {
            return Optional.of(Code.NO_IDENTITY.problem(
                    "Article %s goes by record number, which two sites would give to different rows."
                            .formatted(article.name()),
                    "Choose columns that identify a row, or send the table by a one-way subscription."));
        }
        return article.columns().rules().isEmpty()
                ? Optional.empty()
                : Optional.of(Code.NOT_SUPPORTED.problem(
                        "Article %s masks or computes columns, whose values must not flow back to the hub."
                                .formatted(article.name()),
                        "Exclude those columns instead, or send the table by a one-way subscription."));
    }
}
