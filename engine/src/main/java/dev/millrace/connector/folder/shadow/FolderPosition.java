package dev.millrace.connector.folder.shadow;

import dev.millrace.change.Code;
import dev.millrace.change.Commit;
import dev.millrace.replq.ReplqPosition;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * What each of our commits says of the source, so that no second file has to agree with the queue.
 *
 * @param serial counts the commits that moved a shadow
 * @param partial whether changes have been queued from a look at part of the source since the last whole pass ended
 */
public record FolderPosition(long serial, Replq replq, boolean partial) {
    private static final String PARTIAL = "partial;";
    private static final String VERSION = "1";
    private static final Pattern FORM = Pattern.compile(VERSION + "(;-?\\d{1,19}){7};[^;]*");

    /**
     * How far OpenADS's queue has been taken.
     *
     * @param takingOver whether its backlog is still being queued as it stands, ahead of the first shadows
     * @param backlogFrom the LSN after which the backlog starts
     * @param backlogTo the LSN at which it ends
     * @param lsn every group that ends at or before this LSN is dealt with
     * @param lastRow a hash of the last row, by which its repeat from a second article is known
     * @param excusedSize a size at which the file's torn end has been approved
     */
    public record Replq(
            boolean takingOver,
            long backlogFrom,
            long backlogTo,
            long lsn,
            long lastRow,
            long excusedSize,
            ReplqPosition position) {
        static Replq firstOpen(long after, boolean takingOver) {
            return new Replq(takingOver, after, after, after, 0, 0, ReplqPosition.after(after));
        }

        public Replq at(long newLsn, long newLastRow, ReplqPosition next) {
            return new Replq(
                    takingOver, backlogFrom, takingOver ? newLsn : backlogTo, newLsn, newLastRow, excusedSize, next);
        }

        public Replq takenOver() {
            return new Replq(false, backlogFrom, backlogTo, lsn, lastRow, excusedSize, position);
        }

        public Replq excusing(long size) {
            return new Replq(takingOver, backlogFrom, backlogTo, lsn, lastRow, size, position);
        }
    }

    /** Empty for the start of the queue. */
    public static Optional<FolderPosition> of(Commit commit) {
        if (commit.sourcePosition().isEmpty()) {
            return Optional.empty();
        }
        boolean partial = isPartial(commit);
        String text = commit.sourcePosition().substring(partial ? PARTIAL.length() : 0);
        String[] parts = text.split(";", -1);
        if (!FORM.matcher(text).matches()) {
            throw Code.STATE_DAMAGED.exception(
                    "The queue's source position is damaged, or has a format that this release does not know.",
                    "Use the release that wrote it.");
        }
        long[] numbers = Arrays.stream(parts, 1, parts.length - 1)
                .mapToLong(digits -> new BigInteger(digits).longValue())
                .toArray();
        ReplqPosition position = ReplqPosition.decode(parts[parts.length - 1]);
        return Optional.of(new FolderPosition(
                numbers[0],
                new Replq(numbers[1] != 0, numbers[2], numbers[3], numbers[4], numbers[5], numbers[6], position),
                partial));
    }

    public static boolean isPartial(Commit commit) {
        return commit.sourcePosition().startsWith(PARTIAL);
    }

    FolderPosition at(Replq next) {
        return new FolderPosition(serial, next, partial);
    }

    public static long replqLsnOf(Commit commit) {
        return of(commit).map(position -> position.replq().lsn()).orElse(0L);
    }

    String encode() {
        return LongStream.of(
                                serial,
                                replq.takingOver ? 1 : 0,
                                replq.backlogFrom,
                                replq.backlogTo,
                                replq.lsn,
                                replq.lastRow,
                                replq.excusedSize)
                        .mapToObj(Long::toString)
                        .collect(Collectors.joining(";", (partial ? PARTIAL : "") + VERSION + ";", ";"))
                + replq.position.encode();
    }
}
