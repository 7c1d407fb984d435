package dev.millrace.api;

import dev.millrace.change.Code;
import dev.millrace.change.Dirt;
import java.time.Duration;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A target that follows a publication. Its password is kept apart: see {@link Setup#setPassword}.
 *
 * @param target a folder, a dictionary's path or a database address; a relative path starts at the dictionary
 * @param replqLsn the position in OpenADS's own queue; the engine alone moves it
 * @param rules what to do with each kind of dirty cell; a kind that is absent stops the subscription
 * @param compareEvery how often a running engine compares source and target, or zero for never
 * @param extensions in the order in which they see each event
 * @param twoWay whether the target's own changes flow back, with the source as the hub that decides
 * @param conflictMode as OpenADS stores it: see {@link #storedRule}
 * @param keepExtra whether the target's tables may hold rows of their own, which are never compared or deleted
 * @param filterValues by name, what the filters of its articles mean by {@code :name}
 * @param compareAt the local time of day at which a compare that is due starts, or null for any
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
        List<ExtensionSetup> extensions,
        boolean twoWay,
        int conflictMode,
        Boolean keepExtra,
        Map<String, String> filterValues,
        @Nullable LocalTime compareAt) {
    private static final Pattern SERVER = Pattern.compile("[^/]+://[^/?]+");
    private static final LocalTime NIGHT = LocalTime.of(2, 0);

    /** The files of release 0.1.0 lack the last three parts. */
    public Subscription(
            String name,
            String publication,
            String target,
            String user,
            String comment,
            boolean enabled,
            long replqLsn,
            Map<Dirt, DirtRule> rules,
            Duration compareEvery,
            List<ExtensionSetup> extensions,
            boolean twoWay,
            int conflictMode,
            @Nullable Boolean keepExtra,
            @Nullable Map<String, String> filterValues,
            @Nullable LocalTime compareAt) {
        this.compareAt = compareAt;
        this.name = name;
        this.publication = publication;
        this.target = target;
        this.user = user;
        this.comment = comment;
        this.enabled = enabled;
        this.replqLsn = replqLsn;
        this.rules = rules;
        this.compareEvery = compareEvery;
        this.extensions = extensions;
        this.twoWay = twoWay;
        this.conflictMode = conflictMode;
        this.keepExtra = keepExtra != null && keepExtra;
        this.filterValues = filterValues == null ? Map.of() : Map.copyOf(filterValues);
    }

    /** The rule for articles that have none. OpenADS writes 0 when nobody chose, 1 for skip and 2 for a trigger. */
    public ConflictRule storedRule() {
        return switch (conflictMode) {
            case 1 -> ConflictRule.of(ConflictRule.Kind.TARGET_WINS);
            case 2 -> ConflictRule.of(ConflictRule.Kind.EXTENSION);
            default -> ConflictRule.DEFAULT;
        };
    }

    public Subscription withTwoWay(boolean both) {
        return toBuilder().twoWay(both).build();
    }

    public Subscription withKeepExtra(boolean keep) {
        return toBuilder().keepExtra(keep).build();
    }

    public Subscription withFilterValues(Map<String, String> values) {
        return toBuilder().filterValues(values).build();
    }

    public Subscription withExtensions(List<ExtensionSetup> others) {
        return toBuilder().extensions(others).build();
    }

    public static Subscription of(String name, String publication, String target) {
        return new Subscription(
                name,
                publication,
                target,
                "",
                "",
                true,
                0,
                Map.of(),
                Duration.ofDays(1),
                List.of(),
                false,
                0,
                false,
                Map.of(),
                NIGHT);
    }

    /** Another subscription with these settings, which has had no change yet. */
    public Subscription duplicate(String otherName, String otherTarget, Map<String, String> otherValues) {
        return toBuilder()
                .name(otherName)
                .target(otherTarget)
                .filterValues(otherValues)
                .comment("")
                .enabled(true)
                .replqLsn(0)
                .build();
    }

    /** Whether an address has this target's scheme, user, host and port, so that its password is meant for it too. */
    public boolean isOnServerOf(String address) {
        Matcher own = SERVER.matcher(target);
        Matcher other = SERVER.matcher(address.strip());
        return own.lookingAt() && other.lookingAt() && own.group().equals(other.group());
    }

    /** A time of day as people type it, such as 2:00 or 23:30. Null for blank text. */
    public static @Nullable LocalTime timeOfDay(String typed) {
        try {
            return typed.isBlank() ? null : LocalTime.parse(typed.strip(), DateTimeFormatter.ofPattern("H:mm"));
        } catch (DateTimeParseException notATime) {
            throw Code.INVALID_ARGUMENT.exception("That is not a time of day.", "Write it like 02:00 or 23:30.");
        }
    }

    /** Starts from a copy of all parts. */
    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Makes a copy of a subscription with some parts changed. */
    public static final class Builder {
        private String name;
        private String publication;
        private String target;
        private String user;
        private String comment;
        private boolean enabled;
        private long replqLsn;
        private Map<Dirt, DirtRule> rules;
        private Duration compareEvery;
        private List<ExtensionSetup> extensions;
        private boolean twoWay;
        private int conflictMode;
        private boolean keepExtra;
        private @Nullable LocalTime compareAt;
        private Map<String, String> filterValues;

        private Builder(Subscription from) {
            name = from.name;
            publication = from.publication;
            target = from.target;
            user = from.user;
            comment = from.comment;
            enabled = from.enabled;
            replqLsn = from.replqLsn;
            rules = from.rules;
            compareEvery = from.compareEvery;
            extensions = from.extensions;
            twoWay = from.twoWay;
            conflictMode = from.conflictMode;
            keepExtra = from.keepExtra;
            compareAt = from.compareAt;
            filterValues = from.filterValues;
        }

        public Builder name(String value) {
            name = value;
            return this;
        }

        public Builder publication(String value) {
            publication = value;
            return this;
        }

        public Builder target(String value) {
            target = value;
            return this;
        }

        public Builder user(String value) {
            user = value;
            return this;
        }

        public Builder comment(String value) {
            comment = value;
            return this;
        }

        public Builder enabled(boolean value) {
            enabled = value;
            return this;
        }

        public Builder replqLsn(long value) {
            replqLsn = value;
            return this;
        }

        public Builder rules(Map<Dirt, DirtRule> value) {
            rules = value;
            return this;
        }

        public Builder compareEvery(Duration value) {
            compareEvery = value;
            return this;
        }

        public Builder extensions(List<ExtensionSetup> value) {
            extensions = List.copyOf(value);
            return this;
        }

        public Builder twoWay(boolean value) {
            twoWay = value;
            return this;
        }

        public Builder conflictMode(int value) {
            conflictMode = value;
            return this;
        }

        public Builder compareAt(@Nullable LocalTime value) {
            compareAt = value;
            return this;
        }

        public Builder keepExtra(boolean value) {
            keepExtra = value;
            return this;
        }

        public Builder filterValues(Map<String, String> value) {
            filterValues = value;
            return this;
        }

        public Subscription build() {
            return new Subscription(
                    name,
                    publication,
                    target,
                    user,
                    comment,
                    enabled,
                    replqLsn,
                    rules,
                    compareEvery,
                    extensions,
                    twoWay,
                    conflictMode,
                    keepExtra,
                    filterValues,
                    compareAt);
        }
    }
}
