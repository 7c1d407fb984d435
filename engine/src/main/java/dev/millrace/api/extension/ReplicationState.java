package dev.millrace.api.extension;

import dev.millrace.change.Problem;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent stood when it ended. It is for people and other programs: Millrace resumes from the target's checkpoint.
 *
 * @param lsn the last commit that the target is known to have, or -1 if the target was never reached
 * @param headLsn the last commit in the queue
 * @param problem why it ended, or null if in good order
 * @param states each extension's {@link Context#state} at that commit, by the extension's name
 */
public record ReplicationState(
        String agentId,
        String subscription,
        Context.Node source,
        Context.Node target,
        Instant time,
        long lsn,
        long headLsn,
        @Nullable Problem problem,
        Map<String, Map<String, String>> states) {}
