package dev.millrace.ring;

import com.dynatrace.hash4j.hashing.Hashing;
import dev.millrace.api.Article;
import dev.millrace.api.Direction;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;

/**
 * One table's changes going one way through one subscription. A two-way subscription has two for each table.
 *
 * @param article the table's names at both ends, as {@link #keyOf} gives them
 * @param from the id of the table that is read
 * @param to the id of the table that is written
 * @param back whether it leads from a branch to its hub
 * @param sinceMillis when it was first accepted, but later than any flow that was known then, whatever the clocks say
 * @param feeders the ids of the flows that its subscription has seen writing to {@code from}
 */
record Flow(String id, String article, String from, String to, boolean back, long sinceMillis, List<String> feeders) {
    static String idOf(String link, String from, String to) {
        return HexFormat.of().toHexDigits(Hashing.xxh3_64().hashCharsToLong(link + "\n" + from + "\n" + to));
    }

    static String keyOf(Article article) {
        return (article.table() + ">" + article.nameInTarget()).toLowerCase(Locale.ROOT);
    }

    /** Of two flows, exactly one is the older. */
    boolean isOlderThan(Flow other) {
        return sinceMillis == other.sinceMillis ? id.compareTo(other.id) < 0 : sinceMillis < other.sinceMillis;
    }

    /** For each of an article's flows, whether it runs back. */
    static List<Boolean> waysOf(Article article, boolean twoWay) {
        return switch (twoWay ? article.direction() : Direction.OUTWARD) {
            case OUTWARD -> List.of(false);
            case INWARD -> List.of(true);
            case BOTH -> List.of(false, true);
        };
    }
}
