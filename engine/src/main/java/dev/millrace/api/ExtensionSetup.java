package dev.millrace.api;

import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * One extension of a subscription.
 *
 * @param name unique in the subscription; the extension's state is kept under it
 * @param jar a jar, or a folder of jars; a relative path starts at the dictionary
 * @param className which of the jar's extensions to use, or empty if it has only one
 * @param timeLimit how long one callback may take
 */
public record ExtensionSetup(
        String name, String jar, String className, Map<String, String> settings, Duration timeLimit, boolean enabled) {
    public static final Duration USUAL_TIME_LIMIT = Duration.ofSeconds(30);

    public ExtensionSetup {
        settings = Collections.unmodifiableMap(new TreeMap<>(settings));
    }

    public static ExtensionSetup of(String name, String jar, Map<String, String> settings) {
        return new ExtensionSetup(name, jar, "", settings, USUAL_TIME_LIMIT, true);
    }

    /** Whether a setting stays out of scripts and off the screen: by its name, or as an address that holds a password. */
    public static boolean isSecret(String setting, String value) {
        return setting.matches("(?is).*(pass(w|phrase)|pwd|secret|token|credential|(api|access|private).?key).*")
                || value.matches("(?is).*((password|pwd|secret|token|api.?key)=|://[^/@:]*:[^/@]*@).*");
    }

    /** Leaves out the settings, among which may be a password. */
    @Override
    public String toString() {
        return name;
    }
}
