package dev.millrace.api;

import org.jspecify.annotations.Nullable;

/**
 * A named set of articles. While it is disabled, its subscriptions are paused.
 *
 * @param keepsHistory whether its changes are recorded even while it has no subscription. A folder's always are; a
 *     server is asked to keep its log only for a publication that is wanted
 */
public record Publication(String name, String comment, boolean enabled, Boolean keepsHistory) {
    /** The files of release 0.1.0 lack the last part. */
    public Publication(String name, String comment, boolean enabled, @Nullable Boolean keepsHistory) {
        this.name = name;
        this.comment = comment;
        this.enabled = enabled;
        this.keepsHistory = keepsHistory != null && keepsHistory;
    }

    public Publication(String name, String comment, boolean enabled) {
        this(name, comment, enabled, false);
    }

    public Publication withEnabled(boolean value) {
        return new Publication(name, comment, value, keepsHistory);
    }

    public Publication withKeepsHistory(boolean value) {
        return new Publication(name, comment, enabled, value);
    }
}
