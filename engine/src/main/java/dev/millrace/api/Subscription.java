package dev.millrace.api;

import dev.millrace.change.Dirt;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A target that follows a publication. Its password is kept apart: see {@link Setup#setPassword}.
 *
 * @param target a folder, a dictionary's path or a database address; a relative path starts at the dictionary
 * @param replqLsn the position in OpenADS's own queue; the engine alone moves it
 * @param rules what to do with each kind of dirty cell; a kind that is absent stops the subscription
 * @param compareEvery how often a running engine compares source and target, or zero for never
 * @param extensions in the order in which they see each event
 */
public record Subscription(
        String name,
        String publication,
        String target,
        String user,
        String comment,
        boolean enabled,
        long replqLsn,
        Map<Dirt, DirtRule> rules,
        Duration compareEvery,
        List<ExtensionSetup> extensions) {
    public Subscription withExtensions(List<ExtensionSetup> others) {
        return new Subscription(
                name, publication, target, user, comment, enabled, replqLsn, rules, compareEvery, List.copyOf(others));
    }

    public static Subscription of(String name, String publication, String target) {
        return new Subscription(name, publication, target, "", "", true, 0, Map.of(), Duration.ofDays(1), List.of());
    }
}
