package dev.millrace.runtime.mirror;

import dev.millrace.api.Definitions;
import dev.millrace.api.DirtRule;
import dev.millrace.api.MirrorPlan;
import dev.millrace.api.Subscription;
import dev.millrace.change.Dirt;
import dev.millrace.connector.SourceSurvey;
import dev.millrace.runtime.registry.Connectors;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The subscription that a plan makes, or the one that it edits.
 *
 * @param base the stored one, or a new one with nothing set. For a history alone it has no name and is never stored
 * @param address the target's, as it will be stored
 * @param publication the one that it will follow, which differs from the base's if it leaves a shared one
 */
record PlannedSubscription(Subscription base, boolean isNew, String address, String publication) {
    private static final String SHARED = "mirror";
    private static final String HISTORY = "history";

    static PlannedSubscription of(MirrorRequest request, SourceSurvey source, Definitions existing) {
        MirrorPlan plan = request.plan();
        if (plan.historyOnly()) {
            return forHistory(HISTORY);
        }
        String address = request.target().address();
        Optional<Subscription> stored = existing.subscriptions().stream()
                .filter(each -> each.publication().matches("(?i)" + SHARED + "(-.+)?"))
                .filter(each -> Connectors.placeOf(each.target()).equals(Connectors.placeOf(address)))
                .min(Comparator.comparing(
                        each -> !keepingDefaults(request, each).equals(each.target())));
        Subscription base = stored.orElseGet(() -> Subscription.of(freeName(address, existing), SHARED, address));
        // Other targets of this dictionary must not get this one's filters, directions and exclusions, nor it their
        // names.
        boolean mayNeedOtherNames = stored.isEmpty()
                && existing.publication(SHARED).isPresent()
                && request.hasCurrentDefaults(existing)
                && source.hasLongNames();
        boolean leaves = base.publication().equalsIgnoreCase(SHARED)
                && (!plan.filters().isEmpty()
                        || !plan.excluded().isEmpty()
                        || !plan.directions().isEmpty()
                        || mayNeedOtherNames);
        return new PlannedSubscription(
                base,
                stored.isEmpty(),
                addressOf(request, existing, stored),
                leaves ? SHARED + "-" + base.name() : base.publication());
    }

    static PlannedSubscription forHistory(String publication) {
        return new PlannedSubscription(Subscription.of("", publication, ""), true, "", publication);
    }

    String name() {
        return base.name();
    }

    /** The publication whose articles and settings count as an earlier run's. */
    String earlierPublication() {
        return isNew ? publication : base.publication();
    }

    boolean isTwoWay(MirrorPlan plan) {
        return base.twoWay() || plan.twoWay();
    }

    Subscription with(MirrorPlan plan) {
        Map<Dirt, DirtRule> rules = new HashMap<>(base.rules());
        rules.putAll(plan.rules());
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.putAll(base.filterValues());
        values.putAll(plan.filterValues());
        return base.toBuilder()
                .publication(publication)
                .target(address)
                .user(plan.user().isEmpty() ? base.user() : plan.user())
                .rules(rules)
                .twoWay(isTwoWay(plan))
                .keepExtra(base.keepExtra() || plan.keepExtra())
                .filterValues(values)
                .compareAt(plan.compareAt() == null ? base.compareAt() : plan.compareAt())
                .build();
    }

    private static String addressOf(MirrorRequest request, Definitions existing, Optional<Subscription> stored) {
        String typed = request.target().address();
        if (stored.isPresent()) {
            return keepingDefaults(request, stored.get());
        }
        return request.hasCurrentDefaults(existing)
                ? Connectors.target(typed)
                        .withDefaults(
                                typed,
                                request.source().connector().dialect(),
                                !request.plan().twoWay())
                : typed;
    }

    private static String keepingDefaults(MirrorRequest request, Subscription stored) {
        String typed = request.target().address();
        return Connectors.target(typed)
                .keepingDefaults(
                        typed,
                        stored.target(),
                        !stored.twoWay() && !request.plan().twoWay());
    }

    /** Named after the folder, file, database or host that the address ends in. */
    private static String freeName(String address, Definitions existing) {
        String stem = DefaultDictionaries.plainName(
                address.replaceAll("\\?.*|:\\d+/*$|/+$", "").replaceAll(".*[/:\\\\]|\\.\\w+$", ""), "copy");
        String name = stem;
        for (int n = 2; existing.subscription(name).isPresent(); n++) {
            name = stem + "-" + n;
        }
        return name;
    }
}
