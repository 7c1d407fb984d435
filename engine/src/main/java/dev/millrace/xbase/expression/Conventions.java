package dev.millrace.xbase.expression;

import java.util.List;
import java.util.stream.Stream;

/**
 * What an index key depends on that only the application's code says.
 *
 * @param foxPro whether {@code STR(n)} is always ten digits wide, and not as wide as its argument
 * @param dateFormat the pattern that {@code DTOC} follows
 */
public record Conventions(Collation collation, boolean foxPro, String dateFormat) {
    /** The formats of {@code SET DATE}, without and with {@code SET CENTURY}. */
    public static final List<String> DATE_FORMATS = Stream.of(
                    "MM/dd/yy", "dd/MM/yy", "dd.MM.yy", "dd-MM-yy", "MM-dd-yy", "yy.MM.dd", "yy/MM/dd", "yy-MM-dd")
            .flatMap(format -> Stream.of(format, format.replace("yy", "yyyy")))
            .toList();

    public static final Conventions DEFAULT = new Conventions(Collations.BYTES, false, DATE_FORMATS.getFirst());
}
