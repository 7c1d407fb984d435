package dev.millrace.hold;

import dev.millrace.api.Hold;
import dev.millrace.change.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One table that gets no changes, or is being brought up to date after that.
 *
 * @param name as {@link TableRoute#name}
 * @param group the same for all tables that the target's foreign keys tie together. They are released together
 * @param afterLsn the last commit whose changes it got
 * @param before its schema in the target, or null if the target has not met it
 * @param lacking the article's columns that the target's table never had
 * @param question null unless it waits for an answer of its own
 */
record HeldTable(
        String name,
        String group,
        Stage stage,
        long afterLsn,
        @Nullable TableSchema before,
        List<String> lacking,
        @Nullable Hold question) {
    enum Stage {
        RESTRUCTURED,
        SET_ASIDE,
        /** It has text beyond ASCII, and nobody has said in which code page. */
        NO_CODE_PAGE,
        /** The pass that was to bring it up to date met rows that only the DBA may give up. */
        DIFFERS,
        /** It has no question, and waits only for the rest of its group. */
        TIED,
        /** It gets changes again, and a pass makes up for those that it missed. */
        RELEASED
    }

    boolean waits() {
        return stage != Stage.RELEASED;
    }

    HeldTable at(Stage next, @Nullable Hold asking) {
        return new HeldTable(name, group, next, afterLsn, before, lacking, asking);
    }

    HeldTable in(String otherGroup) {
        return new HeldTable(name, otherGroup, stage, afterLsn, before, lacking, question);
    }

    HeldTable since(long lsn) {
        return new HeldTable(name, group, stage, Math.min(afterLsn, lsn), before, lacking, question);
    }

    HeldTable alteredTo(@Nullable TableSchema schema) {
        return new HeldTable(name, group, stage, afterLsn, schema, lacking, question);
    }
}
