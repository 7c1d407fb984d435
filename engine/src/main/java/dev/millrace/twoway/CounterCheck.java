package dev.millrace.twoway;

import dev.millrace.api.Conflicts;
import dev.millrace.api.Guarantee;
import dev.millrace.apply.mapping.RowMapping;
import dev.millrace.change.Code;
import dev.millrace.change.Column;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.conflict.ApplyContext;
import dev.millrace.conflict.RowStateFiles;
import dev.millrace.disk.Disk;
import dev.millrace.spi.TwoWayTarget.Counter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds the columns for which two sites would hand out the same number, and remembers those that the DBA accepts. */
public final class CounterCheck {
    private static final String FILE = "counters.json";

    /** {@code atBranch} is by the hub's table and column, for other branches to hold theirs against. */
    private record Stored(Map<String, Counter> atBranch, List<String> asked, List<String> accepted) {}

    private final RowStateFiles files;
    private final Path subscriptionFolder;
    private final String home;

    CounterCheck(Disk disk, Path subscriptionFolder, String home) {
        files = new RowStateFiles(disk);
        this.subscriptionFolder = subscriptionFolder;
        this.home = home;
    }

    /** {@code ofServers} is whether both sites are servers, whose sequences can be given ranges. A table file's cannot. */
    public static Problem collision(List<String> columns, boolean ofServers) {
        return Code.COUNTERS_COLLIDE.problem(
                "The branch and another site would hand out the same numbers for %s."
                        .formatted(String.join(", ", columns)),
                ofServers
                        ? "Give each site its own, as with ALTER SEQUENCE ... INCREMENT 10 RESTART with another last digit at each, and resume."
                                + " Or approve, if only one site at a time adds rows."
                        : "Approve if only one site at a time adds rows. Otherwise identify the rows by a key that"
                                + " includes the site, since a table file's counter cannot keep to a range.");
    }

    /** Throws a question if there is a collision that has not been accepted. */
    void check(SiteAccess sites, List<ApplyContext.Table> tables) {
        List<ApplyContext.Table> counting = tables.stream()
                .filter(table -> table.source().columns().stream().anyMatch(Column::autoIncrement))
                .toList();
        if (counting.isEmpty()) {
            return;
        }
        Stored old = read(subscriptionFolder);
        List<Stored> others = files.list(Objects.requireNonNull(subscriptionFolder.getParent())).stream()
                .filter(sibling -> !sibling.equals(subscriptionFolder))
                .map(this::read)
                .toList();
        Map<String, Counter> atBranch = new TreeMap<>();
        List<String> colliding = new ArrayList<>();
        for (ApplyContext.Table table : counting) {
            RowMapping mapping = table.mapping().get();
            List<Counter> ours = sites.target(Conflicts.Side.TARGET).counters(mapping.target());
            for (Counter hub : sites.target(Conflicts.Side.SOURCE).counters(table.source())) {
                String name = nameOf(table, hub.column());
                ours.stream()
                        .filter(own -> own.column().equalsIgnoreCase(mapping.nameInTarget(hub.column())))
                        .forEach(own -> {
                            atBranch.put(name, own);
                            if (!old.accepted().contains(name)
                                    && Stream.concat(
                                                    Stream.of(hub),
                                                    others.stream()
                                                            .flatMap(other -> Stream.ofNullable(other.atBranch()
                                                                    .get(name))))
                                            .anyMatch(own::collidesWith)) {
                                colliding.add(name);
                            }
                        });
            }
        }
        Stored now = new Stored(atBranch, colliding, old.accepted());
        if (!now.equals(old)) {
            files.write(fileIn(subscriptionFolder), now);
        }
        if (!colliding.isEmpty()) {
            throw new ProblemException(collision(
                    colliding,
                    Stream.of(Conflicts.Side.values())
                            .allMatch(side -> sites.target(side).guarantee() == Guarantee.EXACTLY_ONCE)));
        }
    }

    void accept() {
        Stored old = read(subscriptionFolder);
        files.write(
                fileIn(subscriptionFolder),
                new Stored(
                        old.atBranch(),
                        List.of(),
                        Stream.concat(old.accepted().stream(), old.asked().stream())
                                .toList()));
    }

    /** Whether the sites draw on the same numbers for a table, so that each counter must be moved past the other's rows. */
    boolean areShared(ApplyContext.Table table) {
        List<String> counted = table.source().columns().stream()
                .filter(Column::autoIncrement)
                .map(column -> nameOf(table, column.name()))
                .toList();
        return !counted.isEmpty()
                && !Collections.disjoint(read(subscriptionFolder).accepted(), counted);
    }

    private static String nameOf(ApplyContext.Table table, String column) {
        return (table.article().table() + "." + column).toLowerCase(Locale.ROOT);
    }

    private Stored read(Path subscription) {
        return files.read(fileIn(subscription), Stored.class).orElse(new Stored(Map.of(), List.of(), List.of()));
    }

    private Path fileIn(Path subscription) {
        return subscription.resolve(home).resolve(FILE);
    }
}
