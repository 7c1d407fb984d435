package dev.millrace.bench;

import dev.millrace.testing.TestTables;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDate;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;

/** A generated table of nine columns and 172 bytes a record, in windows-1252. The same size gives the same rows. */
final class Customers {
    static final String NAME = "customers";

    private static final String COLUMNS =
            "ID N10, CODE C12, NAME C40, CITY C30, STREET C50, BALANCE N12.2, VISITS N8, SINCE D, ACTIVE L";
    private static final List<String> SYLLABLES = List.of(
            "an", "bel", "cor", "dun", "el", "fen", "gra", "hol", "ist", "jor", "kam", "lin", "mor", "nes", "or", "rü");
    private static final int ROWS_A_WRITE = 20_000;

    private final Random random = new Random(1);
    private final TestTables table;
    private final int rows;

    /** Makes the table in a new folder of its own. */
    Customers(Path folder, int rows) throws IOException {
        this.rows = rows;
        table = TestTables.create(Files.createDirectories(folder).resolve(NAME + ".dbf"), COLUMNS);
        for (int first = 1; first <= rows; first += ROWS_A_WRITE) {
            table.appendAll(IntStream.range(first, Math.min(rows + 1, first + ROWS_A_WRITE))
                    .mapToObj(this::row)
                    .toList());
        }
        sync();
    }

    Path file() {
        return table.file();
    }

    Path folder() {
        return Objects.requireNonNull(file().getParent());
    }

    /** Changes the balance of so many rows, spread over the table. */
    void change(int count) throws IOException {
        int stride = rows / count;
        for (int i = 0; i < count; i++) {
            table.update(1 + (long) i * stride + random.nextInt(stride), "BALANCE", money());
        }
        sync();
    }

    /** So that writing the table out is not counted in whatever is timed next. */
    private void sync() throws IOException {
        try (FileChannel channel = FileChannel.open(file(), StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    private List<Object> row(int id) {
        return List.of(
                id,
                "C" + (100_000_000 + random.nextInt(900_000_000)),
                word(3) + " " + word(4),
                word(3),
                word(5) + " Street " + random.nextInt(300),
                money(),
                random.nextInt(5000),
                LocalDate.ofEpochDay(10_000 + random.nextInt(10_000)),
                random.nextBoolean());
    }

    private BigDecimal money() {
        return BigDecimal.valueOf(random.nextInt(-1_000_000, 10_000_000), 2);
    }

    private String word(int syllables) {
        StringBuilder word = new StringBuilder();
        for (int i = 0; i < syllables; i++) {
            word.append(SYLLABLES.get(random.nextInt(SYLLABLES.size())));
        }
        return word.toString();
    }
}
