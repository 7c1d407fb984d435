package dev.millrace.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to do about the stopped change at an LSN.
 *
 * @param edits for {@link Kind#EDIT}, new values by column as a user types them; null is no value. For {@link
 *     Kind#APPROVE}, by former column, the name under which the target keeps it
 */
public record Decision(long lsn, Kind kind, Map<String, @Nullable String> edits) {
    public enum Kind {
        /** Try it again as it is. */
        RETRY,
        /** Apply it with other values. */
        EDIT,
        /** Insert the row that an update did not find. */
        INSERT,
        /** Replace whatever rows have the key. */
        OVERWRITE,
        /** Leave out this change, and apply the rest of its transaction. */
        SKIP,
        /** Leave out its whole transaction. */
        SKIP_TRANSACTION,
        /** Make a schema change that destroys something. */
        APPROVE
    }

    public static Decision of(long lsn, Kind kind) {
        return new Decision(lsn, kind, Map.of());
    }
}
