package dev.millrace.runtime.monitor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.api.Article;
import dev.millrace.api.Definitions;
import dev.millrace.api.LoggedEvent.Kind;
import dev.millrace.api.Publication;
import dev.millrace.api.Subscription;
import dev.millrace.api.TableEntry;
import dev.millrace.json.Json;
import dev.millrace.state.EventLog;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Records which definitions were created, changed or dropped. It names them only, since a filter may hold row values. */
public final class DefinitionEvents {
    private static final int MAX_NAMED = 10;

    private final EventLog events;
    private final Supplier<Definitions> definitions;
    private Definitions seen;

    public DefinitionEvents(EventLog events, Supplier<Definitions> definitions) {
        this.events = events;
        this.definitions = definitions;
        seen = definitions.get();
    }

    /** Call it on the thread that made the change. */
    public synchronized void noteChange() {
        Definitions before = seen;
        Definitions now = definitions.get();
        seen = now;
        List<String> sentences = new ArrayList<>();
        sentences.addAll(changes("table", before.tables(), now.tables(), TableEntry::name));
        sentences.addAll(changes("publication", before.publications(), now.publications(), Publication::name));
        sentences.addAll(changes("article", before.articles(), now.articles(), DefinitionEvents::nameOf));
        List<Subscription> former = new ArrayList<>(settingsOf(before));
        List<Subscription> present = settingsOf(now);
        for (Subscription named : present) {
            // One that differs from a vanished one in nothing but its name has been renamed.
            former.replaceAll(old -> {
                if (before.subscription(named.name()).isPresent()
                        || now.subscription(old.name()).isPresent()
                        || !old.toBuilder().name(named.name()).build().equals(named)) {
                    return old;
                }
                sentences.add("Renamed the subscription %s to %s.".formatted(old.name(), named.name()));
                return named;
            });
        }
        sentences.addAll(changes("subscription", former, present, Subscription::name));
        if (!before.history().equals(now.history())) {
            sentences.add("Changed how much history is kept.");
        }
        if (!sentences.isEmpty()) {
            events.byUser(Kind.SETTINGS, "", "", String.join(" ", sentences));
        }
    }

    private static String nameOf(Article article) {
        return article.publication() + "." + article.name();
    }

    /** A position that moves is no edit. */
    private static List<Subscription> settingsOf(Definitions definitions) {
        return definitions.subscriptions().stream()
                .map(subscription -> subscription.toBuilder().replqLsn(0).build())
                .toList();
    }

    private static <T extends Record> List<String> changes(
            String kind, List<T> before, List<T> now, Function<T, String> nameOf) {
        Map<String, T> gone = new LinkedHashMap<>();
        before.forEach(item -> gone.put(nameOf.apply(item), item));
        Map<String, List<String>> names = new LinkedHashMap<>();
        for (T item : now) {
            T old = gone.remove(nameOf.apply(item));
            if (!item.equals(old)) {
                names.computeIfAbsent(old == null ? "Added" : "Changed", _ -> new ArrayList<>())
                        .add(nameOf.apply(item) + (old == null ? "" : " (" + partsThatDiffer(old, item) + ")"));
            }
        }
        if (!gone.isEmpty()) {
            names.put("Dropped", List.copyOf(gone.keySet()));
        }
        return names.entrySet().stream()
                .map(each -> "%s the %s%s %s."
                        .formatted(each.getKey(), kind, each.getValue().size() == 1 ? "" : "s", list(each.getValue())))
                .toList();
    }

    /** Such as "target, compare every". */
    private static String partsThatDiffer(Record old, Record now) {
        JsonNode before = Json.MAPPER.valueToTree(old);
        JsonNode after = Json.MAPPER.valueToTree(now);
        return after.properties().stream()
                .filter(part -> !part.getValue().equals(before.get(part.getKey())))
                .map(part -> part.getKey().replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", "));
    }

    private static String list(List<String> names) {
        return names.size() <= MAX_NAMED
                ? String.join(", ", names)
                : "%s and %,d more".formatted(String.join(", ", names.subList(0, MAX_NAMED)), names.size() - MAX_NAMED);
    }
}
