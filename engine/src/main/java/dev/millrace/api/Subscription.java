package dev.millrace.api;

import dev.millrace.change.Dirt;
import java.time.Duration;
import java.util.Map;

/**
 * A target that follows a publication. Its password is kept apart: see {@link Setup#setPassword}.
 *
 * @param target a folder, a dictionary's path or a database address; a relative path starts at the dictionary
 * @param replqLsn the position in OpenADS's own queue; the engine alone moves it
 * @param rules what to do with each kind of dirty cell; a kind that is absent stops the subscription
 * @param compareEvery how often a running engine compares source and target, or zero for never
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
        Duration compareEvery) {

    public static Subscription of(String name, String publication, String target) {
        return new Subscription(name, publication, target, "", "", true, 0, Map.of(), Duration.ofDays(1));
    }
}
