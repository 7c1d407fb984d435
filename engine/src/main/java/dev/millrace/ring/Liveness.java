package dev.millrace.ring;

import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.Subscription;
import dev.millrace.catalog.Catalog;
import dev.millrace.catalog.StateFolder;
import dev.millrace.change.ProblemException;
import dev.millrace.disk.Disk;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Tells whether a flow that a note speaks of is still defined. It reads each dictionary once. */
final class Liveness {
    private final Disk disk;
    private final String host;
    private final Map<Path, Definitions> dictionaries = new HashMap<>();
    private final Map<LinkIdentity, Predicate<Flow>> verdicts = new HashMap<>();

    Liveness(Disk disk, String host) {
        this.disk = disk;
        this.host = host;
    }

    /** The file in which a subscription keeps its own flows for as long as it exists. */
    static Path stateFileOf(Path dictionary, String subscription) {
        return StateFolder.of(dictionary)
                .resolve("subscriptions")
                .resolve(subscription)
                .resolve("flows.json");
    }

    boolean isLocal(LinkIdentity link) {
        return link.host().equals(host);
    }

    /** False only if its dictionary is on this host and shows that the flow has ended. */
    boolean mayRun(LinkIdentity link, Flow flow) {
        return !isLocal(link)
                || verdicts.computeIfAbsent(link, this::livenessOf).test(flow);
    }

    private Predicate<Flow> livenessOf(LinkIdentity link) {
        try {
            Path dictionary = Path.of(link.dictionary());
            if (!disk.exists(dictionary) || !disk.exists(stateFileOf(dictionary, link.id()))) {
                return _ -> false;
            }
            return definedIn(dictionaries.computeIfAbsent(dictionary, file -> Catalog.read(disk, file)), link);
        } catch (InvalidPathException notOurs) {
            return _ -> false;
        } catch (IOException | ProblemException anotherAccounts) {
            // Dropping the subscription would have removed its note.
            return _ -> true;
        }
    }

    private static Predicate<Flow> definedIn(Definitions definitions, LinkIdentity link) {
        Set<String> out = new HashSet<>();
        Set<String> back = new HashSet<>();
        for (Subscription subscription : definitions.subscriptions()) {
            if (LinkIdentity.labelOf(subscription.target()).equals(link.target())) {
                definitions.articlesOf(subscription.publication()).stream()
                        .filter(Article::enabled)
                        .forEach(article -> Flow.waysOf(article, subscription.twoWay())
                                .forEach(runsBack -> (runsBack ? back : out).add(Flow.keyOf(article))));
            }
        }
        return flow -> (flow.back() ? back : out).contains(flow.article());
    }
}
