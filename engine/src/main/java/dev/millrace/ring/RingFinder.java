package dev.millrace.ring;

import dev.millrace.api.Article;
import dev.millrace.change.Code;
import dev.millrace.change.Problem;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import dev.millrace.ring.FlowGraph.Edge;
import dev.millrace.spi.LinkSite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One look at the notes around a subscription, whether it runs or is only planned. It writes nothing. */
public final class RingFinder {
    /** An article with the ids of its table in the source and in the target. */
    public record TablePair(Article article, String source, String target) {}

    private final Disk disk;
    private final SourceSite source;
    private final LinkIdentity self;
    private final FlowGraph graph;

    /** {@code notes} are those at the tables that the subscription reads: the source's and, if two-way, the target's. */
    public RingFinder(Disk disk, SourceSite source, LinkIdentity self, List<LinkSite.Note> notes) {
        this.disk = disk;
        this.source = source;
        this.self = self;
        graph = new FlowGraph(new Liveness(disk, self.host()), this::isSelf);
        graph.learnFeeders(notes);
    }

    /** The refusals that a subscription would earn if it were made now, by the name of the source's table. */
    public Map<String, Problem> ofPlanned(List<TablePair> tables, boolean twoWay) {
        exploreThisHost();
        return refusals(new LinkInfo(self, 0, flowsOf(tables, twoWay, List.of(), Instant.EPOCH)), tables);
    }

    /**
     * Reads the notes at the far ends of this host's other subscriptions too. Their own notes lack whatever was set up
     * since they last ran.
     */
    void exploreThisHost() {
        Set<String> visited = new HashSet<>();
        Set<String> dictionaries = new HashSet<>(Set.of(self.dictionary()));
        while (true) {
            List<Edge> fresh = graph.edges().stream()
                    .filter(edge -> edge.link().host().equals(self.host()))
                    .filter(edge -> visited.add(edge.flow().id()))
                    .toList();
            if (fresh.isEmpty()) {
                return;
            }
            for (Map.Entry<LinkIdentity, List<String>> link : fresh.stream()
                    .collect(Collectors.groupingBy(
                            Edge::link, Collectors.mapping(edge -> edge.flow().from(), Collectors.toList())))
                    .entrySet()) {
                try {
                    graph.learn(FolderSite.around(disk, self.host(), self.id(), link.getValue())
                            .notes());
                    if (dictionaries.add(link.getKey().dictionary())) {
                        graph.learn(source.notesAtServerOf(Path.of(link.getKey().dictionary())));
                    }
                } catch (ProblemException outOfReach) {
                    // That subscription passes on what lies beyond it when it next runs.
                }
            }
        }
    }

    /** The subscription's flows, of which those in {@code earlier} keep their age. */
    List<Flow> flowsOf(List<TablePair> tables, boolean twoWay, List<Flow> earlier, Instant now) {
        Map<String, Long> ages = new HashMap<>();
        earlier.forEach(flow -> ages.put(flow.id(), flow.sinceMillis()));
        long youngest = Stream.concat(earlier.stream(), graph.edges().stream().map(Edge::flow))
                .mapToLong(flow -> flow.sinceMillis() + 1)
                .reduce(now.toEpochMilli(), Math::max);
        List<Flow> flows = new ArrayList<>();
        for (TablePair table : tables) {
            for (boolean back : Flow.waysOf(table.article(), twoWay)) {
                String from = back ? table.target() : table.source();
                String to = back ? table.source() : table.target();
                String id = Flow.idOf(self.id(), from, to);
                flows.add(new Flow(
                        id,
                        Flow.keyOf(table.article()),
                        from,
                        to,
                        back,
                        ages.getOrDefault(id, youngest),
                        graph.feedersOf(from)));
            }
        }
        return flows;
    }

    /** A refusal for each table whose ring this subscription closes. */
    Map<String, Problem> refusals(LinkInfo own, List<TablePair> tables) {
        graph.add(own);
        Map<String, String> names = new HashMap<>();
        tables.forEach(
                table -> names.put(Flow.keyOf(table.article()), table.article().table()));
        Map<String, Problem> refusals = new LinkedHashMap<>();
        for (Flow flow : own.flows()) {
            String table = names.getOrDefault(flow.article(), "");
            graph.ringClosedBy(new Edge(self, own.revision(), flow))
                    .ifPresent(ring -> refusals.putIfAbsent(table, refusal(table, ring)));
        }
        return refusals;
    }

    /** The text of the subscription's note for its hub, or for its target. */
    String noteOf(LinkInfo own, boolean back) {
        List<Flow> arriving =
                own.flows().stream().filter(flow -> flow.back() == back).toList();
        return new LinkNote(own.withFlows(arriving), graph.upstreamOf(arriving)).text();
    }

    /** A plan has no id yet, and takes the place of its dictionary's subscription to the same target. */
    private boolean isSelf(LinkIdentity link) {
        return link.id().equals(self.id())
                || (self.id().isEmpty()
                        && link.host().equals(self.host())
                        && link.dictionary().equals(self.dictionary())
                        && link.target().equals(self.target()));
    }

    private Problem refusal(String table, List<Edge> ring) {
        String notes = ring.stream()
                .map(Edge::link)
                .filter(link -> !link.host().equals(self.host()) || !isVisible(link))
                .map(LinkIdentity::id)
                .distinct()
                .collect(Collectors.joining(", "));
        return Code.REPLICATION_LOOP.problem(
                "The changes of table %s would return to it: %s."
                        .formatted(table, ring.stream().map(this::describe).collect(Collectors.joining(", then "))),
                "Drop one of these subscriptions, or leave the table out of one. For both directions, use one two-way subscription."
                        + (notes.isEmpty()
                                ? ""
                                : " If one's dictionary was deleted, delete its note in the target's .millrace folder or millrace_link table: %s."
                                        .formatted(notes)));
    }

    private boolean isVisible(LinkIdentity link) {
        return link.equals(self) || Files.exists(Path.of(link.dictionary()));
    }

    private String describe(Edge edge) {
        LinkIdentity link = edge.link();
        boolean back = edge.flow().back();
        return "from %s to %s by %s"
                .formatted(
                        back ? link.target() : link.source(),
                        back ? link.source() : link.target(),
                        link.equals(self)
                                ? "this subscription"
                                : "subscription %s of %s%s"
                                        .formatted(
                                                link.name(),
                                                link.dictionary(),
                                                link.host().equals(self.host()) ? "" : " on " + link.host()));
    }
}
