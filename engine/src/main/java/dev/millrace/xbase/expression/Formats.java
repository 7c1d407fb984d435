package dev.millrace.xbase.expression;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * How a program turns numbers and dates into text, which only its own code says.
 *
 * @param foxPro whether {@code STR(n)} is always ten digits wide, and not as wide as its argument
 * @param date the pattern that {@code DTOC} follows
 */
public record Formats(boolean foxPro, String date) {
    /** The formats of {@code SET DATE}, without and with {@code SET CENTURY}. */
    private static final List<String> DATES = Stream.of(
                    "MM/dd/yy", "dd/MM/yy", "dd.MM.yy", "dd-MM-yy", "MM-dd-yy", "yy.MM.dd", "yy/MM/dd", "yy-MM-dd")
            .flatMap(format -> Stream.of(format, format.replace("yy", "yyyy")))
            .toList();

    public static final Formats DEFAULT = new Formats(false, DATES.getFirst());

    /** All that differ in what is read, the default first. */
    public static List<Formats> differingIn(Predicate<Input> read) {
        List<String> dates = read.test(Input.DATE_FORMAT) ? DATES : List.of(DEFAULT.date);
        return (read.test(Input.NUMBER_FORMAT) ? Stream.of(false, true) : Stream.of(false))
                .flatMap(foxPro -> dates.stream().map(date -> new Formats(foxPro, date)))
                .toList();
    }
}
