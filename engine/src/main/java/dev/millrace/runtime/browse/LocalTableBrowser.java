package dev.millrace.runtime.browse;

import dev.millrace.api.TableBrowser;
import dev.millrace.api.TableReader;
import dev.millrace.api.Tables;
import dev.millrace.change.Row;
import dev.millrace.change.Values;
import dev.millrace.spi.BrowsableTable;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

public record LocalTableBrowser(Tables tables) implements TableBrowser {
    // An attached window gets the answer in one message.
    private static final long MAX_BYTES = 8L << 20;

    private record Match(@Nullable Object order, TableReader.Entry entry) {}

    @Override
    public List<Index> indexes(String table) {
        return browsable(table).indexes();
    }

    @Override
    public Found search(String table, Search search) {
        BrowsableTable reader = browsable(table);
        String wanted = search.text().strip().toLowerCase(Locale.ROOT);
        Comparator<Match> ascending = Comparator.<Match, @Nullable Object>comparing(Match::order, FirstRows::compare)
                .thenComparingLong(match -> match.entry().number());
        FirstRows<Match> first = new FirstRows<>(
                search.descending() ? ascending.reversed() : ascending,
                match -> match.entry().row().bytes().length,
                MAX_FOUND,
                MAX_BYTES);
        AtomicLong count = new AtomicLong();
        reader.readAll(entry -> {
            if (!entry.deleted() && (wanted.isEmpty() || contains(entry.row(), wanted))) {
                count.incrementAndGet();
                first.offer(new Match(orderOf(entry.row(), search.orderBy()), entry));
            }
        });
        return new Found(first.rows().stream().map(Match::entry).toList(), count.get());
    }

    private BrowsableTable browsable(String table) {
        return (BrowsableTable) tables.reader(table);
    }

    private static boolean contains(Row row, String lowerCase) {
        for (int column = 0; column < row.schema().columns().size(); column++) {
            String shown = Values.display(row, column);
            if (shown != null && shown.toLowerCase(Locale.ROOT).contains(lowerCase)) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable Object orderOf(Row row, String column) {
        Object value =
                column.isEmpty() ? null : FirstRows.valueOf(row, row.schema().require(column));
        return value instanceof String text ? text.toLowerCase(Locale.ROOT) : value;
    }
}
